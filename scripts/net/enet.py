"""The ENet settings that both ends use."""

from constrictor.server.validator import HANDSHAKE_US
from godot import ENetPacketPeer

RELIABLE_TIMEOUT_MS = 12_000


def tune(peer: ENetPacketPeer) -> None:
    # Left alone, ENet discards unreliable packets by itself whenever the round trip jumps.
    peer.throttle_configure(5000, ENetPacketPeer.PACKET_THROTTLE_SCALE, 0)
    # Its own time-out can be as short as five seconds. Ours, which give a reason, come first,
    # and the longest allows for a game that stalls as it loads the map.
    timeout_ms = HANDSHAKE_US // 1000
    peer.set_timeout(32, timeout_ms, timeout_ms)


def expect_answers(peer: ENetPacketPeer) -> None:
    """Once a client is in, a message that cannot get through ends its link, and it reconnects."""
    peer.set_timeout(32, RELIABLE_TIMEOUT_MS, RELIABLE_TIMEOUT_MS)
