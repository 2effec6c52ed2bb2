"""A match from end to end: a tick for each kill, a band for each zone, and a handle to drag."""

import numpy as np

from constrictor.interface.palette import Colours
from constrictor.replay.replay_player import ReplayPlayer
from constrictor_kit.arrays import Floats, Ints
from godot import (
    HORIZONTAL_ALIGNMENT_LEFT,
    MOUSE_BUTTON_LEFT,
    Color,
    Control,
    InputEvent,
    InputEventMouse,
    InputEventMouseButton,
    PackedVector2Array,
    Rect2,
    Vector2,
    exposed,
    signal,
)

_TRACK_TOP, _TRACK_HEIGHT = 14.0, 14.0
_TRACK = Color(1, 1, 1, 0.14)
_BANDS_MAX = 64


@exposed
class Timeline(Control):
    sought = signal("time_us")

    is_held = False
    _replay_player: ReplayPlayer | None = None

    def begin(self, replay_player: ReplayPlayer, colours: Colours) -> None:
        self._replay_player, self._colours, self._subject = replay_player, colours, -1
        self._start_us = replay_player.start_us
        self._length_us = max(replay_player.end_us - self._start_us, 1)
        self._handle, self.is_held = self.get_node_as("Handle", Control), False

    def present(self, replay_player: ReplayPlayer) -> None:
        now_x = float(self._x(replay_player.now_us))
        self._handle.position = Vector2(now_x - 1.5, 0)
        if self._subject != replay_player.view.subject:
            self._subject = replay_player.view.subject
            self.queue_redraw()

    def _gui_input(self, event: InputEvent) -> None:
        if isinstance(event, InputEventMouseButton) and event.button_index == MOUSE_BUTTON_LEFT:
            self.is_held = event.is_pressed()
        if self.is_held and isinstance(event, InputEventMouse) and self._replay_player:
            share = event.position.x / self.size.x
            self.sought.emit(self._start_us + round(share * self._length_us))

    def _draw(self) -> None:
        if (replay_player := self._replay_player) is None:
            return
        recording, colours = replay_player.recording, self._colours
        self.draw_rect(Rect2(0, _TRACK_TOP, self.size.x, _TRACK_HEIGHT), _TRACK)
        for table, word, colour in (
            ("zones", "Zone", colours.zone),
            ("hills", "Hill", colours.hill),
        ):
            for number, row in enumerate(recording.story[table][:_BANDS_MAX], start=1):
                times_us = np.array([row["start_us"], row["start_us"] + row["duration_us"]])
                left, right = self._x(times_us).tolist()
                self._draw_band(left, right, word, number, Color(*colour, 0.6))
        times_us = recording.time_us(recording.deaths["tick"])
        self._draw_ticks(self._x(times_us), 5, Color(*colours.enemy))
        own = self._x(times_us[recording.deaths["by"] == self._subject])
        self._draw_ticks(own, 0, Color(*colours.own))

    def _draw_band(self, left: float, right: float, word: str, number: int, colour: Color) -> None:
        """The time for which a zone shrinks, or a hill is open."""
        width = right - left - 1
        self.draw_rect(Rect2(left, _TRACK_TOP, max(width, 1), _TRACK_HEIGHT), colour)
        if width > 12:
            text = f"{word} {number}" if width > 48 else str(number)
            font, place = self.get_theme_default_font(), Vector2(left + 3, _TRACK_TOP + 11)
            self.draw_string(font, place, text, HORIZONTAL_ALIGNMENT_LEFT, -1, 11)

    def _draw_ticks(self, places: Floats, top: float, colour: Color) -> None:
        if len(columns := np.unique(places.round())):
            ends = [(x, y) for x in columns.tolist() for y in (top, _TRACK_TOP - 2)]
            self.draw_multiline(PackedVector2Array(np.array(ends)), colour, 2)

    def _x(self, time_us: Ints | int) -> Floats:
        share = (np.asarray(time_us) - self._start_us) / self._length_us
        places: Floats = np.clip(share, 0, 1) * self.size.x
        return places
