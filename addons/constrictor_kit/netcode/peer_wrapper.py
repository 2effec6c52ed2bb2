"""What every `MultiplayerPeer` around another has in common."""

from collections import deque
from typing import Any

from godot import MultiplayerPeer, MultiplayerPeerExtension, exposed

INBOX_MAX = 65_536
"""While this many packets are unread, further ones stay in the inner peer."""


@exposed
class PeerWrapper(MultiplayerPeerExtension):
    def __init__(self) -> None:
        self.inner: MultiplayerPeer = None  # type: ignore[assignment]
        self._inbox: deque[tuple[int, int, int, bytes]] = deque()
        """Each packet's peer, channel, mode and data."""
        self._target = self._channel = 0
        self._mode: int = MultiplayerPeer.TRANSFER_MODE_RELIABLE

    @property
    def host(self) -> Any:
        """As on the ENet peer."""
        return self.inner.get("host") if self.inner else None

    def get_host(self) -> Any:
        return self.host

    def get_peer(self, peer: int) -> Any:
        """As on the ENet, WebSocket and WebRTC peers."""
        return self.inner.call("get_peer", peer)

    def _discard_unread(self, peer: int) -> None:
        kept = [packet for packet in self._inbox if packet[0] != peer]
        self._inbox.clear()
        self._inbox += kept

    def _is_inner_open(self) -> bool:
        closed = MultiplayerPeer.CONNECTION_DISCONNECTED
        return bool(self.inner) and self.inner.get_connection_status() != closed

    def _is_server(self) -> bool:
        return self.get_unique_id() == MultiplayerPeer.TARGET_PEER_SERVER

    def _get_available_packet_count(self) -> int:
        return len(self._inbox)

    def _get_packet_script(self) -> bytes:
        return self._inbox.popleft()[3] if self._inbox else b""

    def _get_packet_peer(self) -> int:
        return self._inbox[0][0] if self._inbox else 0

    def _get_packet_channel(self) -> int:
        return self._inbox[0][1] if self._inbox else 0

    def _get_packet_mode(self) -> int:
        return self._inbox[0][2] if self._inbox else MultiplayerPeer.TRANSFER_MODE_RELIABLE

    def _get_max_packet_size(self) -> int:
        return 1 << 24  # ENet's. The engine does not let a script ask the inner peer.

    def _set_target_peer(self, peer: int) -> None:
        self._target = peer

    def _set_transfer_channel(self, channel: int) -> None:
        self._channel = channel

    def _get_transfer_channel(self) -> int:
        return self._channel

    def _set_transfer_mode(self, mode: int) -> None:
        self._mode = mode

    def _get_transfer_mode(self) -> int:
        return self._mode

    def _set_refuse_new_connections(self, refuse: bool) -> None:
        if self.inner:
            self.inner.refuse_new_connections = refuse

    def _is_refusing_new_connections(self) -> bool:
        return bool(self.inner) and self.inner.refuse_new_connections
