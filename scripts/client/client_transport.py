"""A client's ENet connection to its server, optionally made worse on purpose."""

import socket
import sys
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

import numpy as np

from constrictor.client.dialling import Dialling
from constrictor.config.command_line import Address
from constrictor.wire.bad_link import BadLink, Conditions
from constrictor.wire.fragments import Reassembler
from constrictor.wire.messages import HELLOS, REQUESTS, ProtocolError
from constrictor_kit.timed import SECOND_US
from godot import OK, ENetMultiplayerPeer, ENetPacketPeer, Engine, MultiplayerPeer
from scripts.net import enet
from scripts.net.link import SERVER_PEER, Link
from scripts.system.process import monotonic_us

CONNECT_US = 6 * SECOND_US

GREETING, RELIABLE, SNAPSHOT, CLOSED = "greeting", "reliable", "snapshot", "closed"
"""What `poll` reports. With CLOSED comes the reason, as text."""


class ClientTransport:
    def __init__(
        self, link: Link, address: Address, conditions: Conditions, wait_us: int = CONNECT_US
    ) -> None:
        self.bytes_sent = self.bytes_received = 0
        self._link, self._api, self._address = link, link.api, address
        self._socket: ENetMultiplayerPeer | None = None
        self._server: ENetPacketPeer | None = None
        self._probe: socket.socket | None = None
        self._is_open, self._is_accepted, self._is_admitted = True, False, False
        self._dialling = Dialling(address, sys.platform, wait_us, monotonic_us())
        self._reassembler = Reassembler()
        self._resolved = _resolve(address.host)
        random = np.random.default_rng()
        self._inward: BadLink[tuple[str, object]] = BadLink(conditions, random)
        self._outward: BadLink[tuple[str, bytes]] = BadLink(conditions, random)
        link.on_message = self._hear
        link.on_snapshot = lambda _, data: self._arrive(SNAPSHOT, data)
        self._api.auth_timeout = 0
        self._api.auth_callback = lambda _, data: self._arrive(GREETING, data)
        self._connections: dict[str, Callable[..., None]] = {
            "peer_authenticating": self._connected,
            "peer_connected": self._admitted,
        }
        for name in self._connections:
            self._api.connect(name, self._connections[name])

    @property
    def is_connected(self) -> bool:
        return bool(self._server and self._server.get_state() == ENetPacketPeer.STATE_CONNECTED)

    def poll(self) -> list[tuple[str, object]]:
        """Return what has arrived, in order."""
        is_due = self._socket is None and self._dialling.is_due(monotonic_us())
        if self._is_open and is_due and self._resolved.done():
            self._dial()
        if self._is_open and self._socket is not None:
            self._read_socket()
            self._transmit()
            status = self._socket.get_connection_status()
            if status == MultiplayerPeer.CONNECTION_DISCONNECTED and self._server:
                self._end("The connection was lost.")
            elif status == MultiplayerPeer.CONNECTION_DISCONNECTED:
                self._dial_later()
        if self._is_open and not self._server and self._dialling.has_expired(monotonic_us()):
            is_loopback = self._resolved.done() and self._resolved.result().startswith("127.")
            self._end(self._dialling.failure(is_loopback=is_loopback))
        return self._inward.receive(monotonic_us())

    def say_hello(self, hello: bytes) -> None:
        if self.is_connected:
            self._api.send_auth(SERVER_PEER, hello)

    def ask_for_map(self, message: object) -> None:
        """Send a `MapRequest`, a `MapReceipt` or `StillLoading`, in the handshake or after it."""
        if self._is_admitted:
            self.send("request", REQUESTS.encode(message))
        else:
            self.say_hello(HELLOS.encode(message))

    def enter(self) -> None:
        """Call once the server has accepted the hello."""
        if self.is_connected and not self._is_admitted:
            self._is_accepted = True
            self._api.complete_auth(SERVER_PEER)

    def send(self, method: str, data: bytes) -> None:
        """Call `commands` or `request` on the server's link."""
        self.bytes_sent += len(data)
        self._outward.send((method, data), monotonic_us(), reliable=method == "request")
        self._transmit()

    def finds_port_closed(self) -> bool:
        """Tell whether the server's computer has said that nothing listens on the port.

        The first call sends one byte to find out, since ENet never hears such answers.
        """
        try:
            if self._probe is None and self._resolved.done() and self._resolved.result():
                self._probe = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
                self._probe.setblocking(False)
                self._probe.connect((self._resolved.result(), self._address.port))
                self._probe.send(b"\0")
            elif self._probe is not None:
                self._probe.recv(1)
        except OSError as error:
            return isinstance(error, ConnectionRefusedError | ConnectionResetError)
        return False

    def close(self) -> None:
        for name, handler in self._connections.items():
            self._api.disconnect(name, handler)
        self._connections, self._is_open, self._server = {}, False, None
        self._link.close()
        if self._probe is not None:
            self._probe.close()

    def _read_socket(self) -> None:
        if self._is_admitted or not self._is_accepted:
            self._api.poll()
            return
        # The handshake's last packet is on its way. The engine drops each snapshot that overtakes
        # it, which is harmless, and would print an error for each.
        was_printing, Engine.print_error_messages = Engine.print_error_messages, False
        try:
            self._api.poll()
        finally:
            Engine.print_error_messages = was_printing

    def _transmit(self) -> None:
        for method, data in self._outward.receive(monotonic_us()):
            if self._is_admitted and self.is_connected:
                self._link.rpc_id(SERVER_PEER, method, data)

    def _dial(self) -> None:
        if not (numbers := self._resolved.result()):
            self._end(f"No IPv4 address was found for {self._address.host}.")
            return
        self._socket = ENetMultiplayerPeer()
        if numbers.startswith("127."):
            self._socket.set_bind_ip("127.0.0.1")
        # The engine binds to the chosen address only when it is also given a port.
        if (
            self._socket.create_client(numbers, self._address.port, 0, 0, 0, _local_port(numbers))
            != OK
        ):
            self._dial_later()
            return
        self._api.multiplayer_peer = self._socket

    def _dial_later(self) -> None:
        """The engine closes its socket as soon as the system refuses one send."""
        self._link.close()
        self._socket = None
        self._dialling.note_refusal(monotonic_us())

    def _connected(self, peer: int) -> None:
        if self._socket is not None:
            self._server = self._socket.get_peer(peer)
            enet.tune(self._server)

    def _admitted(self, peer: int) -> None:
        self._is_admitted = True

    def _hear(self, peer: int, packet: object) -> None:
        try:
            for message in self._reassembler.add(packet):
                self._arrive(RELIABLE, message)
        except ProtocolError:
            self._arrive(
                RELIABLE, None
            )  # Which no codec takes, so it ends as any bad message does.

    def _arrive(self, kind: str, data: object) -> None:
        self.bytes_received += len(data) if isinstance(data, bytes) else 0
        self._inward.send((kind, data), monotonic_us(), reliable=kind != SNAPSHOT)

    def _end(self, reason: str) -> None:
        self._is_open = False
        self._arrive(CLOSED, reason)


def _resolve(host: str) -> Future[str]:
    """Look a name up without blocking a frame. The result is empty if there is no such name."""
    future: Future[str] = Future()

    def look_up() -> None:
        try:
            future.set_result(socket.gethostbyname(host))
        except (OSError, UnicodeError):
            future.set_result("")

    Thread(target=look_up, daemon=True).start()
    return future


def _local_port(server: str) -> int:
    """Find a free loopback port to play a loopback server from; else leave it to the system."""
    if not server.startswith("127."):
        return 0
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
        trial.bind(("127.0.0.1", 0))
        return int(trial.getsockname()[1])
