"""What the server's bots are given of a match, and what they may hear of it."""

import math
from collections.abc import Container, Sequence

import numpy as np

from constrictor.bots.hearing import STEPS_HEARD_M, Noise
from constrictor.bots.senses import Senses
from constrictor.core.limits import NOBODY
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor.wire.grid import COARSE_CELL_M
from constrictor_kit.arrays import Mask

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
    turn = state.tick % _STEP_TICKS
    some = bodies[turn::_STEP_TICKS]
    speeds = np.hypot(some["velocity"][:, 0], some["velocity"][:, 2])
    for row in ((speeds > _QUIET_M_PER_S) & some["grounded"]).nonzero()[0].tolist():
        add(turn + row * _STEP_TICKS, STEPS_HEARD_M)
    return noises
