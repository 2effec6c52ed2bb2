"""Replication for what no player steers."""

from collections.abc import Iterator

from addons.constrictor_kit.netcode.replicated import Replicated
from addons.constrictor_kit.netcode.replication import Replication
from addons.constrictor_kit.predicted_body import PredictedBody
from godot import (
    RigidBody2D,
    RigidBody3D,
    StaticBody2D,
    StaticBody3D,
    export,
    exposed,
)

_CAN_BE_RIDDEN = StaticBody3D, StaticBody2D, RigidBody3D, RigidBody2D


@exposed(global_name=True, icon="icons/network_replica.svg", tool=True)
class NetworkReplica(Replicated):
    """Sends its parent from the authority to every peer, only when it changes, and interpolates it.

    Use it for a projectile, a door, a moving platform or a score. Move the parent on the authority
    alone. It must have the same path on every computer, as a MultiplayerSpawner gives it.
    """

    sends_transform = export(bool, default=True)
    """Send the parent's position, rotation and scale. Beside a PredictedBody it never does."""

    def has_transform(self) -> bool:
        is_predicted = any(isinstance(node, PredictedBody) for node in self._siblings())
        return self.sends_transform and not is_predicted and super().has_transform()

    def attach(self, replication: Replication) -> None:
        super().attach(replication)
        if isinstance(moved := self.synced.trail.moved, _CAN_BE_RIDDEN):
            replication.registry.platforms[moved.get_instance_id()] = self.synced.trail
        replication.add(self.synced, None)

    def detach(self, replication: Replication) -> None:
        if (moved := self.synced.trail.moved) is not None:
            replication.registry.platforms.pop(moved.get_instance_id(), None)
        super().detach(replication)

    def _siblings(self) -> Iterator[object]:
        parent = self.get_parent()
        return (node for node in (parent.get_children() if parent else ()) if node != self)

    def _get_configuration_warnings(self) -> list[str]:
        found = super()._get_configuration_warnings()
        if not (self.state or self.has_transform()):
            found.append("It has nothing to send. Name some of its parent's properties in State.")
        twins = (node for node in self._siblings() if isinstance(node, NetworkReplica))
        if self.has_transform() and any(twin.has_transform() for twin in twins):
            found.append(
                "Another NetworkReplica sends this transform. Turn one's Sends Transform off."
            )
        return found
