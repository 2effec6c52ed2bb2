"""What every `MultiplayerPeer` around another has in common.

The API asks a peer about seven things for each packet. Cells answer all but one without Python.
"""

import struct
from collections import deque
from collections.abc import Iterable
from typing import Any

from addons.constrictor_kit.network import Packet
from godot import MultiplayerPeer, MultiplayerPeerExtension, exposed
from godot.cells import int_cells

INBOX_MAX = 65_536
"""While this many packets are unread, further ones stay in the inner peer."""

_set_four = struct.Struct("4q").pack_into
_NOTHING = 0, 0, MultiplayerPeer.TRANSFER_MODE_RELIABLE, b""


@exposed
class PeerWrapper(MultiplayerPeerExtension):
    def __init__(self) -> None:
        self.inner: MultiplayerPeer = None  # type: ignore[assignment]
        self._inbox: deque[Packet] = deque()
        self._next = int_cells(
            self,
            "_get_packet_peer",
            "_get_packet_channel",
            "_get_packet_mode",
            "_get_available_packet_count",
        )
        self._outward = int_cells(
            self,
            "_set_target_peer",
            ("_get_transfer_channel", "_set_transfer_channel"),
            ("_get_transfer_mode", "_set_transfer_mode"),
        )
        self._outward[2] = MultiplayerPeer.TRANSFER_MODE_RELIABLE

    @property
    def host(self) -> Any:
        """As on the ENet peer."""
        return self.inner.get("host") if self.inner else None

    def get_host(self) -> Any:
        return self.host

    def get_peer(self, peer: int) -> Any:
        """As on the ENet, WebSocket and WebRTC peers."""
        return self.inner.call("get_peer", peer) if self.inner else None

    def _deliver(self, packets: Iterable[Packet]) -> None:
        self._inbox.appendleft(_NOTHING)
        self._inbox += packets
        PeerWrapper._get_packet_script(self)  # Taking that one shows the next.

    def _discard_unread(self, peer: int | None = None) -> None:
        """With no peer, everyone's."""
        kept = [packet for packet in self._inbox if peer not in (None, packet[0])]
        self._inbox.clear()
        self._deliver(kept)

    def _get_packet_script(self) -> bytes:
        inbox = self._inbox
        data = inbox.popleft()[3] if inbox else b""
        peer, channel, mode, _ = inbox[0] if inbox else _NOTHING
        _set_four(self._next, 0, peer, channel, mode, len(inbox))
        return data

    def _is_server(self) -> bool:
        return self.get_unique_id() == MultiplayerPeer.TARGET_PEER_SERVER

    def _get_max_packet_size(self) -> int:
        return 1 << 24  # ENet's. The engine does not let a script ask the inner peer.
