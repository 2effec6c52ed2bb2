"""A thrown grenade's whole flight, worked out at once, for the server and the aiming arc."""

import math
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Grenades
from constrictor.core.arrays import Records
from constrictor.shared import body
from constrictor.shared.commands import PITCH_MAX, TURN, facing
from constrictor.world.queries import RayCaster, nudged
from constrictor_kit.arrays import UP, Floats

GRAVITY_M_PER_S2 = 14.0
BOUNCES_MAX = 8
LOFT = TURN * 8 // 360
"""A throw goes this far above the aim."""
FRAG_KIND, SMOKE_KIND = "frag", "smoke_grenade"
"""As entities."""
_STEP_S = 0.1
"""A chord this long strays 2 cm from its arc."""
_RADIUS_M = 0.07
_REBOUND, _SKID = 0.35, 0.55
"""What a bounce leaves of the speed into a surface, and of that along it."""
_AT_REST_M_PER_S = 1.6
_FLOOR_NORMAL_Y = 0.6


class Leg(NamedTuple):
    """The flight from one bounce to the next. A grenade at rest has no gravity."""

    start_s: float
    position: Floats
    velocity: Floats
    gravity_m_per_s2: float = GRAVITY_M_PER_S2

    def at(self, times_s: Floats) -> Floats:
        ages_s = (times_s - self.start_s)[..., None]
        fall = UP * (self.gravity_m_per_s2 * ages_s * ages_s / 2)
        places: Floats = self.position + self.velocity * ages_s - fall
        return places


def throw_of(one: Records, rules: Grenades) -> Leg:
    pitch = min(int(one["pitch"]) + LOFT, PITCH_MAX)
    return Leg(0.0, body.eyes(one), facing(one["yaw"], np.array(pitch)) * rules.throw_m_per_s)


def flight(throw: Leg, seconds: float, world: RayCaster) -> list[Leg]:
    """Bounce a throw off the map until it rests or the time is up."""
    legs = [throw]
    while (leg := legs[-1]).gravity_m_per_s2 and leg.start_s < seconds:
        times_s = np.append(np.arange(leg.start_s, seconds, _STEP_S), seconds)
        points = leg.at(times_s)
        fractions, normals = world.cast_rays(points[:-1], points[1:])
        if not len(hits := (fractions < 1).nonzero()[0]):
            break
        at = int(hits[0])
        time_s = float(times_s[at] + (times_s[at + 1] - times_s[at]) * fractions[at])
        place = points[at] + (points[at + 1] - points[at]) * fractions[at]
        arrival = leg.velocity - UP * (leg.gravity_m_per_s2 * (time_s - leg.start_s))
        normal = normals[at].astype(float)
        into = normal * math.fsum(arrival * normal)
        velocity = (arrival - into) * _SKID - into * _REBOUND
        # Along its own path, which is known to be clear: along the normal may be into a corner.
        way = points[at] - points[at + 1]
        place = place + way * min(_RADIUS_M / max(math.hypot(*way), 1e-9), float(fractions[at]))
        settles = math.hypot(*velocity) < _AT_REST_M_PER_S and normal[1] > _FLOOR_NORMAL_Y
        if settles or len(legs) > BOUNCES_MAX:
            legs.append(Leg(time_s, place, np.zeros(3), 0.0))
        else:
            legs.append(Leg(time_s, nudged(world, place, normal * 0.01), velocity))
    return legs


def end_of(legs: list[Leg], seconds: float) -> Floats:
    return legs[-1].at(np.array(seconds))
