"""Deathmatch."""

from collections.abc import Sequence
from typing import Any

from constrictor.config.rules import Contest
from constrictor.core.limits import NOBODY
from constrictor.match.modes.base import NoSettings
from constrictor.match.modes.scored import ScoredMode
from constrictor.match.state import State
from constrictor.shared.events import Casualty
from constrictor.shared.mode_info import BUILT_IN_TITLES


class Deathmatch(ScoredMode):
    """A point a kill."""

    name = rules_table = "deathmatch"
    title = BUILT_IN_TITLES[name]
    settings: Any = NoSettings()

    @property
    def contest(self) -> Contest:
        return self.rules.deathmatch

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        for death in deaths:
            if death.by is not None and state.teams[death.by] != NOBODY:
                state.scores[state.teams[death.by]] += 1
