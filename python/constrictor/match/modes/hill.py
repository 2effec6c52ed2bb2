"""King of the Hill."""

from collections.abc import Sequence

import numpy as np

from constrictor.config.rules import Contest, Rules
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.match.modes.deathmatch import Deathmatch
from constrictor.match.state import State
from constrictor.shared.events import Casualty, point
from constrictor.shared.mode_info import BUILT_IN_TITLES
from constrictor.shared.timed import HILL_HEIGHT_M, OpenHill
from constrictor.world.layout import Layout
from constrictor_kit.timed import microseconds


class KingOfTheHill(Deathmatch):
    """A point for each second that a side spends alone on the open hill."""

    name = rules_table = "hill"
    title = BUILT_IN_TITLES[name]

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
            hills.append(OpenHill(opens_us, microseconds(rules.move_every_s), centre, radius_m))
            state.events.append(hills[-1])
        if state.now_us >= hills[0].end_us:
            del hills[0]
