"""Who runs a match's zone, respawns and shooting. In the game, each is a node."""

from collections.abc import Callable
from dataclasses import dataclass

from constrictor.match import respawn, safe_zone
from constrictor.match.state import State
from constrictor.shared import hands
from constrictor.shared.step import UseHands
from constrictor_kit.timed import Shrink


@dataclass(frozen=True)
class Mechanics:
    plan_zone: Callable[[State, int], list[Shrink]]
    advance_zone: Callable[[State, list[Shrink]], None]
    choose_spawn: respawn.Chooser
    use_hands: UseHands


def pure_mechanics() -> Mechanics:
    """The same rules with no nodes, for matches that are played outside the engine."""
    return Mechanics(
        safe_zone.plan_zone, safe_zone.advance_zone, respawn.choose_spawn, hands.use_hands
    )
