"""Measures how a royale of bots is paced: who dies when and to what, and how long the lulls are.

A kill is a death to another player. The winner's lulls are counted from their first landing, since
nobody can be hit in the plane.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core.ticks import TICK_S, TICKS_PER_SECOND
from constrictor.match.state import State
from constrictor.server.outbox import JournalEntry
from constrictor.shared import body
from constrictor.shared.events import Casualty, Damaged, Spawned

EARLY_S = 90
SMALL_CIRCLE_M = 20


class Pacing:
    """Watches one match."""

    def __init__(self, players: int) -> None:
        self._kills: Counter[str] = Counter()
        self._deaths_s: list[float] = []
        self._returns: list[tuple[bool, bool]] = []
        self._moments_s: list[list[float]] = [[] for _ in range(players)]
        """For each player: the first landing, and every hit dealt or taken."""

    def watch(self, events: list[JournalEntry], state: State) -> None:
        now_s = (state.tick - state.start_tick) * TICK_S
        for event in events:
            if isinstance(event, Casualty) and not event.knocked_down:
                self._deaths_s.append(now_s)
                self._kills[event.cause] += event.by is not None
            elif isinstance(event, Damaged) and event.by is not None:
                self._moments_s[event.player].append(now_s)
                self._moments_s[event.by].append(now_s)
            elif isinstance(event, Spawned) and state.deaths[event.player] and state.zone:
                inside = state.zone.target.contains(np.array(event.position))
                self._returns.append((bool(inside), event.seen))
        if state.tick % TICKS_PER_SECOND == 0:
            for player in (state.bodies["stance"] == body.ON_FOOT).nonzero()[0].tolist():
                self._moments_s[player] = self._moments_s[player] or [now_s]

    def result(self, state: State, winners: tuple[int, ...]) -> dict[str, Any]:
        end_s = (state.tick - state.start_tick) * TICK_S
        moments_s = [*self._moments_s[winners[0]], end_s] if winners else []
        return {
            "kills": self._kills,
            "deaths_s": self._deaths_s,
            "returns": self._returns,
            "circle_m": state.zone.at(state.now_us).radius_m if state.zone else None,
            "lull_s": max((b - a for a, b in pairwise(moments_s)), default=None),
        }


def rows(matches: list[dict[str, Any]], rules: Rules) -> Iterator[tuple[str, str]]:
    """Yield each figure's title and value."""
    kills = sum((Counter(match["kills"]) for match in matches), Counter[str]())
    shares = {cause: count / kills.total() for cause, count in kills.most_common()}
    floor = [name for name in rules.weapons if rules.loot.weights.get(name)]
    rarest = min(floor, key=lambda name: kills[name])
    top = max(rules.weapons, key=lambda name: kills[name])
    yield "Kills by the top weapon", f"{shares[top]:.1%} ({top})"
    yield "Kills by the least used floor weapon", f"{shares.get(rarest, 0):.1%} ({rarest})"
    yield "Kills by cause", ", ".join(f"{cause} {share:.1%}" for cause, share in shares.items())
    deaths_s = np.concatenate([match["deaths_s"] for match in matches])
    yield f"Deaths in the first {EARLY_S} s", f"{(deaths_s < EARLY_S).mean():.1%}"
    inside, seen = np.array([one for match in matches for one in match["returns"]]).mean(axis=0)
    yield "Second lives that start inside the next circle", f"{inside:.1%}"
    yield "Second lives that start in an enemy's sight", f"{seen:.1%}"
    small = sum(match["circle_m"] <= SMALL_CIRCLE_M for match in matches)
    yield f"Matches that reach a circle of {SMALL_CIRCLE_M} m or less", f"{small} of {len(matches)}"
    lulls_s = [match["lull_s"] for match in matches if match["lull_s"] is not None]
    spread = " / ".join(f"{value:.0f}" for value in np.percentile(lulls_s, (0, 50, 100)))
    yield "The winner's longest lull, in seconds: least / median / most", spread
