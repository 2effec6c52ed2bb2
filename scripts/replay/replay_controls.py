"""The bar under a replay: pause, speed, the timeline and whom to watch, by mouse, key or pad."""

import godot
from constrictor.interface import palette
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.wording import clock
from constrictor_kit.timed import SECOND_US
from godot import (
    Button,
    InputEvent,
    InputEventJoypadButton,
    InputEventKey,
    Label,
    OptionButton,
    PanelContainer,
    exposed,
    onready,
    signal,
)
from scripts.replay.timeline import Timeline

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SKIP_US = 5 * SECOND_US
_KEYS = {
    godot.KEY_SPACE: "Pause",
    godot.KEY_P: "Pause",
    godot.KEY_LEFT: "Rewind",
    godot.KEY_RIGHT: "Skip",
    godot.KEY_DOWN: "Slower",
    godot.KEY_UP: "Faster",
    godot.KEY_COMMA: "Rewind",
    godot.KEY_PERIOD: "Skip",
    godot.KEY_MINUS: "Slower",
    godot.KEY_EQUAL: "Faster",
    godot.KEY_PAGEUP: "LastKill",
    godot.KEY_PAGEDOWN: "NextKill",
    godot.KEY_Q: "LastPlayer",
    godot.KEY_E: "NextPlayer",
    godot.KEY_F: "Fly",
}
_PAD_BUTTONS = {
    godot.JOY_BUTTON_X: "Pause",
    godot.JOY_BUTTON_DPAD_LEFT: "Rewind",
    godot.JOY_BUTTON_DPAD_RIGHT: "Skip",
    godot.JOY_BUTTON_DPAD_DOWN: "Slower",
    godot.JOY_BUTTON_DPAD_UP: "Faster",
    godot.JOY_BUTTON_LEFT_SHOULDER: "LastPlayer",
    godot.JOY_BUTTON_RIGHT_SHOULDER: "NextPlayer",
    godot.JOY_BUTTON_Y: "Fly",
}
_HINTS = {
    False: "Space pause  ·  Left, Right skip  ·  Up, Down speed  ·  Q, E player  ·  F fly",
    True: "P pause  ·  Move as in the game  ·  Hold right click to look  ·  Wheel flying speed",
}
_FLYING_ACTIONS = (
    *("forward", "back", "left", "right", "jump", "crouch", "sprint"),
    *("look_up", "look_down", "look_left", "look_right"),
)
_REPEATING = ("Rewind", "Skip")


@exposed
class ReplayControls(PanelContainer):
    sought = signal("time_us")
    followed = signal("player")
    flying_toggled = signal("is_flying")
    close_chosen = signal()
    sounded = signal("name")
    _timeline = onready("%Timeline", Timeline)
    _players = onready("%Players", OptionButton)
    _clock = onready("%Clock", Label)
    _rate = onready("%Rate", Label)
    _hint = onready("%Hint", Label)
    _pause = onready("%Pause", Button)
    _fly = onready("%Fly", Button)

    def _ready(self) -> None:
        self._timeline.sought.connect(self.sought.emit)
        self._players.item_selected.connect(
            lambda index: self.followed.emit(self._players.get_item_id(index))
        )
        self._players.get_popup().about_to_popup.connect(self._list_players)
        for name in {*_KEYS.values(), "Close"}:
            self.get_node_as(f"%{name}", Button).pressed.connect(lambda name=name: self._act(name))

    @property
    def speed(self) -> float:
        is_held = self._is_paused or self._timeline.is_held
        return 0.0 if is_held else SPEEDS[self._speed_index]

    @property
    def is_choosing(self) -> bool:
        return self._players.get_popup().visible

    def begin(self, replay_player: ReplayPlayer, colour_blind: bool) -> None:
        self._replay_player = replay_player
        self._is_paused = False
        self._speed_index = SPEEDS.index(1.0)
        self._timeline.begin(replay_player, palette.colours(colour_blind))
        self._list_players()
        self.show_flying(False)

    def show_flying(self, is_flying: bool) -> None:
        self._is_flying = is_flying
        self._fly.text = "Follow" if is_flying else "Fly"
        self._hint.text = _HINTS[is_flying]

    def present(self, replay_player: ReplayPlayer) -> None:
        view, start_us = replay_player.view, replay_player.start_us
        played = clock(view.now_us - start_us)
        whole = clock(replay_player.recording.end_us - start_us)
        self._clock.text = f"{played} / {whole}"
        self._rate.text = f"{SPEEDS[self._speed_index]:g}\N{MULTIPLICATION SIGN}"
        is_over = replay_player.now_us == replay_player.end_us
        self._pause.text = "Again" if is_over else "Play" if self._is_paused else "Pause"
        self._players.text = "Free camera" if self._is_flying else view.name_of(view.subject)
        self._timeline.present(replay_player)

    def obey(self, event: InputEvent, *, is_flying: bool) -> bool:
        """Act on a key or a pad's button, and return whether it is one of the bar's."""
        name = None
        if is_flying and any(map(event.is_action, _FLYING_ACTIONS)):
            return False  # Whichever keys the player has bound to them.
        if isinstance(event, InputEventKey):
            name = _KEYS.get(event.physical_keycode)
        elif isinstance(event, InputEventJoypadButton):
            name = _PAD_BUTTONS.get(event.button_index)
        if name and event.is_pressed() and (name in _REPEATING or not event.is_echo()):
            self._act(name)
        return name is not None

    def _act(self, name: str) -> None:
        replay_player = self._replay_player
        step = -1 if name in ("Rewind", "Slower", "LastKill", "LastPlayer") else 1
        self.sounded.emit("click")
        match name:
            case "Pause" if replay_player.now_us == replay_player.end_us:
                self._is_paused = False
                self.sought.emit(replay_player.start_us)
            case "Pause":
                self._is_paused = not self._is_paused
            case "Rewind" | "Skip":
                self.sought.emit(replay_player.now_us + SKIP_US * step)
            case "Slower" | "Faster":
                self._speed_index = max(min(self._speed_index + step, len(SPEEDS) - 1), 0)
            case "LastKill" | "NextKill" if (time_us := replay_player.find_kill(step)) is not None:
                self.followed.emit(replay_player.followed)
                self.sought.emit(time_us)
            case "LastPlayer" | "NextPlayer":
                replay_player.follow_next(step)
                self.followed.emit(replay_player.followed)
            case "Fly":
                self.flying_toggled.emit(not self._is_flying)
            case "Close":
                self.close_chosen.emit()

    def _list_players(self) -> None:
        view, in_play = self._replay_player.view, self._replay_player.in_play()
        self._players.clear()
        for player in sorted(view.slots, key=lambda slot: view.name_of(slot).casefold()):
            self._players.add_item(view.name_of(player), player)
            self._players.set_item_disabled(self._players.item_count - 1, player not in in_play)
        self._players.select(-1)
