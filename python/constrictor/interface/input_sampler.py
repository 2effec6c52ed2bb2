"""Turns what the player holds, taps and turns into one Command a tick. It is a `CommandSource`."""

import math
from collections import Counter

from constrictor.client.view import View
from constrictor.config.rules import WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.interface.bindings import PAD_CHORDS
from constrictor.interface.settings import Settings
from constrictor.shared import body, commands
from constrictor.shared.commands import Intent

MOUSE_RAD_PER_COUNT = math.radians(0.08)
STICK_RAD_PER_S = math.radians(220)
PITCH_MAX_RAD = commands.PITCH_MAX / commands.UNITS_PER_RADIAN
BUTTONS = {
    "fire": commands.FIRE,
    "aim": commands.AIM,
    "jump": commands.JUMP,
    "sprint": commands.SPRINT,
    "crouch": commands.CROUCH,
    "reload": commands.RELOAD,
    "use": commands.USE,
    "drop": commands.DROP,
    "melee": commands.MELEE,
    "heal": commands.HEAL,
    "bandage": commands.BANDAGE,
    "frag": commands.FRAG,
    "smoke": commands.SMOKE,
}
_MOVES = ("forward", "back", "left", "right")
_RELEASED = dict.fromkeys((*BUTTONS, *_MOVES), 0.0)
_SLOTS = {f"slot_{slot + 1}": slot for slot in range(WEAPON_SLOTS)}
_STEPS = {"next_weapon": 1, "previous_weapon": -1}
_ENDS_TOGGLE = {"aim": ("sprint",), "crouch": ("sprint", "jump")}
"""The presses that end a toggled action, besides its own."""
_TAPS_WAITING_MAX = 3
_WISH_TICKS = 45
"""A weapon asked for in mid-punch is taken up when the punch ends."""


class InputSampler:
    def __init__(self) -> None:
        self.settings = Settings()
        self.yaw_rad = self.pitch_rad = 0.0
        self.zoom = 1.0
        """The view's magnification. Turning slows by as much, so it feels the same on screen."""
        self.sprint_latches = False
        """A stick is hard to keep clicked, so on a gamepad a sprint lasts until the run ends."""
        self.has_chords = False
        self.release_all()

    def release_all(self) -> None:
        self._held: dict[str, float] = {}
        self._taps: Counter[str] = Counter()
        self._sent: set[str] = set()
        self._toggled: set[str] = set()
        self._chords: dict[str, str] = {}
        self._sprinting = False
        self._slot = self._slot_steps = self._wish_ticks = 0

    def hold(self, action: str, strength: float) -> bool:
        """Set how hard an action is held, from 0 to 1. Return whether that begins a press."""
        action = self._chord(action, strength)
        begins = strength > 0 and not self._held.get(action)
        self._held[action] = strength
        if begins:
            self._toggled -= {name for name, ends in _ENDS_TOGGLE.items() if action in ends}
        if begins and self._toggles(action):
            self._toggled ^= {action}
        elif begins and action in _SLOTS:
            self._slot, self._slot_steps, self._wish_ticks = _SLOTS[action], 0, _WISH_TICKS
        elif begins and action in _STEPS:
            self._slot_steps += _STEPS[action]
        elif begins and (action in BUTTONS or (action in _MOVES and strength == 1)):
            self._taps[action] = min(self._taps[action] + 1, _TAPS_WAITING_MAX)
        return begins

    def is_held(self, action: str) -> bool:
        return bool(self._held.get(action))

    def face(self, yaw_rad: float, pitch_rad: float = 0.0) -> None:
        """Begin a life: look this way, standing and with the sights down."""
        self.yaw_rad, self.pitch_rad = yaw_rad, pitch_rad
        self._toggled.clear()

    def move_mouse(self, right_counts: float, down_counts: float) -> None:
        rate = MOUSE_RAD_PER_COUNT * self.settings.sensitivity
        self._turn(right_counts * rate, down_counts * rate)

    def turn_by_stick(self, elapsed_s: float) -> None:
        held = self._held.get
        right = held("look_right", 0) - held("look_left", 0)
        down = held("look_down", 0) - held("look_up", 0)
        if right or down:
            # Squared, for fine aim near the centre.
            tilt = min(math.hypot(right, down), 1)
            rate = STICK_RAD_PER_S * self.settings.pad_sensitivity * tilt * elapsed_s
            self._turn(right * rate, down * rate * 0.7)

    def command(self, view: View) -> Records:
        now = _RELEASED | {action: self._take(action) for action in _RELEASED.keys() & self._held}
        self._sent = {action for action, strength in now.items() if strength}
        forward = now["forward"] - now["back"]
        latches = self.sprint_latches or self.settings.sprint_mode == "toggle"
        running_on = latches and forward > 0 and not (now["aim"] or now["fire"])
        self._sprinting = running_on and (self._sprinting or now["sprint"] > 0)
        buttons = sum(BUTTONS.get(action, 0) for action in self._sent)
        return Intent(
            buttons | commands.SPRINT * self._sprinting,
            now["right"] - now["left"],
            forward,
            self.yaw_rad,
            self.pitch_rad,
            self._wished_slot(view.body),
        ).command()

    def _toggles(self, action: str) -> bool:
        modes = {"aim": self.settings.aim_mode, "crouch": self.settings.crouch_mode}
        return modes.get(action) == "toggle"

    def _chord(self, action: str, strength: float) -> str:
        """Return what a control stands for. A chord lasts until its button is let go."""
        if not strength:
            return self._chords.pop(action, action)
        is_chord = self.has_chords and action in PAD_CHORDS and self.is_held("aim")
        if is_chord and not self.is_held(action):
            self._chords[action] = PAD_CHORDS[action]
        return self._chords.get(action, action)

    def _turn(self, right_rad: float, down_rad: float) -> None:
        if "aim" in self._sent:
            right_rad *= self.settings.aim_sensitivity
            down_rad *= self.settings.aim_sensitivity
        self.yaw_rad = (self.yaw_rad - right_rad / self.zoom) % math.tau
        rise_rad = (down_rad if self.settings.invert_look else -down_rad) / self.zoom
        self.pitch_rad = max(-PITCH_MAX_RAD, min(PITCH_MAX_RAD, self.pitch_rad + rise_rad))

    def _take(self, action: str) -> float:
        """Every press is down for a tick at least, and up for one before the next."""
        if self._toggles(action):
            return float(action in self._toggled)
        if not self._taps.get(action):
            return self._held.get(action, 0.0)
        if action in self._sent:
            return 0.0
        self._taps[action] -= 1
        return 1.0

    def _wished_slot(self, one: Records) -> int:
        held = int(one["slot"])
        if self._slot_steps:
            start = self._slot if self._wish_ticks else held
            ring = [s for s in range(WEAPON_SLOTS) if s == start or one["weapons"][s] != body.FISTS]
            self._slot = ring[(ring.index(start) + self._slot_steps) % len(ring)]
            self._slot_steps, self._wish_ticks = 0, _WISH_TICKS
        self._wish_ticks = max(self._wish_ticks - 1, 0) if self._slot != held else 0
        return self._slot + 1 if self._wish_ticks else 0
