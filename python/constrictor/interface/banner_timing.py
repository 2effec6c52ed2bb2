"""When the banner shows what: lessons come and go, and the dead are mourned only for a while."""

from constrictor.client.view import View
from constrictor.interface import advice
from constrictor.shared import body
from constrictor_kit.timed import SECOND_US

LESSON_US = 6 * SECOND_US
MOURNED_US = 12 * SECOND_US
"""After this the banner of the dead makes way for whoever they are watching."""


class BannerTiming:
    """Lasts for one match."""

    def __init__(self) -> None:
        self._mourned_from_us: int | None = None
        self._placement = self._lesson_until_us = 0
        self._had_second_life = False

    def banner(self, view: View, last_death: str) -> advice.Banner:
        banner, stance = advice.banner(view, last_death), view.body["stance"]
        if view.phase != "playing" or view.player is None:
            return banner
        if view.is_watching or stance == body.DEAD:
            own = view.standings.get(view.player)
            placement = own.placement if own else 0
            # A late joiner was never alive, and a squad may be out long after its first member.
            if self._mourned_from_us is None or placement != self._placement:
                self._mourned_from_us, self._placement = view.now_us, placement
            is_stale = view.is_watching and view.now_us > self._mourned_from_us + MOURNED_US
            return advice.Banner() if is_stale and view.returns_us is None else banner
        self._mourned_from_us = view.now_us
        if stance == body.ON_FOOT:
            has_one = advice.has_second_life(view)
            if has_one != self._had_second_life:
                self._lesson_until_us = view.now_us + LESSON_US
            self._had_second_life = has_one
        is_due = view.now_us < self._lesson_until_us
        return advice.second_life_lesson(view) if is_due and not banner.title else banner
