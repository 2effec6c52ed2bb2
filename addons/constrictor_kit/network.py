"""Which computer decides, asked in ways that are safe with no peer or a closed one."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from godot import ENetMultiplayerPeer, ENetPacketPeer, MultiplayerPeer, Node

_THROTTLE_INTERVAL_MS = 5000
_CONNECTED = ENetPacketPeer.STATE_CONNECTED
_FIRST_CHANNELS = 1, 1, 0
"""By transfer mode. The engine spreads its channel 0 over two of ENet's."""
_FLAGS = (
    ENetPacketPeer.FLAG_UNSEQUENCED | ENetPacketPeer.FLAG_UNRELIABLE_FRAGMENT,
    ENetPacketPeer.FLAG_UNRELIABLE_FRAGMENT,
    ENetPacketPeer.FLAG_RELIABLE,
)
"""By transfer mode, as ENetMultiplayerPeer has them."""
_COMMAND_BYTES = 8
_DATAGRAM_BYTES_MAX = 1100
"""Of packets that share one. ENet would fill 1,392, which some tunnels drop."""

Packet = tuple[int, int, int, bytes]
"""The peer, the channel, the mode and the data."""


class Leader(NamedTuple):
    """A connection to a node's authority. A new connection never equals an old one."""

    peer: int
    own_id: int
    transport: int


def leader_of(node: Node) -> Leader | None:
    """Return None if this computer decides for the node: it is the authority, or it is alone."""
    api = node.multiplayer
    if not (api and api.has_multiplayer_peer()):
        return None
    transport = api.multiplayer_peer
    if transport.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
        return None
    authority, own_id = node.get_multiplayer_authority(), transport.get_unique_id()
    if authority == own_id or transport.get_class() == "OfflineMultiplayerPeer":
        return None
    return Leader(authority, own_id, transport.get_instance_id())


def reachable_peers(node: Node) -> list[int]:
    api = node.multiplayer
    if not (api and api.has_multiplayer_peer()):
        return []
    status = api.multiplayer_peer.get_connection_status()
    peers: list[int] = api.get_peers().tolist()
    return peers if status == MultiplayerPeer.CONNECTION_CONNECTED else []


def keep_unreliable_packets(transport: MultiplayerPeer, peer: int) -> None:
    """Left alone, ENet drops them whenever the round trip jumps. It tells the peer this too."""
    while inner := getattr(transport, "inner", None):  # A SecurePeer or a NetworkDebugger wraps it.
        transport = inner
    if isinstance(transport, ENetMultiplayerPeer):
        fully = ENetPacketPeer.PACKET_THROTTLE_SCALE
        transport.get_peer(peer).throttle_configure(_THROTTLE_INTERVAL_MS, fully, 0)


def watch_parting(transport: MultiplayerPeer, peer: int) -> Callable[[], bool]:
    """ENet prints an error for a packet to a peer that is leaving, before it has told us."""
    if not isinstance(transport, ENetMultiplayerPeer):
        return lambda: False
    connection = transport.get_peer(peer)
    return lambda: connection.get_state() != _CONNECTED


def send_together(
    transport: MultiplayerPeer, connections: Mapping[int, Any], packets: Iterable[Packet]
) -> None:
    """`put_packet` has ENet walk all its peers each time. This has it do so once, or seldom.

    `connections` holds each peer's `connection_to`.
    """
    if not isinstance(transport, ENetMultiplayerPeer):
        for peer, channel, mode, data in packets:
            transport.transfer_channel, transport.transfer_mode = channel, mode
            transport.set_target_peer(peer)
            transport.put_packet(data)
        return
    state, send, sizes = ENetPacketPeer.get_state, ENetPacketPeer.send, dict[int, int]()
    for peer, channel, mode, data in packets:
        # It complains of a leaver, and of a channel that the peer did not ask for.
        connection, lane = connections[peer], channel + 1 if channel else _FIRST_CHANNELS[mode]
        if state(connection) == _CONNECTED and (lane < 2 or lane < connection.get_channels()):
            size = len(data) + _COMMAND_BYTES
            if peer in sizes and (size := size + sizes[peer]) > _DATAGRAM_BYTES_MAX:
                transport.host.flush()
                size, sizes = size - sizes[peer], {}
            sizes[peer] = size
            send(connection, lane, data, _FLAGS[mode])
    if sizes:
        transport.host.flush()


def connection_to(transport: MultiplayerPeer, peer: int) -> ENetPacketPeer | None:
    return transport.get_peer(peer) if isinstance(transport, ENetMultiplayerPeer) else None


def remote_address(transport: MultiplayerPeer, peer: int) -> tuple[str, int]:
    """Return a peer's IP address and port, if the transport has such things."""
    if isinstance(transport, ENetMultiplayerPeer):
        if (connection := transport.get_peer(peer)).is_active():
            return connection.get_remote_address(), connection.get_remote_port()
    elif transport.has_method("get_peer_address"):
        return transport.call("get_peer_address", peer), transport.call("get_peer_port", peer)
    return "", 0


def hang_up(transport: MultiplayerPeer, peer: int) -> None:
    """Free its place within a round trip. `disconnect_peer` holds it until the peer has answered.

    `peer_disconnect_now` would have the engine read freed memory, which crashes a release build.
    """
    if not isinstance(transport, ENetMultiplayerPeer):
        transport.disconnect_peer(peer, False)
    elif (connection := transport.get_peer(peer)).is_active():
        connection.set_timeout(1, 1, 1)
        connection.peer_disconnect()


def peer_named_by(node: Node) -> int:
    """Return the id that is the node's name, as Godot's tutorials name a player. Or else 0."""
    name = node.name
    return int(name) if name.isascii() and name.isdigit() and int(name) < 2**31 else 0
