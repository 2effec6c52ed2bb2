"""The UDP socket for A2S queries. It never blocks."""

import socket
from contextlib import ExitStack, suppress

from constrictor.server.a2s import REQUEST_BYTES_MAX, QueryResponder
from scripts.system.process import monotonic_us

DATAGRAMS_PER_TICK = 32
"""Read and sent together. The system drops what a flood brings beyond that."""


class QuerySocket:
    def __init__(self, address: str, port: int, closers: ExitStack) -> None:
        """Raises OSError."""
        self.socket = closers.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.socket.bind((address, port))
        self.socket.setblocking(False)
        self.port: int = self.socket.getsockname()[1]
        self.budget = DATAGRAMS_PER_TICK

    def answer_one(self, responder: QueryResponder) -> None:
        self.budget -= 1
        with suppress(OSError):  # A full buffer, or Windows's word that an earlier asker has gone.
            request, sender = self.socket.recvfrom(REQUEST_BYTES_MAX)
            for datagram in responder.answer(request, sender[0], monotonic_us()):
                self.budget -= 1
                self.socket.sendto(datagram, sender)
