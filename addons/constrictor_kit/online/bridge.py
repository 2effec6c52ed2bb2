"""One end of a relay's circuit, which the game's socket sees as a port on its own computer.

ENet swallows every datagram that is not its own, and tells its peers apart by their ports. So each
circuit has sockets of its own.
"""

import asyncio
import socket
from contextlib import ExitStack, suppress

from constrictor_kit.relay_protocol import (
    BIND_EVERY_S,
    CIRCUIT_SILENCE_S,
    DATAGRAM_BYTES_MAX,
    MARK,
    TicketDatagram,
    TicketUse,
    unpack_ticket,
)

_BINDING_EVERY_S = 0.2

Endpoint = tuple[str, int]


class Bridge(ExitStack):
    def __init__(self, relay: Endpoint, ticket: str, game: Endpoint) -> None:
        """Raises OSError. Use it in a `with` block, on the background thread."""
        super().__init__()
        self.is_ready = False
        self._bind, self._unanswered_s = TicketDatagram(TicketUse.BIND, ticket), 0.0
        with ExitStack() as sockets:
            self._outer, self._inner = (_connect(sockets, to) for to in (relay, game))
            self.enter_context(sockets.pop_all())
        self.endpoint: Endpoint = self._inner.getsockname()

    async def carry(self) -> None:
        """Pass datagrams both ways, until the relay has stopped answering."""
        loop = asyncio.get_running_loop()
        loop.add_reader(self._outer, self._hear_relay)
        loop.add_reader(self._inner, self._hear_game)
        try:
            while self._unanswered_s < CIRCUIT_SILENCE_S:
                with suppress(OSError):
                    self._outer.send(self._bind.pack())
                wait_s = BIND_EVERY_S if self.is_ready else _BINDING_EVERY_S
                self._unanswered_s += wait_s
                await asyncio.sleep(wait_s)
        finally:
            self._hear_game()  # Its goodbye.
            loop.remove_reader(self._outer)
            loop.remove_reader(self._inner)

    def _hear_game(self) -> None:
        with suppress(OSError):
            self._outer.send(self._inner.recv(DATAGRAM_BYTES_MAX))

    def _hear_relay(self) -> None:
        with suppress(OSError):
            data = self._outer.recv(DATAGRAM_BYTES_MAX)
            if not data.startswith(MARK):
                self._inner.send(data)
            elif (answer := unpack_ticket(data)) and answer.ticket == self._bind.ticket:
                if answer.use is TicketUse.READY:
                    self.is_ready, self._unanswered_s = True, 0.0
                elif answer.use is TicketUse.COOKIE and answer.cookie != self._bind.cookie:
                    self._bind = self._bind._replace(cookie=answer.cookie)
                    self._outer.send(self._bind.pack())


def _connect(sockets: ExitStack, to: Endpoint) -> socket.socket:
    """A connected socket hears nobody else."""
    made = sockets.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    made.setblocking(False)
    made.connect(to)
    return made
