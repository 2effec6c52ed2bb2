"""The one node of each MultiplayerAPI that runs the netcode's ticks and sends its packets.

The first netcode node to need it adds it under the API's root, as an internal child. It outlives
levels, and it packs every body into one packet for each peer.
"""

from typing import Any

from addons.constrictor_kit.netcode.authority_side import AuthoritySide
from addons.constrictor_kit.netcode.client_side import ClientSide
from addons.constrictor_kit.netcode.fader import Fader
from addons.constrictor_kit.netcode.registry import Registry
from addons.constrictor_kit.netcode.simulation import Simulation
from addons.constrictor_kit.netcode.synced import SyncedNode
from addons.constrictor_kit.netcode.ticks import frame_time_us, tick_length_us
from addons.constrictor_kit.network import Leader, leader_of
from constrictor_kit.timed import SECOND_US
from godot import Node, exposed, rpc, signal

_NAME = "ConstrictorReplication"
_AFTER_THE_CLOCK = -90


@exposed
class Replication(Node):
    corrected = signal(body=Node, property=str, error=float)
    snapshot_due = signal()
    """On the authority, in a physics frame: the last moment to choose who is sent what."""

    def __init__(self) -> None:
        self.registry = Registry()
        self.time = self.registry.time
        self.hitboxes: list[Any] = []
        self.displaced: set[Fader] = set()
        self.corrections = 0
        self._members: set[Node] = set()
        self._leader: Leader | None = None
        self._drawn_us = frame_time_us()
        self.side = self._new_side()

    def round_trip(self, peer: int) -> float:
        """Return the best of the last few seconds, or 0 if it is not known."""
        return self.side.round_trip_us(peer) / SECOND_US

    def join(self, member: Node) -> None:
        """A client asks for snapshots only while it has a member."""
        self._members.add(member)

    def leave(self, member: Node) -> None:
        self._members.discard(member)

    def add(self, synced: SyncedNode, simulation: Simulation | None) -> None:
        self._notice_changes()
        registry, key = self.registry, synced.trail.key
        if twin := registry.synced.get(key):
            synced.complain(f"its path has the checksum of {twin.node.get_path()}. Rename either")
            return
        registry.synced[key] = synced
        if simulation:
            registry.simulations[key] = simulation
        self.side.add(synced)

    def remove(self, synced: SyncedNode) -> None:
        if self.registry.synced.get(synced.trail.key) is synced:
            del self.registry.synced[synced.trail.key]
            self.registry.simulations.pop(synced.trail.key, None)
            self.side.remove(synced)

    def _ready(self) -> None:
        self._api = self.multiplayer
        self.process_mode = Node.PROCESS_MODE_ALWAYS
        self.process_priority = self.process_physics_priority = _AFTER_THE_CLOCK

    def _physics_process(self, delta: float) -> None:
        self._notice_changes()
        self.time.advance()
        while self.displaced:
            self.displaced.pop().rest()
        self.side.tick(delta)
        if self._members and isinstance(self.side, ClientSide):
            self.side.send()

    def _process(self, delta: float) -> None:
        before_us, self._drawn_us = self._drawn_us, frame_time_us()
        self.side.draw(self._drawn_us, max(self._drawn_us - before_us, 0) / SECOND_US)

    def _notice_changes(self) -> None:
        self._api, leader = self.multiplayer, leader_of(self)
        if leader != self._leader or self.time.tick_us != tick_length_us():
            self._leader, self.time.is_authority = leader, leader is None
            self.time.read_settings()
            self.side = self._new_side()
            for synced in self.registry.synced.values():
                self.side.add(synced)

    def _new_side(self) -> AuthoritySide | ClientSide:
        if self._leader:
            return ClientSide(self, self.registry, self._leader)
        return AuthoritySide(self, self.registry, self._before_snapshot)

    def _before_snapshot(self) -> None:
        for hitbox in self.hitboxes:
            hitbox.remember()
        self.snapshot_due.emit()

    @rpc("any_peer", "unreliable")
    def _inputs(self, data: object = None) -> None:
        """Empty bytes arrive as no argument at all."""
        if isinstance(self.side, AuthoritySide):
            self.side.hear(self._api.get_remote_sender_id(), data)

    @rpc("authority", "unreliable")
    def _snapshot(self, data: bytes) -> None:
        if isinstance(self.side, ClientSide):
            self.side.hear(data)


def root_of(node: Node) -> Node:
    """Return the top of the branch that shares the node's MultiplayerAPI."""
    api = node.multiplayer
    while (parent := node.get_parent()) and parent.multiplayer == api:
        node = parent
    return node


def own_peer(node: Node) -> int:
    """Return this computer's id. Alone, it has the authority's."""
    root = root_of(node)
    leader = leader_of(root)
    return leader.own_id if leader else root.get_multiplayer_authority()


def replication_of(node: Node) -> Replication:
    """It may add a child to the root, so do not call it while that is adding children."""
    root = root_of(node)
    if not isinstance(found := root.get_node_or_null(_NAME), Replication):
        found = Replication()
        found.name = _NAME
        found.set_multiplayer_authority(root.get_multiplayer_authority())
        root.add_child(found, False, Node.INTERNAL_MODE_BACK)
    return found
