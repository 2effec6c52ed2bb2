"""What the server's bots may hear of a match."""

import math
from collections.abc import Sequence

import numpy as np

from constrictor.bots.hearing import STEPS_HEARD_M, Noise
from constrictor.core.limits import NOBODY
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor.wire.grid import COARSE_CELL_M

_STEP_TICKS = 30
_QUIET_M_PER_S = 3.5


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
    turn = state.tick % _STEP_TICKS
    some = bodies[turn::_STEP_TICKS]
    speeds = np.hypot(some["velocity"][:, 0], some["velocity"][:, 2])
    for row in ((speeds > _QUIET_M_PER_S) & some["grounded"]).nonzero()[0].tolist():
        add(turn + row * _STEP_TICKS, STEPS_HEARD_M)
    return noises
