"""Judges from the time that ticks take whether the server is overloaded, and sheds work if so."""

from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.server.host import Host
from constrictor.server.replication.fog_of_war import RAYS_PER_TICK_MAX
from constrictor_kit.timed import SECOND_US

OVERLOADED_SHARE = 0.9
RECOVERED_SHARE = 0.6
RECOVERY_S = 5
SHED_RAY_BUDGET = RAYS_PER_TICK_MAX // 4


class Workload:
    """Fog of war is the optional work: with fewer rays it withholds less, and nobody is cheated."""

    def __init__(self) -> None:
        self.is_overloaded = False
        self.tick_us = 0
        """The mean over the last whole second of ticks."""
        self._busy_us = self._ticks = self._calm_s = 0

    def note_tick(self, host: Host, busy_us: int) -> str | None:
        """Return what to tell the host, if the verdict has changed."""
        if host.replicator:
            budget = SHED_RAY_BUDGET if self.is_overloaded else RAYS_PER_TICK_MAX
            host.replicator.sight.ray_budget = budget
        self._busy_us, self._ticks = self._busy_us + busy_us, self._ticks + 1
        if self._ticks < TICKS_PER_SECOND:
            return None
        share, self.tick_us = self._busy_us / SECOND_US, self._busy_us // self._ticks
        self._busy_us = self._ticks = 0
        self._calm_s = self._calm_s + 1 if share < RECOVERED_SHARE else 0
        if not self.is_overloaded and share > OVERLOADED_SHARE:
            self.is_overloaded = True
            return f"Overloaded: ticks take {self.tick_us / 1000:.1f} ms. Thinning fog of war."
        if self.is_overloaded and self._calm_s >= RECOVERY_S:
            self.is_overloaded = False
            return "Recovered from overload."
        return None

    def status(self, host: Host) -> str:
        phase = "lobby" if host.match is None else f"match {host.matches_played + 1}"
        players = f"{len(host.slots.connected())} clients, {host.alive} alive"
        return f"Status: {phase}, {players}, {self.tick_us / 1000:.1f} ms a tick"
