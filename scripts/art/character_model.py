"""The root of a character's scene."""

from collections.abc import Iterator

import numpy as np

from constrictor.presentation import skeleton
from constrictor.presentation.retargeting import Rig, RigError
from constrictor.shared import body_size
from constrictor_kit.arrays import Floats
from godot import (
    ArrayMesh,
    BoneAttachment3D,
    Mesh,
    MeshInstance3D,
    Node3D,
    Skeleton3D,
    Transform3D,
    exposed,
)
from scripts.art.flattening import is_paint, merge, pieces_of, placement
from scripts.maps.node_search import find_all
from scripts.maps.transforms import matrix_of, transformed

_HEAD_SHARE_MAX = 1.5
"""Of its hit box's width, which leaves room for hair or a hat."""
_NOTHING = np.zeros((0, 3))


@exposed(global_name=True, tool=True)
class CharacterModel(Node3D):
    """How a player looks. List it in Characters, on the People node of presentation.tscn.

    Put a rigged humanoid under it, imported with a BoneMap of SkeletonProfileHumanoid. The game
    scales it to the hit boxes and poses it. The built-in person has no skeleton: it is a painted
    Body whose corners name their bones, and a row of Headgear.
    """

    def faults(self) -> list[str]:
        """List what keeps it from being drawn."""
        if self.skeleton() is None:
            body = self.find_child("Body")
            pieces = pieces_of(body, Transform3D()) if body else []
            if pieces and all(is_paint(piece.material) for piece in pieces):
                return []
            return ["It has no Skeleton3D. Drag a rigged glTF file onto this node."]
        try:
            self.rig()
        except RigError as error:
            return [f"{error} Give its skeleton a humanoid Bone Map in Advanced Import Settings."]
        return []

    def _get_configuration_warnings(self) -> list[str]:
        if (faults := self.faults()) or self.skeleton() is None:
            return faults
        size_m, box_m = self.rig().head_size_m, 2 * body_size.HEAD_RADIUS_M
        warning = (
            f"Its head is drawn {size_m:.2f} m across, and the head's hit box is {box_m:.2f} m, "
            "so a shot at its edge will miss. Make the head smaller."
        )
        return [warning] * (size_m > _HEAD_SHARE_MAX * box_m)

    def skeleton(self) -> Skeleton3D | None:
        return next(iter(find_all(self, Skeleton3D)), None)

    def rig(self) -> Rig:
        bones = self.skeleton()
        assert bones is not None
        numbers, place = range(bones.get_bone_count()), placement(bones, self)
        rests = [place * bones.get_bone_global_rest(bone) for bone in numbers]
        head = bones.find_bone("Head")
        return Rig(
            [bones.get_bone_name(bone) for bone in numbers],
            [bones.get_bone_parent(bone) for bone in numbers],
            np.array([matrix_of(rest) for rest in rests]),
            transformed(self._carried_by(bones, head), rests[head]) if head >= 0 else _NOTHING,
        )

    def _carried_by(self, bones: Skeleton3D, bone: int) -> Floats:
        """Return a bone's vertices in its own space: those skinned to it, or else attached."""
        meshes = find_all(self, MeshInstance3D)
        points = [found for node in meshes for found in _skinned_to(node, bones, bone)]
        if not any(map(len, points)):
            points = [
                piece.columns[Mesh.ARRAY_VERTEX]
                for holder in find_all(self, BoneAttachment3D)
                if holder.bone_name == bones.get_bone_name(bone)
                for child in holder.get_children()
                for piece in pieces_of(child, Transform3D())
            ]
        return np.concatenate([_NOTHING, *points])

    def body(self) -> ArrayMesh:
        """Return the painted body, with each corner placed from its own bone."""
        pieces = pieces_of(self.find_child("Body") or self, Transform3D())
        for piece in pieces:
            bones = np.rint(piece.columns[Mesh.ARRAY_TEX_UV][:, 0]).astype(int) % skeleton.BONES
            piece.columns[Mesh.ARRAY_VERTEX] -= skeleton.AT_REST[bones, skeleton.ORIGIN]
        return merge(pieces)

    def headgear(self) -> dict[str, ArrayMesh]:
        """Return each hat by name. Its origin is the centre of the head."""
        row = self.find_child("Headgear")
        return {
            hat.name: merge(pieces_of(hat, Transform3D().translated(-hat.position)))
            for hat in (row.get_children() if row else [])
            if isinstance(hat, Node3D)
        }


def _skinned_to(node: MeshInstance3D, bones: Skeleton3D, bone: int) -> Iterator[Floats]:
    if (mesh := node.mesh) is None or not node.visible:
        return
    skin = node.skin or bones.create_skin_from_rest_transforms()
    for bind in range(skin.get_bind_count()):
        name = skin.get_bind_name(bind)
        if (bones.find_bone(name) if name else skin.get_bind_bone(bind)) != bone:
            continue
        for arrays in map(mesh.surface_get_arrays, range(mesh.get_surface_count())):
            if (binds := arrays[Mesh.ARRAY_BONES]) is not None:
                vertices = arrays[Mesh.ARRAY_VERTEX]
                weights = (arrays[Mesh.ARRAY_WEIGHTS] * (binds == bind)).reshape(len(vertices), -1)
                yield transformed(vertices[weights.sum(axis=1) > 0.5], skin.get_bind_pose(bind))
