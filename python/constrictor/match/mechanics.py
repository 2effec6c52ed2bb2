"""Who runs a match's zone, respawns and shooting. In the game, each is a node."""

from collections.abc import Callable
from dataclasses import dataclass

from constrictor.match.respawn import MatchRespawner, PureRespawner
from constrictor.match.safe_zone import MatchZone, PureZone
from constrictor.match.state import State
from constrictor.shared.step import Triggers


@dataclass(frozen=True)
class Mechanics:
    zone_for: Callable[[State, int], MatchZone]
    """Given a new match's state, and how many play."""
    respawner_for: Callable[[State], MatchRespawner]
    shooting: Triggers


def pure_mechanics() -> Mechanics:
    """The same rules with no nodes, for matches that are played outside the engine."""
    return Mechanics(PureZone, PureRespawner, Triggers())
