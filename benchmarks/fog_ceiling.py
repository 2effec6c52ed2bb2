"""The most that any fog of war could withhold with no late appearance, by exhaustive search.

An enemy may be withheld only if, wherever the viewer has got to when this snapshot is replaced,
none of the enemy can be seen where they will then be drawn.
"""

import numpy as np

from constrictor.config.rules import Movement
from constrictor.core.arrays import FLAT, Records
from constrictor.server.replication.sight_lines import DRAWN_BEHIND_S, LEAD_S
from constrictor.shared import body, body_size, steering
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import UP, Floats, Ints, Mask, length

_TURNS = np.arange(12) * np.pi / 6
_WAYS = np.column_stack([np.cos(_TURNS), 0 * _TURNS, np.sin(_TURNS)])
_STICKS = np.vstack([np.zeros(3), _WAYS / 3, _WAYS * 2 / 3, _WAYS])


def can_be_withheld(
    rays: RayCaster,
    bodies: Records,
    viewers: Ints,
    others: Ints,
    rules: Movement,
    round_trip_s: float,
) -> Mask:
    """Try 37 ways to steer, at three heights, against three parts at two moments: 666 rays."""
    eyes = _reachable_eyes(rays, bodies[viewers], rules, round_trip_s + LEAD_S)[:, :, None]
    seen = bodies[others]
    parts = np.stack(
        [body.eyes(seen), body.chests(seen), seen["position"] + UP * body_size.KNEE_M], 1
    )
    moves = [seen["velocity"][:, None] * time_s for time_s in (-DRAWN_BEHIND_S, 0)]
    ends = np.concatenate([parts + move for move in moves], axis=1)[:, None]
    starts, ends = np.broadcast_arrays(eyes, ends)
    clear = rays.are_clear(starts.reshape(-1, 3), ends.reshape(-1, 3))
    return np.asarray(~clear.reshape(starts.shape[:3]).any(axis=(1, 2)))


def _reachable_eyes(rays: RayCaster, bodies: Records, rules: Movement, ahead_s: float) -> Floats:
    velocities = (bodies["velocity"] * FLAT)[:, None]
    changes = _STICKS * rules.sprint_m_per_s - velocities
    takes_s = np.maximum(length(changes) / steering.GROUND_GRIP_M_PER_S2, 1e-6)[..., None]
    spent_s = np.minimum(takes_s, ahead_s)
    moves = velocities * ahead_s + changes * spent_s / takes_s * (ahead_s - spent_s / 2)
    jump_m = rules.jump_m_per_s * ahead_s - steering.GRAVITY_M_PER_S2 * ahead_s**2 / 2
    tops_m = (
        body_size.CROUCHING_HEIGHT_M,
        body_size.STANDING_HEIGHT_M,
        body_size.STANDING_HEIGHT_M + jump_m,
    )
    feet = bodies["position"][:, None] + moves
    eyes = np.concatenate([feet + UP * (top_m - body_size.EYES_BELOW_TOP_M) for top_m in tops_m], 1)
    # Nobody walks through a wall, so each move ends short of the first.
    starts = np.broadcast_to(body.eyes(bodies)[:, None], eyes.shape)
    shares = rays.cast_rays(starts.reshape(-1, 3), eyes.reshape(-1, 3)).fraction
    shares = np.where(shares < 1, shares / 2, 1).reshape(*eyes.shape[:2], 1)
    reached: Floats = starts + (eyes - starts) * shares
    return reached
