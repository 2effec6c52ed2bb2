"""Which control does what. The defaults are the project's Input Map; settings hold the changes.

A control is known by its name: one from the tables here, or else the engine's name for the key in
that place on a US keyboard.
"""

from collections.abc import Mapping

ACTIONS = {
    "forward": "Forward",
    "back": "Back",
    "left": "Left",
    "right": "Right",
    "jump": "Jump, parachute",
    "sprint": "Sprint",
    "crouch": "Crouch",
    "fire": "Fire",
    "aim": "Aim",
    "reload": "Reload",
    "use": "Pick up, revive",
    "heal": "Medkit",
    "bandage": "Bandage",
    "frag": "Frag grenade",
    "smoke": "Smoke grenade",
    "melee": "Punch",
    "drop": "Drop weapon",
    "slot_1": "Weapon 1",
    "slot_2": "Weapon 2",
    "slot_3": "Weapon 3",
    "next_weapon": "Next weapon",
    "previous_weapon": "Previous weapon",
    "ping": "Ping",
    "map": "Map",
    "scores": "Scores",
    "chat": "Chat",
    "team_chat": "Team chat",
    "help": "Show controls",
    "net_graph": "Net graph",
    "look_up": "Look up",
    "look_down": "Look down",
    "look_left": "Look left",
    "look_right": "Look right",
}
"""Those that a player may rebind. The menu's is fixed, so that nobody is locked out of it."""

MOUSE_BUTTONS = {
    1: "Left Click",
    2: "Right Click",
    3: "Middle Click",
    4: "Wheel Up",
    5: "Wheel Down",
    8: "Mouse 4",
    9: "Mouse 5",
}
PAD_BUTTONS = {
    0: "A",
    1: "B",
    2: "X",
    3: "Y",
    4: "Back",
    7: "Left Stick",
    8: "Right Stick",
    9: "LB",
    10: "RB",
    11: "D-pad Up",
    12: "D-pad Down",
    13: "D-pad Left",
    14: "D-pad Right",
}
PAD_AXES = {
    (0, -1): "Left Stick Left",
    (0, 1): "Left Stick Right",
    (1, -1): "Left Stick Up",
    (1, 1): "Left Stick Down",
    (2, -1): "Right Stick Left",
    (2, 1): "Right Stick Right",
    (3, -1): "Right Stick Up",
    (3, 1): "Right Stick Down",
    (4, 1): "LT",
    (5, 1): "RT",
}
UNBOUND = ""
NEWER_ACTIONS = ("bandage", "frag", "smoke")
"""Settings files are older than these, and may have given their default controls to others."""
PAD_CHORDS = {"drop": "frag", "heal": "smoke"}
"""A gamepad has no buttons left, so while it holds Aim these two throw grenades."""


def in_force(defaults: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """Return the changes, and with them UNBOUND for each newer action whose default is taken."""
    taken = set(changes.values()) - {UNBOUND}
    return {name: UNBOUND for name in NEWER_ACTIONS if defaults.get(name) in taken} | dict(changes)


def rebind(
    defaults: Mapping[str, str], changes: Mapping[str, str], action: str, control: str
) -> dict[str, str]:
    """Return the new changes. An action that had `control` gets this one's old control."""
    bound = {**defaults, **in_force(defaults, changes)}
    freed = bound.get(action, UNBOUND)
    for other in bound:
        if bound[other] == control != UNBOUND:
            bound[other] = freed
    bound[action] = control
    return {name: held for name, held in bound.items() if held != defaults.get(name, UNBOUND)}
