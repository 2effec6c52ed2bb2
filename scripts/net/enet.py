"""The ENet settings that both ends use."""

from constrictor.server.reception import SILENCE_US
from godot import ENetPacketPeer


def tune(peer: ENetPacketPeer) -> None:
    # Left alone, ENet discards unreliable packets by itself whenever the round trip jumps.
    peer.throttle_configure(5000, ENetPacketPeer.PACKET_THROTTLE_SCALE, 0)
    # Its own time-out can be as short as five seconds. Ours, which gives a reason, comes first.
    timeout_ms = 2 * SILENCE_US // 1000
    peer.set_timeout(32, timeout_ms, timeout_ms)
