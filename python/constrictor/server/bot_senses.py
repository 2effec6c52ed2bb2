"""What the server's bots are given of a match, and what they may hear of it."""

import math
from collections.abc import Container, Sequence

from constrictor.bots.hearing import STEPS_HEARD_M, Noise
from constrictor.bots.senses import Senses
from constrictor.core.limits import NOBODY
from constrictor.loops import loop
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor.shared.traits import factor
from constrictor.wire.grid import COARSE_CELL_M
from constrictor_kit.arrays import Mask
from constrictor_kit.rows import Span

_STEP_TICKS = 30
_QUIET_M_PER_S = 3.5


def senses_of(
    state: State, sees: Mask, noises: Sequence[Noise], in_play: int, bots: Container[int]
) -> Senses:
    """They are for the tick after the state's."""
    things = state.bodies, state.teams, sees, state.items, state.item_tiers
    timed = state.zone, state.flight, state.hills, state.airdrops, state.entities.values()
    return Senses(state.tick + 1, *things, *timed, noises, state.damage_dealt, in_play, bots)


def noises_of(events: Sequence[Event], state: State) -> list[Noise]:
    """List what could be heard of one tick."""
    bodies, noises = state.bodies, []

    def add(player: int, reach_m: float, victim: int = NOBODY) -> None:
        place = bodies["position"][player].tolist()
        x, y, z = ((math.floor(metres / COARSE_CELL_M) + 0.5) * COARSE_CELL_M for metres in place)
        noises.append(Noise((x, y, z), reach_m, int(state.teams[player]), victim))

    for event in events:
        if isinstance(event, Shots):
            for player in event.players[event.weapons != body.FISTS].tolist():
                add(player, state.rules.server.sight_m)
        elif isinstance(event, Damaged) and event.by is not None:
            add(event.by, 0, event.player)
    for player in _stepping(bodies, state.tick % _STEP_TICKS):
        add(player, STEPS_HEARD_M)
    return noises


@loop
def _stepping(bodies: Span[Body], turn: int) -> list[int]:
    """List those whose turn it is to make a step, and who are fast enough to be heard."""
    loud = []
    for player in range(turn, len(bodies), _STEP_TICKS):
        east, _, south = bodies[player].velocity
        quiet_m_per_s = _QUIET_M_PER_S * factor(bodies[player].extra_speed)
        is_fast = math.sqrt(east * east + south * south) > quiet_m_per_s
        if is_fast and bodies[player].grounded and bodies[player].stance != body.DEAD:
            loud.append(player)
    return loud
