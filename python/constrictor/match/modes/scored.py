"""What modes that are played to a score have in common."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from constrictor.config.rules import Contest, Loadout, Rules, Seconds
from constrictor.core.limits import NOBODY
from constrictor.core.schema import ValidationError, Within, suggest
from constrictor.core.ticks import ticks_in
from constrictor.match import loot
from constrictor.match.modes.base import Mode
from constrictor.match.modes.teams import SIDES_APART_MAX, form_teams
from constrictor.match.state import State
from constrictor.shared.events import Casualty
from constrictor.shared.mode_info import ModeInfo
from constrictor_kit.arrays import Ints
from constrictor_kit.timed import microseconds


@dataclass(frozen=True)
class ScoredSettings(Contest):
    teams: bool = False
    loadout: Loadout = ("rifle", "pistol")
    score_limit: Annotated[int, Within(1, 100_000)] = 25
    time_limit_s: Annotated[float, Within(1, 7200)] = 480.0
    overtime_s: Seconds = 60.0
    restock_s: Annotated[float, Within(1, 7200)] = 45.0


class ScoredMode(Mode):
    """The first side to the limit wins. A tie at either limit goes to overtime, won by a lead."""

    settings: Any = ScoredSettings()

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        for name in getattr(self.settings, "loadout", ()):
            if name not in rules.weapons:
                problem = f"{name[:40]!r} is unknown; {suggest(name[:40], rules.weapons)}"
                raise ValidationError(f"modes.{self.name}.loadout", problem)

    @property
    def contest(self) -> Contest:
        contest: Contest = self.settings
        return contest

    @property
    def info(self) -> ModeInfo:
        contest = self.contest
        return ModeInfo(
            super().info.title, contest.teams, contest.score_limit, contest.time_limit_s
        )

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        if not self.contest.teams:
            return super().form_teams(parties)
        return form_teams(parties, math.ceil(len(parties) / 2), teams_max=2)

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        if not self.contest.teams:
            return super().team_for_newcomer(state, friends)
        sizes = [len(state.members(team)) for team in (0, 1)]
        if friends and abs(sizes[0] - sizes[1]) < SIDES_APART_MAX:
            return int(state.teams[friends[0]])
        return sizes.index(min(sizes))

    def start(self, state: State, players: Ints) -> None:
        super().start(state, players)
        state.deadline_us = state.now_us + microseconds(self.contest.time_limit_s)

    def stock(self, state: State) -> None:
        super().stock(state)
        if self.has_items:
            loot.lay_prizes(state)

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        return self.contest.loadout

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        """Add this tick's points to `state.scores`, which has a row for each team."""

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        contest, played = self.contest, state.tick - state.start_tick
        if played and played % ticks_in(contest.restock_s) == 0:
            self.stock(state)
        self.score(state, deaths)
        overtime = played - ticks_in(contest.time_limit_s)
        if overtime < 0 and state.scores.max() < contest.score_limit:
            return None
        teams = np.unique(state.teams[state.teams != NOBODY])
        best = max(state.scores[teams].tolist(), default=0)
        if overtime < 0 and best < contest.score_limit and len(teams):
            return None  # The points were those of a team that has left.
        leaders = teams[state.scores[teams] == best]
        if len(leaders) > 1 and overtime < ticks_in(contest.overtime_s):
            if overtime == 0:
                state.deadline_us += microseconds(contest.overtime_s)
            return None
        ahead = state.scores[teams] > state.scores[state.teams][:, None]
        state.placements[:] = np.where(state.teams == NOBODY, 0, ahead.sum(axis=1) + 1)
        return int(leaders[0]) if len(leaders) == 1 else NOBODY
