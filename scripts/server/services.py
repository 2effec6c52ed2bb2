"""What a server offers beside the game: queries, RCON, announcements and its port mapping.

Queries and RCON are served on the main thread, in the time that is left before the next tick, and
each has a budget for the tick. So they need no lock, and cannot hold the game up.
"""

import os
import select
import socket
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack

from constrictor.config.command_line import RCON_PASSWORD_VARIABLE
from constrictor.core.text import plain_line
from constrictor.reporting.network_advice import firewall_advice
from constrictor.server.a2s import QueryResponder
from constrictor.server.host import Host
from constrictor.wire.announcement import as_listing
from constrictor.wire.lobby import SERVER_NAME_CHARS_MAX, ServerInfo
from constrictor.wire.messages import PROTOCOL
from godot import OS
from scripts.net import local_network
from scripts.net.local_network import LanAnnouncer
from scripts.server.console import print_dated
from scripts.server.port_mapping import MappingOutcome, PortMapping
from scripts.server.query_socket import DATAGRAMS_PER_TICK, QuerySocket
from scripts.server.rcon_listener import RconListener
from scripts.server.server_transport import ListenError, ServerTransport

DEFAULT_NAME = "Constrictor server"
_SYSTEM = {"win32": b"w", "darwin": b"m"}.get(sys.platform, b"l")


class Services:
    _queries: QuerySocket | None = None
    _rcon: RconListener | None = None
    _announcer: LanAnnouncer | None = None
    _mapping: PortMapping | None = None

    def __init__(self, options: Namespace, transport: ServerTransport, closers: ExitStack) -> None:
        """Open our own ports beside the game's. Raises `ListenError`."""
        address, port, self._peer = transport.address, transport.port, transport.peer
        self._options, self._address, self._port, self._closers = options, address, port, closers
        self.upnp = MappingOutcome("off")
        name = plain_line(options.name, SERVER_NAME_CHARS_MAX) or DEFAULT_NAME
        self.listing = ServerInfo(PROTOCOL, port, os.urandom(8), name)
        try:
            if (number := options.query_port) is not None:
                flag = f"--query-port {number}"
                self._queries = QuerySocket(address, number, closers)
                print(f"Queries on {address}:{self._queries.port}")
            if (number := options.rcon_port) is not None:
                bind = options.admin_bind or "127.0.0.1"
                flag = f"--rcon-port {number} on {bind[:80]}"
                self._rcon = RconListener(bind, number, os.environ[RCON_PASSWORD_VARIABLE])
                self._closers.callback(self._rcon.close)
                print(f"RCON on {self._rcon.address}")
        except (UnicodeError, TypeError):
            raise ListenError(f"{flag}: that is not an IPv4 address") from None
        except OSError as error:  # In its own words: `os.strerror` knows none of Windows' sockets.
            raise ListenError(f"{flag}: {error.strerror}") from None
        firewall = firewall_advice(sys.platform, port, OS.get_executable_path())
        if firewall and not address.startswith("127."):
            print(firewall)

    def open(self, host: Host, run_command: Callable[[str, str], str]) -> None:
        self._host, self._run_command = host, run_command
        self._responder = QueryResponder(host, os.urandom(16), _SYSTEM)
        is_allowed = local_network.is_allowed()
        if is_allowed and not (self._options.no_announce or self._address.startswith("127.")):
            self._announcer = LanAnnouncer(self._address, host.offer.describe())
            self._closers.callback(self._announcer.close)
        if self._options.upnp and is_allowed:
            self._mapping = PortMapping(self._port)
            self._closers.callback(self._mapping.close)
        elif self._options.upnp:
            self._note(
                MappingOutcome("failed", problem=f"{local_network.DISCOVERY_VARIABLE} is off")
            )

    def refresh(self) -> None:
        """Call now and then."""
        if self._announcer:
            self._announcer.info = self._host.offer.describe()
        if self._options.public:
            self._peer.publish(as_listing(self._host.offer.describe()))
        if self._mapping and self._mapping.outcome != self.upnp:
            self._note(self._mapping.outcome)

    def serve(self, seconds: float) -> None:
        """Call once a tick, in place of sleeping."""
        queries, rcon, until_s = self._queries, self._rcon, time.perf_counter() + seconds
        if queries:
            queries.budget = min(queries.budget + DATAGRAMS_PER_TICK, DATAGRAMS_PER_TICK)
        if rcon:
            rcon.begin_tick()
        while True:
            if rcon:
                rcon.run_one(self._run_command)
            reading, writing = rcon.wanted() if rcon else ([], [])
            reading += [queries.socket] if queries and queries.budget > 0 else []
            for ready in _wait(reading, writing, left_s := max(until_s - time.perf_counter(), 0)):
                if queries and ready is queries.socket:
                    queries.answer_one(self._responder)
                elif rcon:
                    rcon.transfer(ready)
            if not left_s or time.perf_counter() >= until_s:
                return

    def _note(self, outcome: MappingOutcome) -> None:
        self.upnp, port = outcome, self._port
        if outcome.state == "mapped":
            print_dated(f"UPnP: friends can join at {outcome.public_address}:{port}")
        elif outcome.state == "failed":
            print_dated(f"UPnP failed: {outcome.problem}. Forward UDP port {port} by hand.")


def _wait(
    reading: list[socket.socket], writing: list[socket.socket], seconds: float
) -> list[socket.socket]:
    """With `select`, since `selectors` would round the wait up to a whole millisecond."""
    if reading or writing:
        readable, writable, _ = select.select(reading, writing, [], seconds)
        return [*readable, *writable]
    if seconds:
        time.sleep(seconds)
    return []
