"""Between the engine's input events and the names that settings and prompts give to controls."""

import functools
from collections.abc import Mapping

from constrictor.interface.bindings import (
    ACTIONS,
    MOUSE_BUTTONS,
    PAD_AXES,
    PAD_BUTTONS,
    PAD_CHORDS,
    UNBOUND,
    in_force,
)
from constrictor.interface.settings import Settings
from godot import (
    KEY_ESCAPE,
    KEY_MODIFIER_MASK,
    KEY_NONE,
    OS,
    DisplayServer,
    InputEvent,
    InputEventJoypadButton,
    InputEventJoypadMotion,
    InputEventKey,
    InputEventMouseButton,
    InputMap,
    ProjectSettings,
)

ANY_DEVICE = -1
FIRM_TILT = 0.6
"""A stick or trigger moved less than this may be only drifting."""
_NAMES_BY_LAYOUT = ("X11", "Wayland", "Windows", "macOS")
_MOUSE_NUMBERS = {name: number for number, name in MOUSE_BUTTONS.items()}
_PAD_NUMBERS = {name: number for number, name in PAD_BUTTONS.items()}
_AXES = {name: axis for axis, name in PAD_AXES.items()}


def is_from_pad(event: InputEvent) -> bool:
    return isinstance(event, InputEventJoypadButton | InputEventJoypadMotion)


def control_of(event: InputEvent) -> str:
    """Name the control that an event is from, or return UNBOUND if it cannot be bound."""
    if isinstance(event, InputEventKey) and event.physical_keycode not in (KEY_NONE, KEY_ESCAPE):
        return OS.get_keycode_string(event.physical_keycode)
    if isinstance(event, InputEventMouseButton):
        return MOUSE_BUTTONS.get(event.button_index, UNBOUND)
    if isinstance(event, InputEventJoypadButton):
        return PAD_BUTTONS.get(event.button_index, UNBOUND)
    if isinstance(event, InputEventJoypadMotion) and abs(event.axis_value) > FIRM_TILT:
        return PAD_AXES.get((event.axis, 1 if event.axis_value > 0 else -1), UNBOUND)
    return UNBOUND


@functools.cache
def defaults(*, pad: bool) -> Mapping[str, str]:
    found = dict.fromkeys(ACTIONS, UNBOUND)
    for action in ACTIONS:
        for event in ProjectSettings.get_setting(f"input/{action}")["events"]:
            if is_from_pad(event) == pad:
                found[action] = found[action] or control_of(event)
    return found


def apply(settings: Settings) -> list[str]:
    """Lay the player's changes over the Input Map. Return the names that are no key's."""
    InputMap.load_from_project_settings()
    unknown = []
    for changes, pad in ((settings.keys, False), (settings.pad, True)):
        for action, control in in_force(defaults(pad=pad), changes).items():
            new = _pad_event(control) if pad else _desk_event(control)
            if new is None and control != UNBOUND:
                unknown.append(control)
                continue
            for old in InputMap.action_get_events(action):
                if is_from_pad(old) == pad:
                    InputMap.action_erase_event(action, old)
            if new is not None:
                new.device = ANY_DEVICE
                InputMap.action_add_event(action, new)
    return unknown


def captions(*, pad: bool) -> dict[str, str]:
    """Say what is printed on each action's control, in this keyboard's own layout."""
    found = {}
    for action in ACTIONS:
        events = (e for e in InputMap.action_get_events(action) if is_from_pad(e) == pad)
        found[action] = next(map(_caption, events), UNBOUND)
    return found | {"menu": "Start" if pad else "Esc"}


def _caption(event: InputEvent) -> str:
    if isinstance(event, InputEventKey) and DisplayServer.get_name() in _NAMES_BY_LAYOUT:
        label = DisplayServer.keyboard_get_label_from_physical(event.physical_keycode)
        return OS.get_keycode_string(label) or control_of(event)
    return control_of(event)


def _desk_event(control: str) -> InputEvent | None:
    if control in _MOUSE_NUMBERS:
        click = InputEventMouseButton()
        click.button_index = _MOUSE_NUMBERS[control]
        return click
    code = OS.find_keycode_from_string(control) if control else KEY_NONE
    # The engine reads "Ctrl" as the key with its own modifier held.
    code &= ~KEY_MODIFIER_MASK
    if code in (KEY_NONE, KEY_ESCAPE) or OS.get_keycode_string(code).lower() != control.lower():
        return None
    key = InputEventKey()
    key.physical_keycode = code
    return key


def _pad_event(control: str) -> InputEvent | None:
    if control in _PAD_NUMBERS:
        button = InputEventJoypadButton()
        button.button_index = _PAD_NUMBERS[control]
        return button
    if control in _AXES:
        motion = InputEventJoypadMotion()
        motion.axis, motion.axis_value = _AXES[control]
        return motion
    return None


def chord_captions(named: dict[str, str]) -> dict[str, str]:
    """Say how a gamepad reaches the actions that have no button of their own."""
    chords = {action: named[plain] for plain, action in PAD_CHORDS.items() if not named[action]}
    return {
        action: f"{named['aim']}+{button.removeprefix('D-pad ')}"
        for action, button in chords.items()
        if button and named["aim"]
    }
