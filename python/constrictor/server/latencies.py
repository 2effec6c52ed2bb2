"""How far ahead fog of war must look for each player: the slowest link that sees through them."""

import numpy as np

from constrictor.core.limits import PLAYERS_MAX
from constrictor.server.player_slots import PlayerSlots
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import SECOND_US

_LOOK_AHEAD_MAX_S = 0.45


def measure_latencies_s(slots: PlayerSlots, shown: dict[int, int], bot_latency_s: float) -> Floats:
    """`shown` gives the player whom each spectator watches."""
    latencies_s = [bot_latency_s] * PLAYERS_MAX
    for slot, connection in slots.connected():
        latency_s = min(connection.measure_round_trip() / SECOND_US, _LOOK_AHEAD_MAX_S)
        for player in (slot.player, shown.get(slot.player)):
            if player is not None and latency_s > latencies_s[player]:
                latencies_s[player] = latency_s
    return np.array(latencies_s, float)
