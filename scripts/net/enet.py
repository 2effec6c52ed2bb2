"""The ENet settings that both ends use."""

from constrictor.server.door import HANDSHAKE_US
from godot import ENetPacketPeer


def tune(peer: ENetPacketPeer) -> None:
    # Left alone, ENet discards unreliable packets by itself whenever the round trip jumps.
    peer.throttle_configure(5000, ENetPacketPeer.PACKET_THROTTLE_SCALE, 0)
    # Its own time-out can be as short as five seconds. Ours, which give a reason, come first,
    # and the longest allows for a game that stalls as it loads the map.
    timeout_ms = HANDSHAKE_US // 1000
    peer.set_timeout(32, timeout_ms, timeout_ms)
