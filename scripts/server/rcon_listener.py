"""RCON's TCP sockets. None of them ever blocks, and at most one command runs in a tick."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from constrictor.server.rcon import PACKET_BYTES_MAX, PasswordCheck, RconSession
from constrictor_kit.timed import SECOND_US
from scripts.system.process import monotonic_us

CONNECTIONS_MAX = 8
"""One more closes the oldest that has not given the password, or is itself refused."""
LOGIN_US = 5 * SECOND_US
SILENCE_US = 1800 * SECOND_US
_OPERATIONS_PER_TICK = 16


@dataclass
class _Peer:
    session: RconSession
    deadline_us: int


class RconListener:
    def __init__(self, address: str, port: int, password: str) -> None:
        """Raises OSError."""
        self._passwords = PasswordCheck(password, monotonic_us())
        self._listener = socket.create_server((address, port))
        self._listener.setblocking(False)
        self.address = "{}:{}".format(*self._listener.getsockname())
        self._peers: dict[socket.socket, _Peer] = {}
        self._budget, self._may_run = 0, False

    def begin_tick(self) -> None:
        self._budget, self._may_run, now_us = _OPERATIONS_PER_TICK, True, monotonic_us()
        for connection, peer in list(self._peers.items()):
            peer.session.release(now_us)
            if now_us > peer.deadline_us:
                self._drop(connection)

    def wanted(self) -> tuple[list[socket.socket], list[socket.socket]]:
        """Return the sockets to read, and those to write."""
        if self._budget <= 0:
            return [], []
        reading = [each for each, peer in self._peers.items() if peer.session.wants_input]
        writing = [each for each, peer in self._peers.items() if peer.session.output]
        return [*reading, self._listener], writing

    def transfer(self, connection: socket.socket) -> None:
        """Use a socket that is ready."""
        self._budget -= 1
        if connection is self._listener:
            self._accept()
        elif peer := self._peers.get(connection):
            session = peer.session
            try:
                if session.output:
                    del session.output[: connection.send(session.output)]
                elif data := connection.recv(PACKET_BYTES_MAX):
                    session.input += data
                else:
                    session.is_over = True
            except BlockingIOError:
                return
            except OSError:
                self._drop(connection)
            session.release(monotonic_us())
            if session.is_over and not session.output:
                self._drop(connection)

    def run_one(self, run: Callable[[str, str], str]) -> None:
        """`run` takes a command and the address that gave it. Connections take turns."""
        waiting = (each for each, peer in self._peers.items() if peer.session.has_request)
        if not self._may_run or (connection := next(waiting, None)) is None:
            return
        self._may_run, now_us = False, monotonic_us()
        peer = self._peers[connection] = self._peers.pop(connection)
        peer.session.step(lambda line: run(line, peer.session.address), now_us)
        if peer.session.is_trusted:
            peer.deadline_us = now_us + SILENCE_US
        self.transfer(connection)

    def close(self) -> None:
        for connection in (*self._peers, self._listener):
            connection.close()
        self._peers.clear()

    def _accept(self) -> None:
        with suppress(OSError):
            connection, (address, _) = self._listener.accept()
            connection.setblocking(False)
            session = RconSession(address, self._passwords)
            self._peers[connection] = _Peer(session, monotonic_us() + LOGIN_US)
            if len(self._peers) > CONNECTIONS_MAX:
                self._drop(next(c for c, p in self._peers.items() if not p.session.is_trusted))

    def _drop(self, connection: socket.socket) -> None:
        self._peers.pop(connection, None)
        connection.close()
