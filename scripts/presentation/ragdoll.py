"""One corpse: ten rigid bodies, jointed like the skeleton. It collides with the map alone."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from constrictor.presentation import skeleton as bones
from constrictor.presentation.skeleton import AT_REST, ORIGIN
from constrictor.shared.events import Corpse
from constrictor.shared.steering import GRAVITY_M_PER_S2
from constrictor_kit.arrays import Floats
from godot import (
    Basis,
    BoxShape3D,
    CollisionShape3D,
    ConeTwistJoint3D,
    HingeJoint3D,
    Joint3D,
    Node3D,
    ProjectSettings,
    RigidBody3D,
    Transform3D,
    Vector3,
    batch,
    exposed,
)
from scripts.maps.physics_queries import WORLD_LAYER

RAGDOLL_LAYER = 0b10
_STRUCK_SHARE = 0.2
"""Of the impulse, for the part that was hit. More would tear a joint, so the rest is spread."""
_FLINGS_M_PER_S = {bones.UPPER_ARM: 2.5, bones.FOREARM: 4.0, bones.SHIN: 1.2}


class Limb(NamedTuple):
    mass_kg: float
    size: tuple[float, float, float]
    middle_y: float
    parent: int | None = None
    cone_deg: tuple[float, float] | None = None
    """Swing and twist."""
    hinge_deg: tuple[float, float] = (0, 0)


_UPPER_ARM = Limb(3.5, (0.14, 0.3, 0.14), -0.14, bones.TORSO, cone_deg=(115, 80))
_THIGH = Limb(8, (0.18, 0.38, 0.2), -0.2, bones.TORSO, cone_deg=(60, 25))
PARTS = (
    Limb(28, (0.44, 0.66, 0.36), 0.26),
    Limb(6, (0.33, 0.34, 0.33), 0.01, bones.TORSO, cone_deg=(28, 45)),
    *(_UPPER_ARM, _UPPER_ARM, _THIGH, _THIGH),
    *(
        Limb(2.5, (0.12, 0.34, 0.12), -0.19, bones.UPPER_ARM + s, hinge_deg=(-130, 0))
        for s in (0, 1)
    ),
    *(Limb(5, (0.17, 0.45, 0.2), -0.24, bones.THIGH + s, hinge_deg=(0, 135)) for s in (0, 1)),
)
"""In the order of the bones."""
MASS_KG = sum(part.mass_kg for part in PARTS)


@exposed
class Ragdoll(Node3D):
    def _ready(self) -> None:
        """Joints take their limits from the pose in which they are made, so make them at rest."""
        gravity_scale = GRAVITY_M_PER_S2 / ProjectSettings.get_setting("physics/3d/default_gravity")
        self.parts = [self._add_part(bone, gravity_scale) for bone in range(len(PARTS))]
        for bone, part in enumerate(PARTS):
            if part.parent is not None:
                joint = _joint(bone, part)
                self.add_child(joint)
                joint.node_a = self.parts[part.parent].get_path()
                joint.node_b = self.parts[bone].get_path()

    def fall(self, pose: Floats, corpse: Corpse) -> None:
        """Start from these bones, with the velocity that the player had and the hit's impulse."""
        impulse = Vector3(*corpse.impulse)
        struck = bones.HEAD if corpse.headshot else bones.TORSO
        shared = Vector3(*corpse.velocity) + impulse * ((1 - _STRUCK_SHARE) / MASS_KG)
        for bone, (node, (origin, up, side)) in enumerate(
            zip(self.parts, pose.tolist(), strict=False)
        ):
            y = Vector3(*up).normalized()
            z = Vector3(*side).cross(y).normalized()
            node.transform = Transform3D(Basis(y.cross(z), y, z), Vector3(*origin))
            node.linear_velocity = shared + impulse * ((bone == struck) * _STRUCK_SHARE / node.mass)
        # Each pair of limbs is flung apart, which adds no momentum and makes every fall different.
        chance = random.Random(corpse.tick * 256 + corpse.player)
        right = self.parts[bones.TORSO].basis.x
        for left, fling_m_per_s in _FLINGS_M_PER_S.items():
            astray = Vector3(0, chance.uniform(-0.6, 0.6), chance.uniform(-0.6, 0.6))
            self.parts[left].linear_velocity -= (right + astray) * fling_m_per_s
            self.parts[left + 1].linear_velocity += (right + astray) * fling_m_per_s

    def is_still(self) -> bool:
        return self.parts[bones.TORSO].sleeping

    def _add_part(self, bone: int, gravity_scale: float) -> RigidBody3D:
        part, node, collider, shape = PARTS[bone], RigidBody3D(), CollisionShape3D(), BoxShape3D()
        shape.size = Vector3(*part.size)
        collider.shape, collider.position = shape, Vector3(0, part.middle_y, 0)
        node.add_child(collider)
        node.collision_layer, node.collision_mask = RAGDOLL_LAYER, WORLD_LAYER
        node.mass, node.gravity_scale, node.continuous_cd = part.mass_kg, gravity_scale, True
        # No drag, or a body would fall short of the arc that its owner was on.
        node.linear_damp_mode, node.angular_damp = RigidBody3D.DAMP_MODE_REPLACE, 2.0
        node.position = Vector3(*AT_REST[bone, ORIGIN])
        self.add_child(node)
        return node


def read_poses(ragdolls: Sequence[Ragdoll], poses: Floats) -> None:
    """Write where each ragdoll's parts are now into its row of these bones."""
    nodes = [node for ragdoll in ragdolls for node in ragdoll.parts]
    transforms = batch.get_transforms(nodes).reshape(len(poses), -1, 4, 3)
    parts, bases = poses[:, : len(PARTS)], transforms[:, :, :3]
    parts[:, :, ORIGIN] = transforms[:, :, 3]
    parts[:, :, bones.Y_AXIS], parts[:, :, bones.X_AXIS] = bases[..., 1], bases[..., 0]
    feet = poses[:, bones.FOOT : bones.HELD]
    feet[:] = poses[:, bones.SHIN : bones.FOOT]
    feet[:, :, ORIGIN] -= feet[:, :, bones.Y_AXIS] * bones.SHIN_M


def _joint(bone: int, part: Limb) -> Joint3D:
    pivot = AT_REST[bone, ORIGIN] - np.array([0, 0.17 * (bone == bones.HEAD), 0])
    if part.cone_deg is not None:
        cone = ConeTwistJoint3D()
        cone.swing_span, cone.twist_span = map(math.radians, part.cone_deg)
        # A cone twists about its own x, and a hinge turns about its own z.
        cone.transform = Transform3D(Basis(Vector3.BACK, math.pi / 2), Vector3(*pivot))
        return cone
    hinge = HingeJoint3D()
    hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, True)
    hinge.set_param(HingeJoint3D.PARAM_LIMIT_LOWER, math.radians(part.hinge_deg[0]))
    hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, math.radians(part.hinge_deg[1]))
    hinge.transform = Transform3D(Basis(Vector3.UP, math.pi / 2), Vector3(*pivot))
    return hinge
