"""The metrics' HTTP server. However many connect, it holds few threads and descriptors."""

import socket
import sys
import threading
import time
from contextlib import suppress
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import MetricsHandler

CONNECTIONS_MAX = 8
"""One more closes the oldest, so idle connections cannot keep a scrape out."""
CONNECTION_S = 5.0


class MetricsServer(ThreadingTCPServer):
    daemon_threads, allow_reuse_address = True, sys.platform != "win32"
    request_queue_size = 256

    def __init__(self, address: str, port: int) -> None:
        super().__init__((address, port), MetricsHandler)
        self._opened_s: dict[socket.socket, float] = {}
        self._free = threading.Semaphore(CONNECTIONS_MAX)
        threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        if not self._free.acquire(blocking=False):
            for oldest in list(self._opened_s)[:1]:
                _cut(oldest)
            self._free.acquire()
        self._opened_s[request] = time.monotonic()
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        super().shutdown_request(request)
        if self._opened_s.pop(request, None) is not None:
            self._free.release()

    def service_actions(self) -> None:
        for connection, opened_s in list(self._opened_s.items()):
            if time.monotonic() - opened_s > CONNECTION_S:
                _cut(connection)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A caller that hangs up is not worth a traceback."""


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
