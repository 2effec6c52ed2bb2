"""Zone generation: draws a match's nested circles, and runs them on the server."""

from constrictor.match import safe_zone
from constrictor.match.state import State
from constrictor.shared.timed import Shrink
from godot import Node, exposed, signal


@exposed
class SafeZone(Node):
    phase_announced = signal("phase")

    def plan(self, state: State, players: int) -> list[Shrink]:
        return safe_zone.plan_zone(state, players)

    def advance(self, state: State, plan: list[Shrink]) -> None:
        before = state.zone
        safe_zone.advance_zone(state, plan)
        if state.zone is not None and state.zone is not before:
            self.phase_announced.emit(state.zone.phase)
