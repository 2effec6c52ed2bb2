"""How the player did in a match, and in all their matches: the wins and the bests."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Annotated

from constrictor.client.view import Effect, View
from constrictor.core.schema import Within
from constrictor.core.ticks import tick_start_us
from constrictor.interface.advice import clock_text
from constrictor.interface.standings import counted, ordinal
from constrictor.shared.events import Casualty
from constrictor.wire import packets
from constrictor.wire.messages import Started
from constrictor_kit.timed import SECOND_US

UNCOUNTED_MODES = ("practice",)
Count = Annotated[int, Within(0, 2**53)]


@dataclass(frozen=True)
class Summary:
    placement: int
    is_win: bool
    kills: int
    damage: int
    headshots: int
    longest_kill_m: int
    seconds: int
    """Until the player was out, or the match was over."""


@dataclass(frozen=True)
class Career:
    matches: Count = 0
    wins: Count = 0
    kills: Count = 0
    best_kills: Count = 0
    best_damage: Count = 0
    best_headshots: Count = 0
    best_longest_kill_m: Count = 0

    def with_match(self, match: Summary) -> "Career":
        bests = {f"best_{name}": getattr(match, name) for name in self.beaten_by(match)}
        wins, kills = self.wins + match.is_win, self.kills + match.kills
        return dataclasses.replace(self, matches=self.matches + 1, wins=wins, kills=kills, **bests)

    def beaten_by(self, match: Summary) -> list[str]:
        """Name the figures of a match that are new bests."""
        names = "kills", "damage", "headshots", "longest_kill_m"
        return [name for name in names if getattr(match, name) > getattr(self, f"best_{name}")]

    def __str__(self) -> str:
        record = f"{counted(self.wins, 'win')} in {counted(self.matches, 'match', 'es')}"
        return f"{record}  ·  {counted(self.kills, 'kill')}, at best {self.best_kills} in one"


@dataclass(frozen=True)
class Report:
    """What the player is shown of a match that is over for them."""

    summary: Summary
    bests: tuple[str, ...] = ()
    career: Career | None = None
    """With this match counted. None if it could not be."""

    def figures(self) -> dict[str, str]:
        return {name: str(value) for name, value in vars(self.summary).items()} | {
            "placement": ordinal(self.summary.placement),
            "longest_kill_m": f"{self.summary.longest_kill_m} m" if self.summary.kills else "-",
            "seconds": clock_text(self.summary.seconds * SECOND_US),
        }


class Tally:
    """Follows the player through each match. One lasts across a reconnection."""

    def __init__(self) -> None:
        self._match: Started | None = None
        self._headshots, self._longest_kill_m, self._is_summed = 0, 0.0, False

    def watch(self, view: View) -> Summary | None:
        """Call each frame. Return the summary once, when the player's place is settled."""
        if view.started is not None and view.started != self._match:
            self._match, self._is_summed = view.started, False
            self._headshots, self._longest_kill_m = 0, 0.0
        if self._is_summed or view.started is None or view.player is None:
            return None
        for event in view.events:
            if isinstance(event, Effect):
                self._headshots += event.kind == packets.HEADSHOT and not view.is_watching
            elif isinstance(event, Casualty) and event.by == view.player:
                struck = event.cause in view.armoury.item_names and not view.is_watching
                if struck and (place := view.locate(event.player)):
                    gap_m = math.dist(place, view.position)
                    self._longest_kill_m = max(self._longest_kill_m, gap_m)
        own = view.standings.get(view.player)
        # A match that was stopped places nobody, and so does not count.
        if own is None or not own.placement or (own.placement == 1 and view.result is None):
            return None
        self._is_summed = True
        return Summary(
            own.placement,
            view.result is not None and view.player in view.result.winners,
            own.kills,
            max(own.damage, view.recap.damage_dealt if view.recap else 0),
            self._headshots,
            round(self._longest_kill_m),
            max(view.now_us - tick_start_us(view.started.tick), 0) // SECOND_US,
        )
