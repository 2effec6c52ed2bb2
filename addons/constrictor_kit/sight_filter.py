"""Fog of war: a peer is not sent what it cannot see, so a wallhack has nothing to draw."""

from typing import Any

import godot
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.replicated import Replicated
from addons.constrictor_kit.netcode.replication import Replication, own_peer, root_of
from addons.constrictor_kit.netcode.sight_survey import survey_of
from addons.constrictor_kit.network import leader_of, peer_named_by, reachable_peers
from addons.constrictor_kit.predicted_body import PredictedBody
from constrictor_kit.input_format import INT_MAX
from godot import (
    Callable,
    CollisionObject3D,
    CollisionShape3D,
    Engine,
    MultiplayerSynchronizer,
    Node,
    Node3D,
    export,
    export_group,
    exposed,
)

_SLACK_M = 0.2


@exposed(global_name=True, icon="icons/sight_filter.svg", tool=True)
class SightFilter(NetcodeMember, Node):
    """Withholds its parent from peers who cannot see it, and could not by peeking.

    It governs every PredictedBody, NetworkReplica and MultiplayerSynchronizer under its parent. A
    peer looks from each body that it owns, and with none it sees nothing that is filtered.
    """

    enabled = export(bool, default=True)
    """Turn it off to send the parent to everyone."""
    range_m = export(float, default=200.0, range=(0, 1000, 1, "or_greater", "suffix:m"))
    """From further away, the parent is withheld even in the open."""
    collision_mask = export(int, default=1, hint=godot.PROPERTY_HINT_LAYERS_3D_PHYSICS)
    """What blocks sight. Leave out glass and fences. Characters and filtered bodies never do."""
    always_shown_to = export(list[int])
    """The ids of peers who get the parent wherever it is, such as teammates and spectators."""

    export_group("Being Seen")
    top_m = export(float, default=1.0, range=(-5, 5, 0.05, "or_greater", "suffix:m"))
    """The height of the parent's highest point above its origin."""
    bottom_m = export(float, default=-1.0, range=(-5, 5, 0.05, "or_less", "suffix:m"))
    """The height of its lowest point: 0 if its origin is at its feet."""
    radius_m = export(float, default=0.5, range=(0, 5, 0.05, "or_greater", "suffix:m"))
    """How far it reaches to either side. More than its collider's can poke through a thin wall."""

    export_group("Seeing")
    input_peer = export(int, default=0, range=(0, INT_MAX))
    """The peer who looks from the parent, if it has no PredictedBody to say. 0 takes the parent's
    name if that is a number."""
    eye_height_m = export(float, default=0.7, range=(-5, 5, 0.05, "or_greater", "suffix:m"))
    """Above the parent's origin. A body with no filter looks as the one with the highest does."""
    speed_m_per_s = export(float, default=6.0, range=(0, 30, 0.1, "or_greater", "suffix:m/s"))
    """How fast the parent can peek. With less, enemies appear late. With more, more are sent."""
    jump_m = export(float, default=1.1, range=(0, 5, 0.05, "or_greater", "suffix:m"))
    """How high the parent can jump to look over a wall."""

    def __init__(self) -> None:
        self.body: Any = None
        """The parent, while this is in the tree and that is a Node3D."""
        self._audience: frozenset[int] | None = frozenset()
        self._governed: set[Node] = set()
        self._senders: list[Replicated | MultiplayerSynchronizer] = []
        self._movers: list[Replicated] = []
        self._forgettings = 0

    def is_seen_by(self, peer: int) -> bool:
        """On the authority, whether that peer has the parent: ask before an RPC gives its place
        away. The authority itself has everything. A client cannot tell, and is told true."""
        if self._audience is None or peer in self._audience or not self.body:
            return True
        return leader_of(root_of(self)) is not None or peer == own_peer(self)

    def forget(self) -> None:
        """Withhold the parent until it is seen anew. Call it as you teleport a parent whose place a
        MultiplayerSynchronizer sends. The kit's own `teleport` needs no help."""
        self._forgettings += 1
        self.address(self.exempt_peers() if self.enabled else None)

    def get_input_peer(self) -> int:
        """Return the peer who owns the parent and looks from it, or 0."""
        if bodies := [each for each in self._movers if isinstance(each, PredictedBody)]:
            return bodies[0].get_input_peer()
        return self.input_peer or peer_named_by(self.get_parent())

    @property
    def life(self) -> int:
        return self._forgettings + sum([each.life for each in self._movers])

    def exempt_peers(self) -> frozenset[int]:
        return frozenset((self.get_input_peer(), *self.always_shown_to)) - {0}  # 0 is everyone.

    def address(self, audience: frozenset[int] | None) -> None:
        before, self._audience = self._audience, audience
        if audience != before:
            for sender in self._senders:
                if isinstance(sender, Replicated):
                    sender.show_to(audience)
                    continue
                for peer in reachable_peers(self):
                    if before is None or audience is None or (peer in before) != (peer in audience):
                        sender.update_visibility(peer)

    def attach(self, replication: Replication) -> None:
        if self.body:
            survey = survey_of(replication)
            survey.filters[self.body] = self
            for node in self._governed:
                if isinstance(node, CollisionObject3D):
                    survey.see_through(node)

    def detach(self, replication: Replication) -> None:
        if self.body:
            survey_of(replication).filters.pop(self.body, None)

    def _enter_tree(self) -> None:
        """It cannot wait for `attach`: a MultiplayerSpawner sends the parent once that is ready."""
        super()._enter_tree()
        if not Engine.is_editor_hint() and isinstance(parent := self.get_parent(), Node3D):
            self.body = parent
            self._movers = [each for each in parent.get_children() if isinstance(each, Replicated)]
            self.forget()
            self._govern(parent)

    def _exit_tree(self) -> None:
        super()._exit_tree()
        for node in list(self._governed):
            self._release(node)
        self.body = None

    def _govern(self, node: Node) -> None:
        """Take charge of a branch and of whatever is added to it, unless it has its own filter."""
        if node in self._governed or not node.is_inside_tree():
            return
        if node != self.body and _filters_of(node):
            return
        self._governed.add(node)
        node.child_entered_tree.connect(self._govern)
        node.child_exiting_tree.connect(self._release)
        if isinstance(node, Replicated):
            self._senders.append(node)
            node.show_to(self._audience)
            if node.get_parent() == self.body and node not in self._movers:
                self._movers.append(node)
        elif isinstance(node, MultiplayerSynchronizer):
            self._senders.append(node)
            # A filter makes it poll each frame, which only the maker's own filters need.
            polls = node.is_processing_internal(), node.is_physics_processing_internal()
            node.add_visibility_filter(self.is_seen_by)
            node.set_process_internal(polls[0])
            node.set_physics_process_internal(polls[1])
            if reachable_peers(self):
                node.update_visibility()
        elif isinstance(node, CollisionObject3D) and self.replication:
            survey_of(self.replication).see_through(node)
        for child in node.get_children():
            self._govern(child)

    def _release(self, node: Node) -> None:
        if node not in self._governed:
            return
        self._governed.remove(node)
        node.child_entered_tree.disconnect(self._govern)
        node.child_exiting_tree.disconnect(self._release)
        self._senders = [each for each in self._senders if each != node]
        self._movers = [each for each in self._movers if each != node]
        if isinstance(node, Replicated):
            node.show_to(None)
        elif isinstance(node, MultiplayerSynchronizer):
            node.remove_visibility_filter(self.is_seen_by)
            if reachable_peers(self):  # Deferred, or a parent that is being freed would be sent.
                Callable(node, "update_visibility").call_deferred()

    def _get_configuration_warnings(self) -> list[str]:
        parent = self.get_parent()
        if not isinstance(parent, Node3D):
            return ["Make it a child of the Node3D that it is to withhold."]
        below = parent.find_children("*", "", True, False)
        tops_m = [
            (node.transform * node.shape.get_debug_mesh().get_aabb()).end.y
            for node in parent.get_children()
            if isinstance(node, CollisionShape3D) and node.shape
        ]
        top_m = max(tops_m, default=self.top_m)
        is_predicted = any(isinstance(node, PredictedBody) for node in parent.get_children())
        mistakes = {
            "Nothing sends its parent. Add a PredictedBody, a NetworkReplica or a "
            "MultiplayerSynchronizer.": not any(
                isinstance(node, Replicated | MultiplayerSynchronizer) for node in below
            ),
            f"{parent.name} has two SightFilter nodes. Delete one.": len(_filters_of(parent)) > 1,
            "Collision Mask is empty, so no wall hides anything.": not self.collision_mask,
            "Range is 0, so nobody else sees its parent.": self.range_m <= 0,
            "Top must be above Bottom.": self.top_m <= self.bottom_m,
            f"Its parent's collider reaches up to {top_m:.2f} m, so it would appear late over a "
            "wall. Raise Top, and check Bottom and Eye Height.": top_m > self.top_m + _SLACK_M,
            "Eye Height is not between Bottom and Top.": is_predicted
            and not self.bottom_m <= self.eye_height_m <= self.top_m,
            "Input Peer is ignored: the PredictedBody's counts.": is_predicted and self.input_peer,
            "A peer's id is 1 or more. Take the others out of Always Shown To.": any(
                peer < 1 for peer in self.always_shown_to
            ),
        }
        return [warning for warning, is_made in mistakes.items() if is_made]


def _filters_of(node: Node) -> list[SightFilter]:
    return [child for child in node.get_children() if isinstance(child, SightFilter)]
