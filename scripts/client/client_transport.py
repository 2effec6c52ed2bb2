"""A client's `Transport` over the kit's `OnlinePeer`, optionally made worse on purpose."""

import socket
from concurrent.futures import Future

import numpy as np

from addons.constrictor_kit.network import remote_address
from addons.constrictor_kit.online.background import resolve
from addons.constrictor_kit.online.dialer import DIRECT
from addons.constrictor_kit.online_peer import OnlinePeer
from constrictor.client.transport import LinkEvent, PacketKind, Received
from constrictor.core.limits import HANDSHAKE_US
from constrictor.wire.messages import BANNER, PROTOCOL, protocol_in_banner
from constrictor_kit.address import Address
from constrictor_kit.bad_link import PERFECT, BadLink, Conditions
from godot import OK, MultiplayerPeer
from scripts.net.link import SERVER_PEER, Link
from scripts.system.process import monotonic_us


class ClientTransport:
    def __init__(
        self, link: Link, address: Address, conditions: Conditions = PERFECT, *, joins: bool = True
    ) -> None:
        """One that only asks a question tells no secret, so it neither checks nor keeps keys."""
        self.bytes_sent = self.bytes_received = 0
        self.route = ""
        self.direct_address: Address | None = None
        """Where a code has led, if that needs no relay."""
        self._link, self._api, self._address = link, link.api, address
        self._resolved: Future[str] | None = None
        self._probe: socket.socket | None = None
        self._undelayed: list[Received] = []
        self._was_reached = self._was_blocked = False
        random = np.random.default_rng()
        self._inward: BadLink[tuple[PacketKind | LinkEvent, object]] = BadLink(conditions, random)
        self._outward: BadLink[tuple[PacketKind, bytes]] = BadLink(conditions, random)
        link.on_message = lambda _, data: self._arrive(PacketKind.RELIABLE, data)
        link.on_snapshot = lambda _, data: self._arrive(PacketKind.UNRELIABLE, data)
        self._api.auth_timeout = 0
        self._api.auth_callback = lambda _, data: self._arrive(PacketKind.GREETING, data)
        self._api.peer_authenticating.connect(self._connected)
        peer = OnlinePeer()
        peer.banner = BANNER
        if not address.code:
            peer.timeout_s = 0  # The connection keeps that time, and knows what to advise.
        if not joins:
            peer.known_hosts_folder = ""
        self._peer: OnlinePeer | None = peer
        if peer.create_client(address.text) == OK:
            self._api.multiplayer_peer = peer
        else:
            self._peer_closed(peer)

    def poll(self) -> list[Received]:
        if peer := self._peer:
            self._api.poll()
            self._transmit()
            if peer.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
                self._peer_closed(peer)
            elif not self.route:
                self._follow_dialling(peer)
        local_us = monotonic_us()
        received, self._undelayed = self._undelayed, []
        return received + [(kind, data, local_us) for kind, data in self._inward.receive(local_us)]

    def send(self, kind: PacketKind, data: bytes) -> None:
        self.bytes_sent += len(data)
        self._outward.send((kind, data), monotonic_us(), reliable=kind is not PacketKind.UNRELIABLE)
        self._transmit()

    def finds_port_closed(self) -> bool:
        """It sends one byte to find out, since ENet never hears such answers."""
        if self._address.code:
            return False
        resolved = self._resolved = self._resolved or resolve(self._address.host)
        try:
            if self._probe is None and resolved.done() and resolved.result():
                self._probe = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
                self._probe.setblocking(False)
                self._probe.connect((resolved.result(), self._address.port))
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
            peer = self._peer
            if not peer or peer.get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
                return
            if kind is PacketKind.UNRELIABLE:
                self._link.rpc_id(SERVER_PEER, "commands", data)
            elif kind is PacketKind.RELIABLE:
                self._link.rpc_id(SERVER_PEER, "request", data)
            elif kind is PacketKind.GREETING:
                self._api.send_auth(SERVER_PEER, data)
            else:
                self._api.complete_auth(SERVER_PEER)

    def _follow_dialling(self, peer: OnlinePeer) -> None:
        if peer.was_blocked() and not self._was_blocked:
            self._was_blocked = True
            self._undelayed.append((LinkEvent.BLOCKED, None, monotonic_us()))
        if peer.inner and not self._was_reached:
            self._was_reached = True
            self._undelayed.append((LinkEvent.REACHED, None, monotonic_us()))

    def _peer_closed(self, peer: OnlinePeer) -> None:
        self._link.close()
        self._peer = None
        if (protocol := protocol_in_banner(peer.stray)) not in (None, PROTOCOL):
            self._arrive(LinkEvent.OTHER_VERSION, protocol)
        else:
            self._arrive(LinkEvent.CLOSED, peer.failure or "The connection was lost.")

    def _connected(self, server: int) -> None:
        if peer := self._peer:
            self.route = peer.route
            if self._address.code and self.route == DIRECT:
                place = remote_address(peer.inner, server)
                self.direct_address = Address(*place, fingerprint=peer.fingerprint)
            # Or ENet may give up within five seconds, before the connection can say why.
            peer.get_peer(server).set_timeout(32, HANDSHAKE_US // 1000, HANDSHAKE_US // 1000)
            self._undelayed.append((LinkEvent.CONNECTED, peer.fingerprint, monotonic_us()))

    def _arrive(self, kind: PacketKind | LinkEvent, data: object) -> None:
        self.bytes_received += len(data) if isinstance(data, bytes) else 0
        self._inward.send((kind, data), monotonic_us(), reliable=kind is not PacketKind.UNRELIABLE)
