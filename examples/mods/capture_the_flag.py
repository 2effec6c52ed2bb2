"""Capture the Flag: bring the enemy's flag to your base while your own is at home.

python3 run.py server --mod examples/mods/capture_the_flag.py --bots 7
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from constrictor.modding import (
    Casualty,
    Contest,
    Entity,
    Ints,
    Layout,
    Point,
    ScoredMode,
    ScoredSettings,
    State,
    Within,
    microseconds,
    point,
    ticks_in,
)

REACH_M = 1.8
TRACKED_EVERY_TICKS = ticks_in(1)
"""Everyone is told where a carrier is this often, even through walls."""


@dataclass(frozen=True)
class Settings(ScoredSettings):
    teams: bool = True
    score_limit: Annotated[int, Within(1, 100)] = 3
    return_s: Annotated[float, Within(1, 600)] = 20.0
    """How long a dropped flag lies before it goes home."""


@dataclass
class Flag:
    team: int
    home: Point
    place: Point
    carrier: int | None = None
    returns_us: int | None = None
    """Set while it lies where it was dropped."""

    @property
    def is_home(self) -> bool:
        return self.carrier is None and self.returns_us is None

    def go_home(self) -> None:
        self.place, self.carrier, self.returns_us = self.home, None, None


class CaptureTheFlag(ScoredMode):
    name, title = "capture_the_flag", "Capture the Flag"
    settings: Settings = Settings()

    @property
    def contest(self) -> Contest:
        return replace(self.settings, teams=True)

    def lacks(self, layout: Layout) -> str | None:
        return None if len(layout.spawns) >= 2 else "two spawn points, for the bases"

    def start(self, state: State, players: Ints) -> None:
        """The bases are the two spawn points that lie farthest apart, so any map will do."""
        super().start(state, players)
        pairs = itertools.combinations(map(point, state.layout.spawns), 2)
        homes = max(pairs, key=lambda pair: math.dist(*pair))
        self.flags = [Flag(team, home, home) for team, home in enumerate(homes)]

    def on_death(self, state: State, death: Casualty) -> None:
        for flag in self.flags:
            if flag.carrier == death.player:
                flag.carrier, flag.place = None, state.floor_under(state.position_of(death.player))
                flag.returns_us = state.now_us + microseconds(self.settings.return_s)

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        for flag, other in (self.flags, self.flags[::-1]):
            if flag.carrier is None:
                self.be_touched(state, flag)
            else:
                self.be_carried(state, flag, flag.carrier, other)
        for flag, other in (self.flags, self.flags[::-1]):
            self.show(state, flag, other)

    def be_touched(self, state: State, flag: Flag) -> None:
        if flag.returns_us is not None and state.now_us >= flag.returns_us:
            flag.go_home()
        for player in state.players_near(flag.place, REACH_M):
            if state.team_of(player) != flag.team:
                flag.carrier, flag.returns_us = player, None
                state.announce("You have the flag: take it to your base", player)
                return
            if not flag.is_home:
                flag.go_home()
                return

    def be_carried(self, state: State, flag: Flag, carrier: int, other: Flag) -> None:
        if state.tick % TRACKED_EVERY_TICKS == 0:
            flag.place = state.position_of(carrier)
        if other.is_home and carrier in state.players_near(other.home, REACH_M):
            state.scores[other.team] += 1
            state.announce("Flag captured")
            flag.go_home()

    def show(self, state: State, flag: Flag, other: Flag) -> None:
        """Describe one team's flag, base and HUD line. Only what has changed is sent."""
        team, entities = flag.team, state.entities
        pursuers = self.hunters(state, other, flag) + self.rescuers(state, flag, other)
        entities["flag", team] = Entity(
            "flag",
            flag.place,
            label="Flag",
            radius_m=REACH_M * (flag.carrier is None),
            team=team,
            player=flag.carrier,
            carried=flag.carrier is not None,
            pursuers=pursuers,
        )
        if other.carrier is None:
            entities.pop(("base", team), None)
        else:
            entities["base", team] = Entity(
                "base",
                flag.home,
                label="" if flag.is_home else "Base",
                radius_m=REACH_M,
                team=team,
                pursuers=(other.carrier,),
                audience="team",
            )
        condition = (
            "is safe" if flag.is_home else "is taken" if flag.returns_us is None else "returns in"
        )
        entities["status", team] = Entity(
            "status",
            end_us=flag.returns_us,
            label=f"Your flag {condition}",
            team=team,
            display="status",
            audience="team",
        )

    def rescuers(self, state: State, own: Flag, enemy: Flag) -> tuple[int, ...]:
        """While a team's flag is away, half of it goes after that; all, if it has the enemy's."""
        free = [player for player in state.members(own.team).tolist() if player != enemy.carrier]
        return () if own.is_home else tuple(free[:: 2 if enemy.carrier is None else 1])

    def hunters(self, state: State, own: Flag, enemy: Flag) -> tuple[int, ...]:
        """The rest go for the enemy's flag, or escort the teammate who has it."""
        busy = (*self.rescuers(state, own, enemy), enemy.carrier)
        return tuple(player for player in state.members(own.team).tolist() if player not in busy)
