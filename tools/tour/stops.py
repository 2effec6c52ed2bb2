"""What the tour's stops share: the match in hand, and ways to let it play on."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from constrictor.client.view import View
from constrictor.core.ticks import ticks_in
from constrictor_kit.arrays import UP, Floats
from scripts.app import App
from tools.tour.rehearsal import Rehearsal

Frames: TypeAlias = Iterator[str | None]
"""None lets a frame go by, and a name asks for a picture."""


class Stops:
    _game: Rehearsal

    def __init__(self, app: App) -> None:
        self._app = app

    @property
    def _view(self) -> View:
        return self._game.session.view

    def _floor(self, place: Floats, east_m: float, south_m: float) -> Floats:
        above = place + np.array([[east_m, 2.5, south_m]])
        share = self._game.config.world.cast_rays(above, above - UP * 20).fraction
        feet: Floats = above[0] - UP * (20 * share[0] - 0.03)
        return feet

    def _press(self, buttons: int, seconds: float) -> Frames:
        self._game.intent = self._game.intent._replace(buttons=buttons)
        yield from self._wait(seconds)
        self._game.intent = self._game.intent._replace(buttons=0)

    def _wait(self, seconds: float) -> Frames:
        for _ in range(ticks_in(seconds)):
            yield None
            self._game.step()
            self._app.client.framed.emit()

    def _until(self, done: Callable[[], bool], every_s: float = 0.1) -> Frames:
        for _ in range(round(60 / every_s)):
            if done():
                return
            yield from self._wait(every_s)
        raise RuntimeError("a minute of the match went by, and the tour is still waiting")
