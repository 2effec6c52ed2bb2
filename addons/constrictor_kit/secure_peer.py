"""A `MultiplayerPeer` around another, which encrypts and authenticates all that passes."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from addons.constrictor_kit.netcode.peer_wrapper import INBOX_MAX, PeerWrapper
from addons.constrictor_kit.network import (
    Packet,
    connection_to,
    hang_up,
    remote_address,
    send_together,
)
from addons.constrictor_kit.online.host_key import HostKey, load_key
from addons.constrictor_kit.online.key_exchange import KeyExchange
from constrictor_kit.sealing import CHANNEL_MAX, RELIABLE, LinkBroken, SealedLink
from constrictor_kit.timed import SECOND_US
from godot import (
    ERR_ALREADY_IN_USE,
    ERR_FILE_CANT_OPEN,
    ERR_INVALID_PARAMETER,
    ERR_UNCONFIGURED,
    OK,
    MultiplayerPeer,
    ProjectSettings,
    exposed,
    signal,
)
from godot.cells import int_cells

KEY_FILE = "user://host_key.pem"
EXCHANGE_US = 20 * SECOND_US
EXCHANGES_PER_ADDRESS_MAX = 16
"""At once. Loopback is exempt."""
BATCH_MAX = 1024
EXCHANGING_S = 0.001
"""In one poll, a host takes in callers for this long, and begins exchanges' steps for as long."""
BROKEN = (
    "The server did not set up an encrypted connection. It may be taking no players, or be of "
    "another game. Ask its host."
)
HUNG_UP = "The server closed the connection. Ask its host why."
_STEP_MAX_US = SECOND_US // 4
_SERVER = MultiplayerPeer.TARGET_PEER_SERVER
_CLOSED = MultiplayerPeer.CONNECTION_DISCONNECTED
_CONNECTING = MultiplayerPeer.CONNECTION_CONNECTING
_CONNECTED = MultiplayerPeer.CONNECTION_CONNECTED


@dataclass
class _Caller:
    exchange: KeyExchange
    address: str
    until_us: int


@exposed(global_name=True, icon="icons/secure_peer.svg")
class SecurePeer(PeerWrapper):
    """Encrypts another MultiplayerPeer. Call `serve` or `dial`, and give this one to the API.

    A peer counts as connected once its keys are agreed. Each packet grows by 22 bytes.
    """

    failed = signal(reason=str)
    """On a guest that could not get in, with `failure`."""

    def __init__(self) -> None:
        super().__init__()
        self.fingerprint = ""
        """Of the host's key. A guest has it once it is connected."""
        self.failure = ""
        """Why the last call or connection failed, in words for a player."""
        self.banner = b""
        """A host sends it first, in the clear. A guest that is sent anything else gives up."""
        self.stray = b""
        """What that guest was sent, which may tell of another version of the game."""
        self._key: HostKey | None = None
        self._key_file: str | None = None
        self._is_refusing = self._has_news = False
        self._status = int_cells(self, "_get_connection_status")
        self._own_id = int_cells(self, "_get_unique_id")
        self._now_us = self._polled_us = 0
        self._callers: dict[int, _Caller] = {}
        self._due: dict[int, _Caller] = {}
        """The callers that have sent something since their last step, in the order of that."""
        self._links: dict[int, SealedLink] = {}
        self._connections: dict[int, Any] = {}
        self._unsent: list[Packet] = []
        self._unsent_max = 0
        self._troubled: set[int] = set()

    def serve(self, inner: MultiplayerPeer, key_file: str = KEY_FILE) -> int:
        """Wrap a server that has no peers yet. The key file is made if it is missing."""
        return self._check_unused(inner) or self._load_key(key_file) or self._wrap(inner)

    def dial(self, inner: MultiplayerPeer, fingerprint: str = "") -> int:
        """Wrap a client. With no fingerprint, it trusts whoever answers."""
        if error := self._check_unused(inner):
            return error
        self._key, self.fingerprint = None, fingerprint.strip().lower()
        return self._wrap(inner)

    def address_of(self, peer: int) -> str:
        """Return a peer's IP address, or nothing if the inner peer does not know of such things."""
        return remote_address(self.inner, peer)[0] if peer in self._connections else ""

    def begin_batch(self) -> None:
        """Hold packets until `end_batch` or the next poll. Many cost far less together."""
        self._unsent_max = BATCH_MAX

    def end_batch(self) -> None:
        self._unsent_max = 0
        if self._unsent:
            self._send_unsent()

    def _check_unused(self, inner: MultiplayerPeer | None = None) -> int:
        if self._status[0] != _CLOSED:
            self.failure = "This peer is in use. Close it first."
            return ERR_ALREADY_IN_USE
        if inner and inner.get_connection_status() == _CLOSED:
            self.failure = "The inner peer is closed. Make it a server or a client first."
            return ERR_UNCONFIGURED
        self.failure, self.stray = "", b""
        return OK

    def _load_key(self, key_file: str) -> int:
        """A host that listens again keeps its key, even if that has no file."""
        try:
            path = Path(ProjectSettings.globalize_path(key_file))
            if not self._key or key_file != self._key_file:
                self._key, self._key_file = load_key(path) if key_file else HostKey(), key_file
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else ""
            self.failure = (
                f"Cannot keep the host's key in {path}: {cause}." if cause else str(error)
            )
            return ERR_FILE_CANT_OPEN
        self.fingerprint = self._key.fingerprint
        return OK

    def _wrap(self, inner: MultiplayerPeer) -> int:
        self.inner, self._own_id[0] = inner, inner.get_unique_id()
        self._status[0] = _CONNECTED if self._key else _CONNECTING
        inner.peer_connected.connect(self._on_connected)
        inner.peer_disconnected.connect(self._on_disconnected)
        if not self._key and inner.get_connection_status() == _CONNECTED:
            self._on_connected(_SERVER)
        return OK

    def _unwrap(self) -> None:
        self.end_batch()
        if inner := self.inner:
            self.inner = None  # type: ignore[assignment]
            inner.peer_connected.disconnect(self._on_connected)
            inner.peer_disconnected.disconnect(self._on_disconnected)
            inner.close()
        for table in (self._callers, self._due, self._links, self._connections):
            table.clear()
        self._discard_unread()

    def _close(self) -> None:
        self._unwrap()
        self._status[0], self._own_id[0], self._is_refusing = _CLOSED, 0, False

    def _fail(self, reason: str) -> None:
        self.close()
        self.failure = reason
        self.failed.emit(reason)

    def _on_connected(self, peer: int) -> None:
        self._has_news = True
        self._connections[peer] = connection = connection_to(self.inner, peer)
        address, key = self.address_of(peer), self._key
        is_limited = address and not address.startswith("127.")
        held = sum(caller.address == address for caller in self._callers.values())
        has_its_share = is_limited and held >= EXCHANGES_PER_ADDRESS_MAX
        if has_its_share or self._is_refusing or (connection and connection.get_channels() < 2):
            self._drop(peer)
            return
        self._own_id[0] = self.inner.get_unique_id()  # A WebSocket's is 0 until now.
        exchange = KeyExchange(peer, key.context) if key else KeyExchange(self._own_id[0], None)
        self._callers[peer] = _Caller(exchange, address, self._now_us + EXCHANGE_US)
        if not key:
            self._due[peer] = self._callers[peer]
        elif self.banner:
            self._send(peer, self.banner)

    def _on_disconnected(self, peer: int) -> None:
        self._has_news = True
        if self._status[0] == _CONNECTED:  # A guest that is still connecting fails in `_poll`.
            was_connected = peer in self._links
            self._forget(peer)
            if was_connected:
                self.peer_disconnected.emit(peer)

    def _forget(self, peer: int) -> None:
        self.end_batch()
        self._end_exchange(peer)
        self._connections.pop(peer, None)
        if self._links.pop(peer, None):
            self._discard_unread(peer)

    def _end_exchange(self, peer: int) -> None:
        self._due.pop(peer, None)
        self._callers.pop(peer, None)

    def _drop(self, peer: int) -> None:
        """End a link at once. The API hears of it only if it knew of that peer."""
        if self._status[0] == _CONNECTING:
            self._on_exchange_failed(BROKEN)
        elif peer in self._connections:
            hang_up(self.inner, peer)
            self._on_disconnected(peer)
            if not self._key:
                self.close()

    def _on_exchange_failed(self, reason: str) -> None:
        self._fail(reason)

    def _objection_to(self, fingerprint: str) -> str:
        """Say why a guest will not go on with the holder of this key, if it will not."""
        if self.fingerprint in ("", fingerprint):
            return ""
        return (
            "The server's key is not the one that was expected, so it may be an impostor. "
            "Ask the host for a new invitation."
        )

    def _poll(self) -> None:
        """Only time spent polling counts, so that a stall here runs out nobody's limit."""
        polled_us, self._polled_us = self._polled_us, time.perf_counter_ns() // 1000
        self._now_us += min(self._polled_us - polled_us, _STEP_MAX_US)
        self.end_batch()
        if not (inner := self.inner):
            return
        # ENet stops reading at each coming or going, so a flood of callers would hold play up.
        until_s, self._has_news = time.perf_counter() + EXCHANGING_S, True
        while self._has_news and inner.get_connection_status() != _CLOSED:
            self._has_news = False
            inner.poll()
            if inner is not self.inner:  # A signal's handler has closed it.
                return
            self._has_news &= bool(self._key) and time.perf_counter() < until_s
        if inner.get_connection_status() == _CLOSED:
            self._on_inner_closed()
            return
        self._read(inner)
        if self._callers:
            self._exchange_keys()
        for peer in list(self._troubled):
            self._repair(peer)

    def _on_inner_closed(self) -> None:
        if self._status[0] == _CONNECTING:
            self._on_exchange_failed(HUNG_UP if self._links else BROKEN)
        else:
            self.close()

    def _read(self, inner: MultiplayerPeer) -> None:
        sender, take, link_of = type(inner).get_packet_peer, type(inner).get_packet, self._links.get
        inbox, is_connecting = list[Packet](), self._status[0] == _CONNECTING
        for _ in range(min(inner.get_available_packet_count(), INBOX_MAX - len(self._inbox))):
            peer, packet = sender(inner), take(inner)
            if link := link_of(peer):
                if not (opened := link.open(packet)):
                    self._troubled.add(peer)
                elif opened[3]:
                    inbox.append(opened)
            elif peer in self._callers and not self._hear_caller(peer, packet) and is_connecting:
                return
        self._deliver(inbox)
        if is_connecting and (link := link_of(_SERVER)) and (link.was_heard or inbox):
            self._end_exchange(_SERVER)
            self._status[0] = _CONNECTED
            self.peer_connected.emit(_SERVER)

    def _hear_caller(self, peer: int, packet: bytes) -> bool:
        if self._callers[peer].exchange.feed(packet):
            self._due[peer] = self._callers[peer]
        elif self._key:
            self._drop(peer)
        elif packet != self.banner:
            self.stray = packet
            self._on_exchange_failed(
                "That server runs another game, or another version of this one."
            )
        return peer in self._callers

    def _exchange_keys(self) -> None:
        until_s = time.perf_counter() + EXCHANGING_S
        while self._due and time.perf_counter() < until_s:
            peer = next(iter(self._due))
            self._step(peer, self._due.pop(peer).exchange)
        while self._callers and self._now_us > next(iter(self._callers.values())).until_us:
            self._drop(next(iter(self._callers)))

    def _step(self, peer: int, exchange: KeyExchange) -> None:
        try:
            packets = exchange.step()
        except ValueError:
            self._drop(peer)
            return
        if self._is_refusing:
            self._drop(peer)
            return
        if exchange.fingerprint:
            if objection := self._objection_to(exchange.fingerprint):
                self._on_exchange_failed(objection)
                return
            self.fingerprint, packets = exchange.fingerprint, exchange.hand_over()
        for packet in packets:
            self._send(peer, packet)
        if exchange.secret:
            is_host = self._key is not None
            self._links[peer] = link = SealedLink(peer, exchange.secret, is_host, self._now_us)
            if is_host:
                self._end_exchange(peer)
                self._send(peer, link.confirmation())
                self.peer_connected.emit(peer)

    def _repair(self, peer: int) -> None:
        link = self._links.get(peer)
        try:
            for channel, packet in link.repair(self._now_us) if link else ():
                self._send(peer, packet, channel)
        except LinkBroken:
            self._drop(peer)
        if not (link and link.is_troubled):
            self._troubled.discard(peer)

    def _put_packet_script(self, data: bytes) -> int:
        target, channel, mode = self._outward.tolist()
        if self._status[0] != _CONNECTED:
            return ERR_UNCONFIGURED
        if not 0 <= channel <= CHANNEL_MAX:
            return ERR_INVALID_PARAMETER
        unsent = self._unsent
        try:
            if link := self._links.get(peer := target):
                unsent.append((peer, channel, mode, link.seal(data, channel, mode)))
            elif target > 0:
                return ERR_INVALID_PARAMETER
            else:
                for peer, link in self._links.items():
                    if peer != -target:
                        unsent.append((peer, channel, mode, link.seal(data, channel, mode)))
        except LinkBroken:
            hang_up(self.inner, peer)
        if len(unsent) > self._unsent_max:
            self._send_unsent()
        return OK

    def _send_unsent(self) -> None:
        unsent, self._unsent = self._unsent, []
        send_together(self.inner, self._connections, unsent)

    def _send(self, peer: int, packet: bytes, channel: int = 0) -> None:
        send_together(self.inner, self._connections, [(peer, channel, RELIABLE, packet)])

    def _disconnect_peer(self, peer: int, force: bool) -> None:
        if peer in self._links:
            self.end_batch()
            self.inner.disconnect_peer(peer, force)
            if force:  # No signal follows.
                self._forget(peer)
            else:
                self._discard_unread(peer)

    def _set_refuse_new_connections(self, refuse: bool) -> None:
        """The inner peer is not told, since ENet's way of refusing crashes a release build."""
        self._is_refusing = refuse and self._key is not None

    def _is_refusing_new_connections(self) -> bool:
        return self._is_refusing

    def _is_server_relay_supported(self) -> bool:
        return bool(self.inner) and self.inner.is_server_relay_supported()
