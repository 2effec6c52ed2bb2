"""The netcode's time: physics ticks since the engine started, in microseconds.

It is the time that frames are drawn by, so motion is even however the system schedules them. It
goes on in a pause and at any `Engine.time_scale`, and with `--fixed-fps` it is simulated.
"""

from constrictor_kit.interpolation_clock import INTERPOLATION_MAX_US
from constrictor_kit.timed import SECOND_US
from godot import Engine, ProjectSettings


def tick_length_us() -> int:
    return round(SECOND_US / Engine.physics_ticks_per_second)


def frame_time_us() -> int:
    ticks = Engine.get_physics_frames() + Engine.get_physics_interpolation_fraction()
    return round(ticks * tick_length_us())


class Timebase:
    """The current tick, and the rates that every computer in a game must share."""

    def __init__(self) -> None:
        self.is_authority = True
        self.read_settings()

    def read_settings(self) -> None:
        self.tick_us = tick_length_us()
        self.tick_s = self.tick_us / SECOND_US
        per_s = _setting("snapshots_per_s", 30, 10, 60)
        self.ticks_per_packet = max(round(Engine.physics_ticks_per_second / per_s), 1)
        self.packet_us = self.ticks_per_packet * self.tick_us
        self.bytes_per_s = _setting("bytes_per_s", 30_000, 1000, 60_000)
        self.delay_spread_us = max(INTERPOLATION_MAX_US, 4 * self.packet_us)
        """The most that a client draws others behind its freshest snapshots."""
        self.advance()

    def advance(self) -> None:
        self.tick = Engine.get_physics_frames()
        self.now_us = self.tick * self.tick_us


def allow_catching_up() -> None:
    """By default the engine drops the ticks of a frame that is longer than 133 ms. Online, those
    would be lost inputs, so let it make up for half a second."""
    most = max(Engine.max_physics_steps_per_frame, Engine.physics_ticks_per_second // 2)
    Engine.max_physics_steps_per_frame = most


def _setting(name: str, default: int, low: int, high: int) -> float:
    value: float = ProjectSettings.get_setting(f"constrictor_kit/{name}", default)
    return min(max(value, low), high)
