"""The least of a relay's host and guest, with blocking sockets on loopback."""

import os
import socket
from typing import Any

from addons.constrictor_kit.online.host_key import guest_context
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import fingerprint_of
from constrictor_kit.relay_protocol import TicketDatagram, TicketUse

WAIT_S = 20
_CONTEXT = guest_context()


class PlainCaller:
    def __init__(self, port: int, *first: protocol.ToRelay) -> None:
        self.link = _CONTEXT.wrap_socket(socket.create_connection(("127.0.0.1", port), WAIT_S))
        self.link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.lines = self.link.makefile("rb")
        self.send(*first)

    def send(self, *messages: protocol.ToRelay) -> None:
        for message in messages:
            self.link.sendall(protocol.encode(message))

    def read(self) -> Any:
        """Return the next message but a `Ping`, which is answered, or None at the end."""
        while line := self.lines.readline():
            if (message := protocol.decode(line, protocol.FromRelay)) != protocol.Ping():
                return message
            self.send(protocol.Pong())
        return None

    def close(self) -> None:
        self.lines.close()
        self.link.close()


def new_host() -> protocol.Register:
    secret = os.urandom(16)
    return protocol.Register(protocol.VERSION, secret.hex(), fingerprint_of(secret), "game", [])


def udp_socket(port: int) -> socket.socket:
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.settimeout(WAIT_S)
    link.bind(("127.0.0.1", 0))
    link.connect(("127.0.0.1", port))
    return link


def open_circuit(port: int, host: PlainCaller, code: str) -> list[socket.socket]:
    """Return the host's end and the guest's, once both are ready."""
    guest = PlainCaller(port, protocol.Lookup(protocol.VERSION, code), protocol.AskCircuit())
    guest.read()
    tickets, ends = [host.read().ticket, guest.read().ticket], [udp_socket(port), udp_socket(port)]
    guest.close()
    for ticket, end in zip(tickets, ends, strict=True):
        end.send(TicketDatagram(TicketUse.BIND, ticket).pack())
        end.send(TicketDatagram(TicketUse.BIND, ticket, end.recv(99)[-16:]).pack())
    for ticket, end in zip(tickets, ends, strict=True):
        if protocol.unpack_ticket(end.recv(99)) != TicketDatagram(TicketUse.READY, ticket):
            raise RuntimeError("the relay did not say that the circuit was ready")
    return ends
