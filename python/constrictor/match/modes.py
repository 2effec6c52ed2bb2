"""The modes. Each is one small class that says how teams form, who returns and who has won."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from constrictor.arrays import Ints
from constrictor.layout import Layout
from constrictor.limits import NOBODY
from constrictor.match import loot, plane, respawn
from constrictor.match.state import State
from constrictor.rules import Contest, Rules
from constrictor.shared import body
from constrictor.shared.events import Casualty, point
from constrictor.shared.timed import Hill
from constrictor.ticks import TICKS_PER_SECOND, microseconds, ticks_in

SIDES_APART_MAX = 2
"""How many more players one of two teams may have, so that friends can stay together."""
HILL_HEIGHT_M = 3.0
"""A hill reaches this far above its floor, and a metre below."""


class Mode:
    default_map: ClassVar[str] = "arena"
    rules_table: ClassVar[str] = ""
    """Where a rules file holds this mode's settings."""
    has_zone: ClassVar[bool] = False
    knock_downs: ClassVar[bool] = False
    joinable: ClassVar[bool] = True
    """Whether a newcomer plays at once, or watches until the next match."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def lacks(self, layout: Layout) -> str | None:
        """Name what this mode needs that the map has not got."""
        return None if len(layout.spawns) else "a spawn point"

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        """Give each player a team, from the party words that they joined with."""
        return form_teams(parties, 1)

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        team = int(np.setdiff1d(np.arange(len(state.teams)), state.teams)[0])
        state.scores[team] = 0  # It may have been a leaver's.
        return team

    def start(self, state: State, players: Ints) -> None:
        state.spawn_tick[players] = state.tick

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        raise NotImplementedError

    def returns(self, state: State, player: int) -> bool:
        """Tell whether a player who has just died will respawn."""
        return True

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        """Score this tick. Return the winning team, NOBODY for a draw, or None to play on."""
        raise NotImplementedError


class Royale(Mode):
    """The last team in play wins. If the last teams go out on one tick, it is a draw."""

    default_map, has_zone, knock_downs, joinable = "island", True, True, False
    rules_table = "royale"

    def lacks(self, layout: Layout) -> str | None:
        if not self.rules.royale.loadout and not len(layout.loot):
            return "a loot point, since royale.loadout is empty"
        return super().lacks(layout)

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        # Never one squad of everyone, which would have won before it began.
        return form_teams(parties, max(min(self.rules.royale.squad_size, len(parties) - 1), 1))

    def start(self, state: State, players: Ints) -> None:
        if not self.rules.royale.plane:
            super().start(state, players)
            return
        state.flight = plane.plan_flight(state)
        state.events.append(state.flight)
        for player in players.tolist():
            respawn.begin_life(state, player, body.IN_PLANE, self.rules.royale.loadout)
        state.bodies["position"][players] = state.flight.origin

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        royale = self.rules.royale
        return royale.second_life_loadout if state.deaths[player] else royale.loadout

    def returns(self, state: State, player: int) -> bool:
        royale, zone = self.rules.royale, state.zone
        ended = zone.phase + (state.now_us >= zone.end_us) if zone else 0
        return ended < royale.second_life_phases and state.deaths[player] <= royale.extra_lives

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        left = np.bincount(state.teams[state.in_play()]).nonzero()[0]
        if deaths or len(left) < 2:
            out = (state.teams != NOBODY) & (state.placements == 0) & ~np.isin(state.teams, left)
            state.placements[out] = len(left) + 1
        if len(left) > 1:
            return None
        state.placements[np.isin(state.teams, left)] = 1
        return int(left[0]) if len(left) else NOBODY


class Deathmatch(Mode):
    """A point a kill. A tie at either limit goes to overtime, which the next lead wins."""

    rules_table = "deathmatch"

    @property
    def contest(self) -> Contest:
        return self.rules.deathmatch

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

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        return self.contest.loadout

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        for death in deaths:
            if death.by is not None and state.teams[death.by] != NOBODY:
                state.scores[state.teams[death.by]] += 1

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        contest, played = self.contest, state.tick - state.start_tick
        if played and played % ticks_in(contest.restock_s) == 0:
            loot.scatter(state)
        self.score(state, deaths)
        overtime = played - ticks_in(contest.time_limit_s)
        if overtime < 0 and state.scores.max() < contest.score_limit:
            return None
        teams = np.unique(state.teams[state.teams != NOBODY])
        leaders = teams[state.scores[teams] == state.scores[teams].max(initial=0)]
        if len(leaders) > 1 and overtime < ticks_in(contest.overtime_s):
            if overtime == 0:
                state.deadline_us += microseconds(contest.overtime_s)
            return None
        ahead = state.scores[teams] > state.scores[state.teams][:, None]
        state.placements[:] = np.where(state.teams == NOBODY, 0, ahead.sum(axis=1) + 1)
        return int(leaders[0]) if len(leaders) == 1 else NOBODY


class KingOfTheHill(Deathmatch):
    """A point for each second that a side spends alone on the open hill."""

    rules_table = "hill"

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._held_ticks: dict[int, int] = {}

    @property
    def contest(self) -> Contest:
        return self.rules.hill

    def lacks(self, layout: Layout) -> str | None:
        return super().lacks(layout) if len(layout.hills) else "a hill"

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        self._move_hill(state)
        hill, players = state.hills[0], state.present()
        offsets = state.bodies["position"][players] - np.array(hill.centre)
        on_it = np.hypot(offsets[:, 0], offsets[:, 2]) <= hill.radius_m
        on_it &= (offsets[:, 1] > -1) & (offsets[:, 1] < HILL_HEIGHT_M)
        sides = set(state.teams[players[on_it]].tolist())
        state.hill_contested = len(sides) > 1
        state.hill_holder = sides.pop() if len(sides) == 1 else NOBODY
        if (team := state.hill_holder) != NOBODY:
            seconds, self._held_ticks[team] = divmod(
                self._held_ticks.get(team, 0) + 1, TICKS_PER_SECOND
            )
            state.scores[team] += seconds

    def _move_hill(self, state: State) -> None:
        rules, hills = self.rules.hill, state.hills
        opens_us = hills[-1].end_us if hills else state.now_us
        if len(hills) < 2 and state.now_us >= opens_us - microseconds(rules.notice_s):
            options = [(point(row[:3]), float(row[3])) for row in state.layout.hills]
            options = [o for o in options if not hills or o[0] != hills[-1].centre] or options
            centre, radius_m = options[state.mode_random.integers(len(options))]
            hills.append(Hill(opens_us, microseconds(rules.move_every_s), centre, radius_m))
            state.events.append(hills[-1])
        if state.now_us >= hills[0].end_us:
            del hills[0]


MODES: dict[str, type[Mode]] = {"royale": Royale, "hill": KingOfTheHill, "deathmatch": Deathmatch}


def form_teams(parties: dict[int, str], size: int, teams_max: int | None = None) -> dict[int, int]:
    """Put players in teams of `size`, keeping those with the same party word together.

    Gaps are filled in the order of `parties`. A party is split only to keep the sides even.
    """
    groups: dict[str | int, list[int]] = {}
    for player, party in parties.items():
        groups.setdefault(party or player, []).append(player)
    pieces = [g[at : at + size] for g in groups.values() for at in range(0, len(g), size)]
    teams: list[list[int]] = []
    for piece in sorted(pieces, key=len, reverse=True):
        home = next((team for team in teams if len(team) + len(piece) <= size), None)
        if home is not None:
            home += piece
        elif len(teams) == teams_max:
            min(teams, key=len).extend(piece)
        else:
            teams.append(piece)
    if len(teams) == teams_max:
        small, big = min(teams, key=len), max(teams, key=len)
        if len(big) - len(small) > SIDES_APART_MAX:
            small += [big.pop() for _ in range((len(big) - len(small)) // 2)]
    return {player: number for number, team in enumerate(teams) for player in team}
