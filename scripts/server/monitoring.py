"""Keeps whoever runs the server informed: a status line, overload, metrics and Agones."""

import os
from typing import TYPE_CHECKING

from constrictor.core.ticks import ticks_in
from constrictor.server.host import Host
from constrictor.server.workload import Workload
from godot import Node, exposed
from scripts.server.console import print_dated
from scripts.server.server_transport import ListenError

if TYPE_CHECKING:
    from scripts.server.agones import Agones
    from scripts.server.metrics import Metrics

STATUS_TICKS = ticks_in(30)
AGONES_PORT_VARIABLE = "AGONES_SDK_HTTP_PORT"


@exposed
class Monitoring(Node):
    """Metrics and Agones are imported only if asked for: HTTP costs start-up time and memory."""

    _metrics: "Metrics | None" = None
    _agones: "Agones | None" = None

    def start(self, address: str, metrics_port: int | None) -> None:
        self.workload = Workload()
        if port := os.environ.get(AGONES_PORT_VARIABLE):
            if not (port.isascii() and port.isdigit() and len(port) < 6 and 0 < int(port) < 65536):
                raise ListenError(f"{AGONES_PORT_VARIABLE} is {port[:20]!r}, which is not a port")
            from scripts.server.agones import Agones

            self._agones = Agones(int(port))
        if metrics_port is not None:
            from scripts.server.metrics import Metrics

            try:
                self._metrics = Metrics(address, metrics_port, self.get_parent())
            except OSError as error:
                raise ListenError(f"--metrics-port {metrics_port}: {error.strerror}") from None
            print(f"Metrics at http://{address}:{self._metrics.port}/metrics")

    def note_tick(self, host: Host, tick: int, busy_us: int, *, real_time: bool) -> None:
        if self._agones:
            self._agones.is_ready, self._agones.is_playing = True, host.match is not None
        if self._metrics:
            self._metrics.note_tick(host, self.workload, busy_us)
        if real_time:  # On simulated time, shedding work would make a match depend on the computer.
            if notice := self.workload.note_tick(host, busy_us):
                print_dated(notice)
            if tick % STATUS_TICKS == 0 and not host.is_idle:
                print_dated(self.workload.status(host))

    def _process(self, delta: float) -> None:
        if self._agones:
            self._agones.beat()
        else:
            self.set_process(False)

    def _exit_tree(self) -> None:
        if self._metrics:
            self._metrics.close()
        if self._agones:
            self._agones.shut_down()
