"""A hit box that remembers where it has been."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from addons.constrictor_kit.editing import every_moment
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.replicated import Replicated, mover_of
from addons.constrictor_kit.netcode.replication import Replication
from addons.constrictor_kit.netcode.synced import SyncedNode
from constrictor_kit import ray_shapes
from constrictor_kit.history import History
from constrictor_kit.timed import SECOND_US
from godot import (
    BoxShape3D,
    CapsuleShape3D,
    Color,
    CylinderShape3D,
    Engine,
    Geometry3D,
    MeshInstance3D,
    Node,
    Node3D,
    Shape3D,
    SphereShape3D,
    StandardMaterial3D,
    Transform3D,
    Vector3,
    export,
    exposed,
)

REWIND_MAX_S = 1.0
_SHAPES = SphereShape3D, CapsuleShape3D, CylinderShape3D, BoxShape3D
_CENTRE = Vector3()
_OUTLINE = Color(1.0, 0.45, 0.25)


@exposed(global_name=True, icon="icons/rewind_hitbox.svg", tool=True)
class RewindHitbox(NetcodeMember, Node3D):
    """What a LagCompensator's ray can hit, where the shooter saw it. It collides with nothing.

    Put it anywhere under a node that has a PredictedBody or a NetworkReplica.
    """

    shape = export(Shape3D)
    """A sphere, a capsule, a cylinder or a box."""
    damage_factor = export(float, default=1.0, range=(0, 10, 0.05, "or_greater"))
    """For your script to multiply damage by: 2 for a head, say."""
    disabled = export(bool, default=False)
    """Rays pass through it, as for a dead player."""

    def __init__(self) -> None:
        self.body: Node = self
        """What it is a part of. A hit gives this as its `collider`."""
        self._synced: SyncedNode | None = None
        self._history = History[Transform3D](0)
        self._life = 0

    def attach(self, replication: Replication) -> None:
        mover, self.body = self._find_body()
        self._synced = mover.synced if mover else None
        self._history = History(
            math.ceil(REWIND_MAX_S * SECOND_US / replication.time.packet_us) + 8
        )
        replication.hitboxes.append(self)

    def detach(self, replication: Replication) -> None:
        replication.hitboxes.remove(self)

    def remember(self) -> None:
        """Called for each snapshot, so that its history is the one that clients interpolate."""
        if self._synced and (trail := self._synced.trail).moved is not None:
            if self._life != trail.life:
                self._life = trail.life
                self._history.clear()
            self._history.add(trail.moment_us(trail.time.now_us), self.get_global_transform())

    def meet(
        self, start: Vector3, end: Vector3, time_us: int | None
    ) -> tuple[float, Vector3] | None:
        """Return how far along a ray meets it at that time, from 0 to 1, and the normal there.

        With no time, or after a teleport, it is tested where it is now.
        """
        synced = self._synced
        is_absent = self.disabled or (synced and synced.is_hidden)
        if is_absent or not isinstance(shape := self.shape, _SHAPES):
            return None
        is_remembered = synced and self._history.values and self._life == synced.trail.life
        if time_us is not None and is_remembered:
            before, after, share = self._history.around(time_us)
            pose = before.interpolate_with(after, share)
        else:
            pose = self.get_global_transform()
        inverse = pose.affine_inverse()
        start, end = inverse * start, inverse * end
        meet, sizes = _arithmetic(shape)
        if Geometry3D.get_closest_point_to_segment(_CENTRE, start, end).length() > sum(sizes):
            return None
        share, normal = meet(tuple(start), tuple(end - start), *sizes)
        if not share <= 1:
            return None
        return share, (inverse.basis.transposed() * Vector3(*normal)).normalized()

    def _ready(self) -> None:
        super()._ready()
        if Engine.is_editor_hint() or self.get_tree().debug_collisions_hint:
            outline, paint = MeshInstance3D(), StandardMaterial3D()
            paint.albedo_color, paint.shading_mode = _OUTLINE, paint.SHADING_MODE_UNSHADED
            outline.material_override = paint
            self.add_child(outline, False, Node.INTERNAL_MODE_BACK)
            every_moment(
                self, lambda: outline.set("mesh", self.shape and self.shape.get_debug_mesh())
            )

    def _find_body(self) -> tuple[Replicated | None, Node]:
        node = self.get_parent()
        while node:
            if mover := mover_of(node):
                return mover, node
            node = node.get_parent()
        return None, self.get_parent()

    def _get_configuration_warnings(self) -> list[str]:
        found = []
        if not isinstance(self.shape, _SHAPES):
            found.append("Give it a shape: a sphere, a capsule, a cylinder or a box.")
        if self._find_body()[0] is None:
            found.append(
                "No node above it has a PredictedBody or a NetworkReplica, so it is not rewound."
            )
        return found


def _arithmetic(shape: Any) -> tuple[Callable[..., ray_shapes.Strike], Sequence[float]]:
    """No part of a shape is further from its centre than the sum of its sizes."""
    if isinstance(shape, SphereShape3D):
        return ray_shapes.meet_ball, (shape.radius,)
    if isinstance(shape, BoxShape3D):
        return ray_shapes.meet_box, tuple(shape.size)
    is_round = isinstance(shape, CapsuleShape3D)
    meet = ray_shapes.meet_capsule if is_round else ray_shapes.meet_cylinder
    return meet, (shape.radius, shape.height)
