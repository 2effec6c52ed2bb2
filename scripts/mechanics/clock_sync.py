"""Clock sync: the server's time on a client, which all timed things read."""

from addons.constrictor_kit.network_clock import NetworkClock
from godot import export, exposed
from scripts.system.process import monotonic_us


@exposed(icon="res://addons/constrictor_kit/icons/network_clock.svg", tool=True)
class ClockSync(NetworkClock):
    """The session feeds its `estimate` the stamps of each snapshot, and the client steers it."""

    ping_interval_s = export(float, default=0.0, range=(0, 5, 0.01, "suffix:s"))
    """The game's Commands and snapshots carry the stamps, and its server answers no pings."""
    driven = export(bool, default=True)
    """The client steers it, once it has read the frame's packets."""

    def __init__(self) -> None:
        super().__init__()
        self.time_source = monotonic_us  # As the logs' `mono`, which other processes can read.

    def _get_configuration_warnings(self) -> list[str]:
        if not self.driven:
            return ["The client drives this clock, and its server answers no pings. Set Driven on."]
        return super()._get_configuration_warnings()
