"""A `MultiplayerPeer` around another, which delays and drops its packets in both directions.

Connecting is not delayed. A disconnection waits for the reliable packets that went before it.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator, default_rng

from addons.constrictor_kit.netcode.peer_wrapper import INBOX_MAX, PeerWrapper
from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network import watch_parting
from constrictor_kit.bad_link import HELD_MAX, PERFECT, BadLink, Conditions
from constrictor_kit.timed import SECOND_US
from godot import (
    ERR_UNCONFIGURED,
    OK,
    Engine,
    MultiplayerPeer,
    SceneTree,
    exposed,
)

HELD_BYTES_MAX = 8 << 20
"""Of reliable packets, for each peer and direction. Past this, or `HELD_MAX` of them, all go on
early. An unreliable packet is lost if it finds `HELD_MAX` packets held."""
LINGER_US = 100_000
"""From a delayed reliable packet to a disconnection. ENet drops it if one poll finds both."""

_RELIABLE = MultiplayerPeer.TRANSFER_MODE_RELIABLE
_ORDERED = MultiplayerPeer.TRANSFER_MODE_UNRELIABLE_ORDERED
_DISCONNECTED = MultiplayerPeer.CONNECTION_DISCONNECTED


class _Packet(NamedTuple):
    peer: int
    channel: int
    mode: int
    data: bytes


class _Lane:
    """A `BadLink` that honours the transfer modes, and has a limit for reliable packets too."""

    def __init__(self, random: Generator) -> None:
        self.reliable_held = 0
        self._random = random
        self._link: BadLink[tuple[int, _Packet]] = BadLink(PERFECT, random)
        self._sequence = self._reliable_bytes = 0
        self._newest_by_channel: dict[int, int] = {}

    def send(self, packet: _Packet, conditions: Conditions, now_us: int) -> None:
        self._sequence += 1
        if packet.mode == _RELIABLE:
            self.reliable_held += 1
            self._reliable_bytes += len(packet.data)
        self._link.conditions = conditions
        self._link.send((self._sequence, packet), now_us, reliable=packet.mode == _RELIABLE)

    def receive(self, conditions: Conditions, now_us: int) -> list[_Packet]:
        """Return what is due. With perfect conditions, that is everything."""
        is_full = self.reliable_held > HELD_MAX or self._reliable_bytes > HELD_BYTES_MAX
        due = self._link.receive(now_us)
        if (is_full or conditions == PERFECT) and self._link.next_due_us is not None:
            due += self._link.receive(sys.maxsize)
            self._link = BadLink(conditions, self._random)  # The old one remembers its last time.
        arrived = []
        for sequence, packet in due:
            if packet.mode == _RELIABLE:
                self.reliable_held -= 1
                self._reliable_bytes -= len(packet.data)
            elif packet.mode == _ORDERED:
                if sequence < self._newest_by_channel.get(packet.channel, 0):
                    continue
                self._newest_by_channel[packet.channel] = sequence
            arrived.append(packet)
        return arrived


@dataclass
class _Remote:
    up: _Lane
    down: _Lane
    has_left: bool = False
    """The inner peer has said so, and the API has yet to hear."""
    is_dropped: bool = False
    """By `disconnect_peer`: nothing new passes either way."""
    waiting_force: bool | None = None
    """The `force` of a `disconnect_peer` that has not reached the inner peer yet."""
    linger_until_us: int = 0

    def is_settled(self, now_us: int) -> bool:
        """Whether a disconnection can follow now without costing the peer a reliable packet."""
        return self.has_left or not (self.up.reliable_held or now_us < self.linger_until_us)


def _after_lingering(action: Callable[[], object]) -> None:
    """The tree keeps the time, since nobody polls a peer that is closed or replaced."""
    tree = Engine.get_main_loop()
    if isinstance(tree, SceneTree):
        tree.create_timer(LINGER_US / SECOND_US, ignore_time_scale=True).timeout.connect(action)
    else:
        action()


@exposed
class LaggedPeer(PeerWrapper):
    """Make one with `around`, and give it to a `MultiplayerAPI` before any peer has connected."""

    def __init__(self) -> None:
        super().__init__()
        self.conditions = PERFECT
        self.bytes_up = self.bytes_down = 0
        """Totals of what the API has sent and been given, without the transport's headers."""
        self._random = default_rng()
        self._remotes: dict[int, _Remote] = {}
        self._own_id = 0
        self._can_relay = self._is_closing = False

    @staticmethod
    def around(inner: MultiplayerPeer) -> "LaggedPeer":
        peer = LaggedPeer()
        peer.inner = inner
        inner.peer_connected.connect(peer._on_connected)
        inner.peer_disconnected.connect(peer._on_disconnected)
        return peer

    def __del__(self) -> None:
        """Replacing an API's peer is a way to leave, so the last messages go out here too."""
        inner = self.inner if self._remotes else None  # At exit it is already freed, and so false.
        if inner and self._send_everything():
            _after_lingering(lambda: inner)  # Kept alive and not closed: it may have another owner.

    def _on_connected(self, peer: int) -> None:
        if peer in self._remotes:  # The id is in use again, before its last owner was seen off.
            self._forget(peer)
            self.peer_disconnected.emit(peer)
        # A client's inner peer forgets these as the server leaves, with packets still held.
        self._own_id = self.inner.get_unique_id()
        self._can_relay = self.inner.is_server_relay_supported()
        self._remotes[peer] = _Remote(_Lane(self._random), _Lane(self._random))
        self.peer_connected.emit(peer)

    def _on_disconnected(self, peer: int) -> None:
        if remote := self._remotes.get(peer):
            remote.has_left = True

    def _forget(self, peer: int) -> None:
        del self._remotes[peer]
        self._discard_unread(peer)

    def _is_inner_open(self) -> bool:
        return self.inner.get_connection_status() != _DISCONNECTED

    def _poll(self) -> None:
        now_us = frame_time_us()
        for peer, remote in list(self._remotes.items()):
            self._send_due(remote, self.conditions, now_us)
            self._disconnect_if_settled(peer, remote, now_us)
        if self._is_inner_open():
            self.inner.poll()
        self._read_inner(now_us)
        for peer, remote in list(self._remotes.items()):
            if self._remotes.get(peer) is not remote:  # A signal's handler closed the connection.
                continue
            if not remote.is_dropped:
                self._deliver(remote.down.receive(self.conditions, now_us))
            if remote.has_left and not self._has_more_from(peer, remote):
                del self._remotes[peer]
                self.peer_disconnected.emit(peer)

    def _has_more_from(self, peer: int, remote: _Remote) -> bool:
        is_held = remote.down.reliable_held > 0 and not remote.is_dropped
        return is_held or any(sender == peer for sender, *_ in self._inbox)

    def _read_inner(self, now_us: int) -> None:
        inner = self.inner
        waiting = inner.get_available_packet_count() if self._is_inner_open() else 0
        for _ in range(min(waiting, INBOX_MAX - len(self._inbox))):
            sender, channel = inner.get_packet_peer(), inner.get_packet_channel()
            packet = _Packet(sender, channel, inner.get_packet_mode(), inner.get_packet())
            remote = self._remotes.get(sender)
            if remote and not remote.is_dropped and packet.data:
                remote.down.send(packet, self.conditions, now_us)

    def _put_packet_script(self, data: bytes) -> int:
        if self._get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
            return ERR_UNCONFIGURED
        (target, channel, mode), now_us, result = self._outward, frame_time_us(), OK
        for peer in [target] if target > 0 else [one for one in self._remotes if one != -target]:
            remote = self._remotes.get(peer)
            if remote and not (remote.has_left or remote.is_dropped):
                self.bytes_up += len(data)
                packet = _Packet(peer, channel, mode, data)
                remote.up.send(packet, self.conditions, now_us)
                result = self._send_due(remote, self.conditions, now_us) or result
        return result

    def _send_due(self, remote: _Remote, conditions: Conditions, now_us: int) -> int:
        inner, result = self.inner, OK
        for peer, channel, mode, data in remote.up.receive(conditions, now_us):
            if not remote.has_left and self._is_inner_open() and not watch_parting(inner, peer)():
                if mode == _RELIABLE and self.conditions != PERFECT:
                    remote.linger_until_us = now_us + LINGER_US
                inner.set_target_peer(peer)
                inner.transfer_channel, inner.transfer_mode = channel, mode
                result = inner.put_packet(data) or result
        return result

    def _send_everything(self) -> bool:
        """Return whether the inner peer has to linger for it to arrive."""
        now_us, remotes = frame_time_us(), list(self._remotes.values())
        must_linger = not all(remote.is_settled(now_us) for remote in remotes)
        for remote in remotes:
            self._send_due(remote, PERFECT, now_us)
        return must_linger and self._is_inner_open()

    def _disconnect_peer(self, peer: int, force: bool) -> None:
        if (remote := self._remotes.get(peer)) and (force or not remote.is_dropped):
            remote.is_dropped, remote.waiting_force = True, force
            self._discard_unread(peer)
            self._disconnect_if_settled(peer, remote, frame_time_us())

    def _disconnect_if_settled(self, peer: int, remote: _Remote, now_us: int) -> None:
        if remote.waiting_force is not None and remote.is_settled(now_us):
            force, remote.waiting_force = remote.waiting_force, None
            if force:  # No signal follows.
                del self._remotes[peer]
            if not remote.has_left and self._is_inner_open():
                self.inner.disconnect_peer(peer, force)

    def _close(self) -> None:
        if self._is_closing:
            return
        self._is_closing = self._send_everything()
        self._remotes.clear()
        self._discard_unread()
        if self._is_closing:
            _after_lingering(lambda: self._finish_closing())  # The lambda keeps this peer alive.
        else:
            self.inner.close()

    def _finish_closing(self) -> None:
        self.inner.close()
        self._is_closing = False

    def _get_connection_status(self) -> int:
        if self._is_closing:
            return _DISCONNECTED
        status = self.inner.get_connection_status()
        if status == _DISCONNECTED and self._remotes:
            if all(remote.has_left for remote in self._remotes.values()):
                return MultiplayerPeer.CONNECTION_CONNECTED  # Their last packets are still to come.
            self._remotes.clear()  # Its owner closed the inner peer directly.
            self._discard_unread()
        return status

    def _get_unique_id(self) -> int:
        return self.inner.get_unique_id() if self._is_inner_open() else self._own_id

    def _is_server_relay_supported(self) -> bool:
        return self.inner.is_server_relay_supported() if self._is_inner_open() else self._can_relay

    def _get_packet_script(self) -> bytes:
        data = super()._get_packet_script()
        self.bytes_down += len(data)
        return data

    def _set_refuse_new_connections(self, refuse: bool) -> None:
        self.inner.refuse_new_connections = refuse

    def _is_refusing_new_connections(self) -> bool:
        return self.inner.refuse_new_connections
