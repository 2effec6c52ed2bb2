"""The netcode's time: physics ticks since the engine started, in microseconds.

It is the time that frames are drawn by, so motion is even however the system schedules them. It
goes on in a pause and at any `Engine.time_scale`, and with `--fixed-fps` it is simulated.
"""

from constrictor_kit.timed import SECOND_US
from godot import Engine


def tick_length_us() -> int:
    return round(SECOND_US / Engine.physics_ticks_per_second)


def frame_time_us() -> int:
    ticks = Engine.get_physics_frames() + Engine.get_physics_interpolation_fraction()
    return round(ticks * tick_length_us())
