"""The drop plane: a random line over the map, which players leave when they choose."""

import math

import numpy as np

from constrictor.arrays import Ints, unit
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import point
from constrictor.shared.mover import AIR_GRIP_M_PER_S2
from constrictor.shared.timed import Flight
from constrictor.ticks import microseconds

SPEED_M_PER_S = 38.0
CLEARANCE_M = 170.0
"""Above the map's highest point."""
FLIGHT_MIN_S = 6.0
DOORS_OPEN_S = 1.0
_COURSE_SHARE = 0.8
"""Of the play area's radius: the line ends well inside it, so that nobody is put out at sea."""


def plan_flight(state: State) -> Flight:
    area, random = state.layout.play_area, state.mode_random
    angle, aside = random.uniform(0, math.tau), random.uniform(-0.4, 0.4)
    along = np.array([math.cos(angle), 0, math.sin(angle)])
    middle = np.array([area.x, state.layout.top_m + CLEARANCE_M, area.z])
    middle += np.array([-along[2], 0, along[0]]) * aside * area.radius_m
    half_m = math.sqrt(_COURSE_SHARE**2 - aside**2) * area.radius_m
    duration_us = microseconds(max(2 * half_m / SPEED_M_PER_S, FLIGHT_MIN_S))
    ends = point(middle - along * half_m), point(middle + along * half_m)
    return Flight(state.now_us, duration_us, *ends)


def carry(state: State, flight: Flight, jumpers: Ints) -> None:
    """Keep the passengers aboard, and let out those who pressed jump."""
    aboard = state.bodies["stance"] == body.IN_PLANE
    if not np.count_nonzero(aboard):
        return
    state.bodies["position"][aboard] = flight.at(state.now_us)
    leaving = np.full(len(aboard), state.now_us >= flight.end_us)
    leaving[jumpers] |= state.now_us >= flight.start_us + microseconds(DOORS_OPEN_S)
    leaving &= aboard
    state.bodies["stance"][leaving] = body.SKYDIVING
    heading = unit(np.subtract(flight.target, flight.origin))
    state.bodies["velocity"][leaving] = heading * AIR_GRIP_M_PER_S2  # A second's worth to undo.
