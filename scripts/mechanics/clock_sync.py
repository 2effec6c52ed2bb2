"""Clock sync: keeps the client's estimate of the server's clock, which all timed things read."""

from constrictor.client.clock import ServerClock
from godot import Node, exposed, signal
from scripts.process import monotonic_us


@exposed
class ClockSync(Node):
    jumped = signal()

    def __init__(self) -> None:
        self.clock = ServerClock()

    def restart(self) -> ServerClock:
        self.clock = ServerClock()
        return self.clock

    def steer(self) -> int:
        """Begin a frame, and return its local time."""
        local_us, jumps = monotonic_us(), self.clock.jumps
        self.clock.steer(local_us)
        if self.clock.jumps != jumps:
            self.jumped.emit()
        return local_us

    def server_time_us(self) -> int:
        return self.clock.now_us(monotonic_us())
