"""Clock sync: keeps the client's estimate of the server's clock, which all timed things read."""

from addons.constrictor_kit.network_clock import NetworkClock
from constrictor.client.clock import ServerClock
from godot import exposed, rpc
from scripts.mechanics.settings import RuleSettings
from scripts.system.process import monotonic_us


@exposed(icon="res://addons/constrictor_kit/icons/network_clock.svg", tool=True)
class ClockSync(RuleSettings, NetworkClock):
    """It sends no pings: the session feeds `clock` the stamps that every snapshot carries."""

    UNUSED = ("ping_interval_s",)

    def __init__(self) -> None:
        super().__init__()
        self.ping_interval_s = 0
        self.restart()

    def restart(self) -> ServerClock:
        self._estimate = None  # Leaving one server for another is not a jump.
        self.reset()
        self._estimate = self.clock = ServerClock()
        return self.clock

    def local_us(self) -> int:
        return monotonic_us()

    @rpc("authority", "unreliable")
    def _pong(self, asked_us: int, heard_us: int, stamp_us: int, frame_us: int) -> None:
        """Nothing was asked."""

    def _ready(self) -> None:
        self.set_process(False)  # The client steers it, after it has read the frame's packets.
