"""Battle royale."""

from collections.abc import Sequence

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor.match import plane, respawn
from constrictor.match.modes.base import Mode
from constrictor.match.modes.teams import form_teams
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import Casualty
from constrictor.shared.mode_info import BUILT_IN_TITLES, ModeInfo
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Ints


class Royale(Mode):
    """The last team in play wins. If the last teams go out on one tick, it is a draw."""

    default_map, has_zone, knock_downs, joinable = "island", True, True, False
    name = rules_table = "royale"
    title = BUILT_IN_TITLES[name]

    @property
    def info(self) -> ModeInfo:
        return ModeInfo(self.title, teams=self.rules.royale.squad_size > 1)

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
        left = sorted(set(state.teams[state.in_play()].tolist()))
        if deaths or len(left) < 2:
            out = (state.teams != NOBODY) & (state.placements == 0) & ~np.isin(state.teams, left)
            state.placements[out] = len(left) + 1
        if len(left) > 1:
            return None
        state.placements[np.isin(state.teams, left)] = 1
        return left[0] if left else NOBODY
