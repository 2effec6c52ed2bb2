"""RCON's TCP sockets. None of them ever blocks, and at most one command runs in a tick."""

import socket
from collections.abc import Callable
from contextlib import suppress

from constrictor.server.rcon import PACKET_BYTES_MAX, PasswordCheck, RconSession
from scripts.system.process import monotonic_us

CONNECTIONS_MAX = 8
"""One more closes the oldest that has not given the password, or is itself refused."""
_OPERATIONS_PER_TICK = 16


class RconListener:
    def __init__(self, address: str, port: int, password: str) -> None:
        """Raises OSError."""
        self._passwords = PasswordCheck(password, monotonic_us())
        self._listener = socket.create_server((address, port))
        self._listener.setblocking(False)
        self.address = "{}:{}".format(*self._listener.getsockname())
        self._sessions: dict[socket.socket, RconSession] = {}
        self._budget, self._may_run = 0, False

    def begin_tick(self) -> None:
        self._budget, self._may_run, now_us = _OPERATIONS_PER_TICK, True, monotonic_us()
        for connection, session in list(self._sessions.items()):
            session.release(now_us)
            if now_us > session.deadline_us:
                self._drop(connection)

    def wanted(self) -> tuple[list[socket.socket], list[socket.socket]]:
        """Return the sockets to read, and those to write."""
        if self._budget <= 0:
            return [], []
        reading = [each for each, session in self._sessions.items() if session.wants_input]
        writing = [each for each, session in self._sessions.items() if session.output]
        return [*reading, self._listener], writing

    def transfer(self, connection: socket.socket) -> None:
        """Use a socket that is ready."""
        self._budget -= 1
        if connection is self._listener:
            self._accept()
        elif session := self._sessions.get(connection):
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
        waiting = (each for each, session in self._sessions.items() if session.has_request)
        if not self._may_run or (connection := next(waiting, None)) is None:
            return
        self._may_run, now_us = False, monotonic_us()
        session = self._sessions[connection] = self._sessions.pop(connection)
        session.step(lambda line: run(line, session.address), now_us)
        self.transfer(connection)

    def close(self) -> None:
        for connection in (*self._sessions, self._listener):
            connection.close()
        self._sessions.clear()

    def _accept(self) -> None:
        with suppress(OSError):
            connection, (address, _) = self._listener.accept()
            connection.setblocking(False)
            self._sessions[connection] = RconSession(address, self._passwords, monotonic_us())
            if len(self._sessions) > CONNECTIONS_MAX:
                self._drop(next(c for c, s in self._sessions.items() if not s.is_trusted))

    def _drop(self, connection: socket.socket) -> None:
        self._sessions.pop(connection, None)
        connection.close()
