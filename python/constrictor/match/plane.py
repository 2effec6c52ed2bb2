"""The drop plane: a random line over the map, which players leave when they choose."""

import numpy as np

from constrictor.core.arrays import unit
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.steering import AIR_GRIP_M_PER_S2
from constrictor.shared.timed import Flight
from constrictor_kit.flight import plan_route
from constrictor_kit.timed import microseconds

SPEED_M_PER_S = 38.0
CLEARANCE_M = 170.0
"""Above the map's highest point."""
FLIGHT_MIN_S = 6.0
DOORS_OPEN_S = 1.0


def plan_flight(state: State) -> Flight:
    area, height_m = state.layout.play_area, state.layout.top_m + CLEARANCE_M
    route = plan_route(area, height_m, SPEED_M_PER_S, state.now_us, state.mode_random, FLIGHT_MIN_S)
    return Flight(route.start_us, route.duration_us, route.origin, route.target)


def carry(state: State, flight: Flight, jumpers: list[int]) -> None:
    """Keep the passengers aboard, and let out those who pressed jump."""
    if not (aboard := body.in_stance(state.bodies, body.IN_PLANE)):
        return
    state.bodies["position"][aboard] = flight.at(state.now_us)
    are_open = state.now_us >= flight.start_us + microseconds(DOORS_OPEN_S)
    is_over = state.now_us >= flight.end_us
    leaving = [player for player in aboard if is_over or (are_open and player in jumpers)]
    state.bodies["stance"][leaving] = body.SKYDIVING
    heading = unit(np.subtract(flight.target, flight.origin))
    state.bodies["velocity"][leaving] = heading * AIR_GRIP_M_PER_S2  # A second's worth to undo.
