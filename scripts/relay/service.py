"""Joins a `MeetingPoint` to its sockets and to the clock."""

import asyncio
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from addons.constrictor_kit.online.host_key import HostKey
from addons.constrictor_kit.online.relay_stream import RelayStream
from constrictor.relay import refusals
from constrictor.relay.callers import Caller
from constrictor.relay.limits import HANDSHAKE_S, RelayLimits
from constrictor.relay.meeting_point import MeetingPoint, code_of
from constrictor_kit.relay_protocol import (
    DATAGRAM_BYTES_MAX,
    LINE_BYTES_MAX,
    FromRelay,
    Register,
    RelayError,
    ToRelay,
)

DATAGRAMS_PER_WAKE_MAX = 256
"""So that a flood of them leaves time for the connections."""
CLOSING_S = 3


def now_us() -> int:
    return time.perf_counter_ns() // 1000


class TlsLine:
    """A connection from the moment that it is accepted. It has a stream once TLS is done."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self.stream: RelayStream | None = None

    def send(self, message: FromRelay) -> None:
        if self.stream:
            self.stream.send(message)

    def close(self) -> None:
        if self.stream:
            self.stream.close()
        asyncio.get_running_loop().call_later(CLOSING_S, self._cut)

    def _cut(self) -> None:
        """asyncio would wait for ever to send the last bytes to a peer that does not read."""
        with suppress(OSError):
            self.link.shutdown(socket.SHUT_RDWR)


class RelayService:
    def __init__(self, tcp: socket.socket, udp: socket.socket, limits: RelayLimits) -> None:
        self.point = MeetingPoint(limits, udp.sendto, os.urandom, now_us())
        self.turned_away = 0
        self._tcp, self._udp = tcp, udp
        self._context = HostKey().context  # Nobody trusts a relay, so its key need not last.
        self._hasher = ThreadPoolExecutor(1)
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        for link, on_readable in ((self._tcp, self._accept), (self._udp, self._drain)):
            asyncio.get_running_loop().add_reader(link, on_readable)

    def stop(self) -> None:
        for link in (self._tcp, self._udp):
            asyncio.get_running_loop().remove_reader(link)

    def _accept(self) -> None:
        """asyncio's own server would begin TLS before we could refuse."""
        try:
            link, (address, _) = self._tcp.accept()
        except OSError:  # The peer has gone already.
            return
        if caller := self.point.callers.admit(line := TlsLine(link), address, now_us()):
            self._tasks.add(task := asyncio.create_task(self._attend(caller, line)))
            task.add_done_callback(self._tasks.discard)
        else:
            self.turned_away += 1
            link.close()

    def _drain(self) -> None:
        """asyncio's datagram transport would take a turn of the event loop for each."""
        receive, take, at_us = self._udp.recvfrom, self.point.datagram, now_us()
        for _ in range(DATAGRAMS_PER_WAKE_MAX):
            try:
                data, source = receive(DATAGRAM_BYTES_MAX + 1)
                take(data, source, at_us)
            except BlockingIOError:
                return
            except OSError:
                pass  # A datagram is lost. Windows also reports a closed port here.

    async def _attend(self, caller: Caller, line: TlsLine) -> None:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(LINE_BYTES_MAX)
        try:
            transport, protocol = await loop.connect_accepted_socket(
                lambda: asyncio.StreamReaderProtocol(reader),
                line.link,
                ssl=self._context,
                ssl_handshake_timeout=HANDSHAKE_S,
                ssl_shutdown_timeout=CLOSING_S,
            )
            writer = asyncio.StreamWriter(transport, protocol, reader, loop)
            line.stream = RelayStream(reader, writer, ToRelay)
            try:
                await self._converse(caller, line.stream)
            except RelayError as error:
                self.point.end(caller, refusals.not_understood(error))
            finally:
                self.point.end(caller)
            await writer.wait_closed()  # It counts against the limits until then.
        except OSError:
            self.point.end(caller)
        finally:
            self.point.callers.forget(caller)

    async def _converse(self, caller: Caller, stream: RelayStream) -> None:
        while not caller.is_over:
            message = await stream.read()
            if isinstance(message, Register) and not caller.purpose:
                code = await asyncio.wrap_future(self._hasher.submit(code_of, message))
                self.point.register(caller, message, code, now_us())
            else:
                self.point.hear(caller, message, now_us())
