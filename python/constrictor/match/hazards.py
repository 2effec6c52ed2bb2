"""Hurt and kill volumes."""

import numpy as np

from constrictor.config.rules import HAZARD
from constrictor.core.ticks import TICK_S
from constrictor.match import health
from constrictor.match.state import PendingDamage, State
from constrictor.shared.events import Casualty

PULSE_TICKS = 12
"""Often enough that nobody sprints across a narrow fire between two pulses."""


def hurt_those_inside(state: State) -> None:
    if state.tick % PULSE_TICKS == 0:
        state.pending_damage += [
            PendingDamage(player, None, HAZARD, damage_per_s * PULSE_TICKS * TICK_S)
            for player, damage_per_s in _inside(state, "hurt").items()
        ]


def kill_those_inside(state: State) -> list[Casualty]:
    """There is no knock-down: no teammate could come to help."""
    inside = _inside(state, "kill")
    return [health.kill(state, PendingDamage(player, None, HAZARD, 0)) for player in inside]


def _inside(state: State, effect: str) -> dict[int, float]:
    """Return who is in such a volume, with the worst damage a second where several overlap."""
    found: dict[int, float] = {}
    if volumes := [volume for volume in state.layout.volumes if volume.effect == effect]:
        players = state.present()
        feet = state.bodies["position"][players].astype(float)
        now_m = feet[:, 1].copy()
        before_m = now_m - state.bodies["velocity"][players, 1].clip(max=0) * TICK_S
        for volume in volumes:
            # One tick of a fall can be longer than a volume is high.
            feet[:, 1] = np.clip(volume.position[1], now_m, before_m)
            for player in players[volume.contains(feet)].tolist():
                found[player] = max(found.get(player, 0), volume.damage_per_s)
    return found
