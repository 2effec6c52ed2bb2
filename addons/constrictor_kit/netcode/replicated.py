"""What PredictedBody and NetworkReplica share: their parent is sampled, sent and interpolated."""

import zlib
from collections.abc import Set
from typing import Any

from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.properties import access_all, naming_faults
from addons.constrictor_kit.netcode.replication import Replication
from addons.constrictor_kit.netcode.synced import SyncedNode
from addons.constrictor_kit.network_clock import NetworkClock
from constrictor_kit.timed import SECOND_US
from godot import Node, Node2D, Node3D, export

_ALWAYS_SENT = {"position", "rotation", "scale", "transform"}
_ALWAYS_SENT |= {f"global_{name}" for name in _ALWAYS_SENT}


class Replicated(NetcodeMember, Node):
    clock = export(NetworkClock)
    """Only for `now()`, which gives the time of what this node shows on that clock."""
    state = export(list[str])
    """Properties of the parent that every peer is sent. A child's is written `Head:rotation`."""
    precision = export(float, default=0.001, range=(0.00001, 1, 0.00001, "or_greater", "exp"))
    """Other peers get the floats and vectors of `state` rounded to this."""

    def __init__(self, is_player: bool = False) -> None:
        self.synced = SyncedNode(self, is_player)

    @property
    def life(self) -> int:
        """It changes with each teleport."""
        return self.synced.trail.life

    def teleport(self, to: object = None) -> None:
        """Move the parent to a global position, or say that it has been moved. Nobody sees it
        slide there. Call it on the authority, or within `_simulate`."""
        self.synced.trail.life += 1
        if to is not None:
            self.get_parent().set("global_position", to)

    def is_shown(self) -> bool:
        """False on a client while the parent is withheld, or is hidden until its place is known."""
        return not self.synced.is_hidden

    def now(self) -> float:
        """Return the time on `clock` of the moment that is being drawn here."""
        behind_us = self.replication.side.view_age_us() if self.replication else 0
        return self.time_on(self.clock) - behind_us / SECOND_US

    def show_to(self, peers: Set[int] | None) -> None:
        """On the authority, send it only to these peers and its owner. None is for everyone."""
        self.synced.audience = peers
        if self.replication and self.replication.time.is_authority:
            self.replication.registry.readdressed.add(self.synced.trail.key)

    def has_transform(self) -> bool:
        """Whether this is the node that sends its parent's."""
        return isinstance(self.get_parent(), Node3D | Node2D)

    def attach(self, replication: Replication) -> None:
        """A subclass goes on to add the node to `replication`."""
        trail = self.synced.trail
        trail.key = zlib.crc32(str(replication.get_parent().get_path_to(self)).encode())
        trail.moved, trail.time = (
            self.get_parent() if self.has_transform() else None,
            replication.time,
        )
        self.synced.shared = access_all(self, self.state)

    def detach(self, replication: Replication) -> None:
        replication.remove(self.synced)
        self.synced.reset(follows=False)
        self.synced.trail.moved = None

    def _notification(self, what: int) -> None:
        if what == Node.NOTIFICATION_PATH_RENAMED:  # The key is made from the path.
            self.rejoin()

    def _get_configuration_warnings(self) -> list[str]:
        parent = self.get_parent()
        if self.owner is None or parent is None:
            return ["Make it a child of the node that it is to send."]
        found = naming_faults(parent, "State", self.state)
        if self.has_transform():
            twice = _ALWAYS_SENT.intersection(self.state)
            found += [
                f"Take '{name}' out of State: the transform is always sent." for name in twice
            ]
            found += [
                f"{node.name} sends the transform too, and the two would fight. Take it out there."
                for node in parent.find_children("*", "MultiplayerSynchronizer", False)
                if _sends_transform(node)
            ]
        return found


def mover_of(node: Node) -> Replicated | None:
    """Return the child that sends this node's transform."""
    children = (child for child in node.get_children() if isinstance(child, Replicated))
    return next((child for child in children if child.has_transform()), None)


def _sends_transform(synchronizer: Any) -> bool:
    config = synchronizer.replication_config
    paths = map(str, config.get_properties() if config else ())
    return any(path.lstrip(".").removeprefix(":") in _ALWAYS_SENT for path in paths)
