"""What `move_to` means in the air: leave the plane abreast of a place, and glide down to it."""

from dataclasses import replace

import numpy as np

from constrictor.bots.bot import Action
from constrictor.bots.view import BotView
from constrictor.core.arrays import FLAT
from constrictor.shared import mover, steering
from constrictor_kit.arrays import Floats, dot, length
from constrictor_kit.timed import microseconds

_JUMP_WITHIN_M = 90.0
_SKYDIVE_GLIDE = steering.SKYDIVE_M_PER_S / steering.SKYDIVE_SINK_M_PER_S
_PARACHUTE_GLIDE = steering.PARACHUTE_M_PER_S / steering.PARACHUTE_SINK_M_PER_S


def gliding(action: Action, view: BotView, landing: Floats) -> Action:
    """Return the action with plain steering in place of its `move_to`."""
    me, flight = view.me, view.flight
    if me.stance == "in_plane" and flight:
        offset = (landing - flight.at(microseconds(view.time_s))) * FLAT
        has_passed = dot(offset, np.subtract(flight.target, flight.origin)) < 0
        is_time = bool(has_passed or length(offset) < _JUMP_WITHIN_M)
        return replace(action, move_to=None, jump=action.jump or is_time)
    offset = (landing - me.position) * FLAT
    gap_m, height_m = float(length(offset)), me.position.item(1) - landing.item(1)
    falling_m = max(height_m - mover.PARACHUTE_OPENS_M, 0)
    reach_m = falling_m * _SKYDIVE_GLIDE + (height_m - falling_m) * _PARACHUTE_GLIDE
    opens = gap_m > reach_m and gap_m > 0.8 * height_m * _PARACHUTE_GLIDE
    look_at = action.look_at
    if look_at is None:  # To look down is to dive.
        look_at = landing if gap_m < 0.5 * height_m else me.head + offset
    jump = action.jump or opens
    return replace(action, move_to=None, step_to=landing, look_at=look_at, jump=jump)
