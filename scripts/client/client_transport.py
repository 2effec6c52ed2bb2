"""A client's `Transport` over ENet, optionally made worse on purpose."""

import socket
from concurrent.futures import Future
from threading import Thread

import numpy as np

from constrictor.client.transport import LinkEvent, PacketKind, Received
from constrictor.core.limits import HANDSHAKE_US
from constrictor_kit.address import Address
from constrictor_kit.bad_link import PERFECT, BadLink, Conditions
from constrictor_kit.timed import SECOND_US
from godot import OK, ENetMultiplayerPeer, ENetPacketPeer, MultiplayerPeer
from scripts.net.link import SERVER_PEER, Link
from scripts.system.process import monotonic_us

_RETRY_US = SECOND_US // 2


class ClientTransport:
    def __init__(self, link: Link, address: Address, conditions: Conditions = PERFECT) -> None:
        self.bytes_sent = self.bytes_received = 0
        self._link, self._api, self._address = link, link.api, address
        self._resolved = _resolve(address.host)
        self._dial_us: int | None = 0
        """When to open a socket, if it is still to be opened."""
        self._socket: ENetMultiplayerPeer | None = None
        self._server: ENetPacketPeer | None = None
        self._probe: socket.socket | None = None
        self._undelayed: list[LinkEvent] = []
        random = np.random.default_rng()
        self._inward: BadLink[tuple[PacketKind | LinkEvent, object]] = BadLink(conditions, random)
        self._outward: BadLink[tuple[PacketKind, bytes]] = BadLink(conditions, random)
        link.on_message = lambda _, data: self._arrive(PacketKind.RELIABLE, data)
        link.on_snapshot = lambda _, data: self._arrive(PacketKind.UNRELIABLE, data)
        self._api.auth_timeout = 0
        self._api.auth_callback = lambda _, data: self._arrive(PacketKind.GREETING, data)
        self._api.peer_authenticating.connect(self._connected)

    def poll(self) -> list[Received]:
        if self._dial_us is not None and monotonic_us() >= self._dial_us and self._resolved.done():
            self._dial(self._resolved.result())
        if self._socket is not None:
            self._api.poll()
            self._transmit()
            if self._socket.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
                self._socket_closed()
        local_us = monotonic_us()
        received: list[Received] = [(event, None, local_us) for event in self._undelayed]
        self._undelayed.clear()
        return received + [(kind, data, local_us) for kind, data in self._inward.receive(local_us)]

    def send(self, kind: PacketKind, data: bytes) -> None:
        self.bytes_sent += len(data)
        self._outward.send((kind, data), monotonic_us(), reliable=kind is not PacketKind.UNRELIABLE)
        self._transmit()

    def finds_port_closed(self) -> bool:
        """The first call sends one byte to find out, since ENet never hears such answers."""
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
        self._api.peer_authenticating.disconnect(self._connected)
        self._link.close()
        if self._probe is not None:
            self._probe.close()

    def _transmit(self) -> None:
        for kind, data in self._outward.receive(monotonic_us()):
            if not self._server or self._server.get_state() != ENetPacketPeer.STATE_CONNECTED:
                return
            if kind is PacketKind.UNRELIABLE:
                self._link.rpc_id(SERVER_PEER, "commands", data)
            elif kind is PacketKind.RELIABLE:
                self._link.rpc_id(SERVER_PEER, "request", data)
            elif kind is PacketKind.GREETING:
                self._api.send_auth(SERVER_PEER, data)
            else:
                self._api.complete_auth(SERVER_PEER)

    def _dial(self, numbers: str) -> None:
        self._dial_us = None
        if not numbers:
            self._arrive(LinkEvent.CLOSED, f"No IPv4 address was found for {self._address.host}.")
            return
        self._socket, local_port = ENetMultiplayerPeer(), 0
        if numbers.startswith("127."):
            self._socket.set_bind_ip("127.0.0.1")
            local_port = _free_loopback_port()  # Or the engine ignores the address.
        if self._socket.create_client(numbers, self._address.port, 0, 0, 0, local_port) == OK:
            self._api.multiplayer_peer = self._socket
        else:
            self._socket_closed()

    def _socket_closed(self) -> None:
        self._link.close()
        self._socket = None
        if self._server:
            self._arrive(LinkEvent.CLOSED, "The connection was lost.")
        else:  # The engine closes its socket as soon as the system refuses one send.
            self._undelayed.append(LinkEvent.BLOCKED)
            self._dial_us = monotonic_us() + _RETRY_US

    def _connected(self, peer: int) -> None:
        if self._socket is not None:
            self._server = self._socket.get_peer(peer)
            # Or ENet may give up within five seconds, before the connection can say why.
            self._server.set_timeout(32, HANDSHAKE_US // 1000, HANDSHAKE_US // 1000)
            self._undelayed.append(LinkEvent.CONNECTED)

    def _arrive(self, kind: PacketKind | LinkEvent, data: object) -> None:
        self.bytes_received += len(data) if isinstance(data, bytes) else 0
        self._inward.send((kind, data), monotonic_us(), reliable=kind is not PacketKind.UNRELIABLE)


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


def _free_loopback_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
        trial.bind(("127.0.0.1", 0))
        return int(trial.getsockname()[1])
