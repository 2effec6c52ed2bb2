"""Draws the players who wear one imported character: a copy of its scene for each."""

from typing import NamedTuple

from constrictor_kit.arrays import Floats, Ints
from godot import (
    AnimationMixer,
    GeometryInstance3D,
    Node3D,
    PackedScene,
    ShaderMaterial,
    Skeleton3D,
    Transform3D,
    Vector3,
)
from scripts.art.character_model import CharacterModel
from scripts.maps.node_search import find_all

_CULL_MARGIN_M = 1.0


class Puppet(NamedTuple):
    holder: Node3D
    skeleton: Skeleton3D
    overlay: ShaderMaterial


class RiggedPeople:
    def __init__(
        self, parent: Node3D, scene: PackedScene, model: CharacterModel, overlay: ShaderMaterial
    ) -> None:
        """`overlay` adds the side's colour and the hit flash to the character's own materials."""
        self._parent, self._scene, self._overlay, self._rig = parent, scene, overlay, model.rig()
        self.puppets: list[Puppet] = []
        self._rows: list[int] = []

    def draw(self, rows: Ints, bones: Floats) -> None:
        """`rows` are the wearers' rows in `bones`, and in the texture that the overlay reads."""
        if rows.tolist() != self._rows:
            self._assign(rows.tolist())
        if not self._rows:
            return
        places, poses = (
            matrices[..., :3, :].mT.tolist() for matrices in self._rig.pose(bones[rows])
        )
        for puppet, place, pose in zip(self.puppets, places, poses, strict=False):
            puppet.holder.transform, set_pose = _transform(*place), puppet.skeleton.set_bone_pose
            for bone, columns in zip(self._rig.moved, pose, strict=True):
                set_pose(bone, _transform(*columns))

    def _assign(self, rows: list[int]) -> None:
        self._rows = rows
        self.puppets += [self._make() for _ in rows[len(self.puppets) :]]
        for number, puppet in enumerate(self.puppets):
            puppet.holder.visible = number < len(rows)
        for puppet, row in zip(self.puppets, rows, strict=False):
            puppet.overlay.set_shader_parameter("row", row)

    def _make(self) -> Puppet:
        holder, model, overlay = Node3D(), self._scene.instantiate(), self._overlay.duplicate()
        assert isinstance(model, CharacterModel) and isinstance(overlay, ShaderMaterial)
        for mixer in find_all(model, AnimationMixer):
            mixer.active = False
        for part in find_all(model, GeometryInstance3D):
            part.material_overlay, part.extra_cull_margin = overlay, _CULL_MARGIN_M
        holder.add_child(model)
        self._parent.add_child(holder)
        skeleton = model.skeleton()
        assert skeleton is not None
        skeleton.reset_bone_poses()
        return Puppet(holder, skeleton, overlay)


def _transform(x: list[float], y: list[float], z: list[float], at: list[float]) -> Transform3D:
    return Transform3D(Vector3(*x), Vector3(*y), Vector3(*z), Vector3(*at))
