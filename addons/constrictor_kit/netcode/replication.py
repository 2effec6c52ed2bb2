"""The one node of each MultiplayerAPI that runs the netcode's ticks and sends its packets.

The first netcode node to need it adds it under the API's root, as an internal child. It outlives
levels, and it packs every body into one packet for each peer.
"""

from typing import TYPE_CHECKING

from addons.constrictor_kit.netcode.authority_side import AuthoritySide
from addons.constrictor_kit.netcode.client_side import ClientSide
from addons.constrictor_kit.netcode.properties import complain
from addons.constrictor_kit.netcode.ticks import frame_time_us, tick_length_us
from addons.constrictor_kit.network import Leader, leader_of
from constrictor_kit.interpolation_clock import INTERPOLATION_MAX_US
from constrictor_kit.timed import SECOND_US
from godot import Engine, Node, ProjectSettings, exposed, rpc, signal

if TYPE_CHECKING:
    from addons.constrictor_kit.netcode.replicated import Replicated
    from addons.constrictor_kit.netcode.smoothing import Smoothing
    from addons.constrictor_kit.predicted_body import PredictedBody
    from addons.constrictor_kit.rewind_hitbox import RewindHitbox

_NAME = "ConstrictorReplication"
_AFTER_THE_CLOCK = -90


@exposed
class Replication(Node):
    corrected = signal(body=Node, property=str, error=float)
    snapshot_due = signal()
    """On the authority, in a physics frame: the last moment to choose who is sent what."""

    def __init__(self) -> None:
        self.entities: dict[int, Replicated] = {}
        """By key."""
        self.platforms: dict[int, Replicated] = {}
        """Those that can be stood on, by their parents' ids."""
        self.hitboxes: list[RewindHitbox] = []
        self.displaced: set[Smoothing] = set()
        self.members: set[Node] = set()
        self.corrections = 0
        self._leader: Leader | None = None
        self._drawn_us = frame_time_us()
        self._read_settings()
        self.side: AuthoritySide | ClientSide = AuthoritySide(self)

    def is_authority(self) -> bool:
        return self._leader is None

    def simulates(self, body: "PredictedBody") -> bool:
        return not isinstance(self.side, ClientSide) or body.key in self.side.owned

    def round_trip(self, peer: int) -> float:
        """Return the best of the last few seconds, or 0 if it is not known."""
        return self.side.round_trip_us(peer) / SECOND_US

    def view_age_us(self) -> int:
        """Return how long ago, on the authority, the moment that is being drawn was."""
        return self.side.view_age_us()

    def join(self, member: Node) -> None:
        """A client asks for snapshots only while it has a member."""
        self.members.add(member)

    def leave(self, member: Node) -> None:
        self.members.discard(member)

    def add(self, entity: "Replicated") -> None:
        self._notice_changes()
        if twin := self.entities.get(entity.key):
            complain(entity, f"its path has the checksum of {twin.get_path()}. Rename either")
        else:
            self.entities[entity.key] = entity
            self.side.add(entity)

    def remove(self, entity: "Replicated") -> None:
        if self.entities.get(entity.key) is entity:
            self.side.remove(self.entities.pop(entity.key))

    def readdress(self, entity: "Replicated") -> None:
        if isinstance(self.side, AuthoritySide):
            self.side.readdressed.add(entity)

    def report(self, body: "PredictedBody", errors: dict[str, float]) -> None:
        self.corrections += bool(errors)
        for name, error in errors.items():
            body.corrected.emit(name, error)
            self.corrected.emit(body.get_parent(), name, error)

    def _ready(self) -> None:
        self.process_mode = Node.PROCESS_MODE_ALWAYS
        self.process_priority = self.process_physics_priority = _AFTER_THE_CLOCK

    def _physics_process(self, delta: float) -> None:
        self._notice_changes()
        self.tick = Engine.get_physics_frames()
        self.now_us = self.tick * self.tick_us
        while self.displaced:
            self.displaced.pop().rest()
        self.side.tick(delta)

    def _process(self, delta: float) -> None:
        before_us, self._drawn_us = self._drawn_us, frame_time_us()
        self.side.draw(self._drawn_us, max(self._drawn_us - before_us, 0) / SECOND_US)

    def _notice_changes(self) -> None:
        leader = leader_of(self)
        if leader != self._leader or self.tick_us != tick_length_us():
            self._leader = leader
            self._read_settings()
            self.side = ClientSide(self, leader.peer) if leader else AuthoritySide(self)
            for entity in self.entities.values():
                self.side.add(entity)

    def _read_settings(self) -> None:
        def setting(name: str, default: int, low: int, high: int) -> float:
            value: float = ProjectSettings.get_setting(f"constrictor_kit/{name}", default)
            return min(max(value, low), high)

        ticks_per_s = Engine.physics_ticks_per_second
        self.tick, self.tick_us = Engine.get_physics_frames(), tick_length_us()
        self.now_us = self.tick * self.tick_us
        self.ticks_per_packet = max(round(ticks_per_s / setting("snapshots_per_s", 30, 10, 60)), 1)
        self.bytes_per_s = setting("bytes_per_s", 30_000, 1000, 60_000)
        packet_us = self.ticks_per_packet * self.tick_us
        self.delay_spread_us = max(INTERPOLATION_MAX_US, 4 * packet_us)

    def allow_catching_up(self) -> None:
        """By default the engine drops the ticks of a frame longer than 133 ms. Online, those
        would be lost inputs, so let it make up for half a second."""
        most = max(Engine.max_physics_steps_per_frame, Engine.physics_ticks_per_second // 2)
        Engine.max_physics_steps_per_frame = most

    @rpc("any_peer", "unreliable")
    def _inputs(self, data: object) -> None:
        if isinstance(self.side, AuthoritySide):
            self.side.hear(self.multiplayer.get_remote_sender_id(), data)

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
