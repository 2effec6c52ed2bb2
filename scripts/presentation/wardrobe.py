"""All that avatars can wear or hold, each thing numbered, and drawn for whoever has it on."""

import re
import sys
from typing import NamedTuple

import numpy as np

from constrictor.presentation import skeleton
from constrictor.presentation.retargeting import axes
from constrictor_kit.arrays import Floats, Ints
from godot import Mesh, Node3D, PackedScene, ShaderMaterial
from scripts.art.character_model import CharacterModel
from scripts.art.flattening import is_painted
from scripts.presentation.meshes import MeshBatch, copies_at
from scripts.presentation.rigged_people import RiggedPeople

NOTHING = -1


class Costume(NamedTuple):
    """A character in one of its hats."""

    name: str
    body: int
    headgear: int = NOTHING


class PaintedPart:
    """person.gdshader moves it, so a frame costs nothing."""

    def __init__(self, batch: MeshBatch, bone: int) -> None:
        self._batch, self._bone = batch, bone

    def dress(self, rows: Ints) -> None:
        copies = copies_at(np.zeros((len(rows), 3)))
        copies["custom"][:, 0], copies["custom"][:, 1] = rows, self._bone
        self._batch.show(copies)


class RigidPart:
    """It keeps its own materials, and so is moved from here."""

    def __init__(self, batch: MeshBatch, bone: int) -> None:
        self._batch, self._bone = batch, bone

    def draw(self, rows: Ints, bones: Floats) -> None:
        origins, ups, sides = bones[rows, self._bone].transpose(1, 0, 2)
        copies = copies_at(origins)
        copies["rows"][:, :, :3] = axes(ups, sides)
        self._batch.show(copies)


class Wardrobe:
    def __init__(self, parent: Node3D, paint: ShaderMaterial, overlay: ShaderMaterial) -> None:
        self._parent, self._paint, self._overlay = parent, paint, overlay
        self.parts: list[PaintedPart | RigidPart | RiggedPeople] = []
        self._numbers: dict[int, int] = {}
        self._wearers: dict[int, Ints] = {}
        self._moving: list[tuple[RigidPart | RiggedPeople, Ints]] = []
        self._worn = b""

    def add(self, mesh: Mesh, bone: int) -> int:
        """Return the number of a mesh that follows a bone, adding it the first time."""
        if (key := mesh.get_instance_id()) not in self._numbers:
            self._numbers[key], paint = len(self.parts), self._paint if is_painted(mesh) else None
            batch = MeshBatch(self._parent, mesh, paint, shadows=True)
            self.parts.append((PaintedPart if paint else RigidPart)(batch, bone))
        return self._numbers[key]

    def add_character(self, scene: PackedScene) -> list[Costume]:
        """A faulty scene is reported, and has no styles."""
        model, styles = scene.instantiate(), []
        if not isinstance(model, CharacterModel):
            print(
                f"{scene.resource_path} is not used. Its root is no CharacterModel.",
                file=sys.stderr,
            )
        elif faults := model.faults():
            print(f"{scene.resource_path} is not used.", *faults, file=sys.stderr)
        elif model.skeleton() is not None:
            styles = [Costume(model.name, len(self.parts))]
            self.parts.append(RiggedPeople(self._parent, scene, model, self._overlay))
        else:
            body = self.add(model.body(), skeleton.TORSO)
            hats = model.headgear().items()
            styles = [
                Costume(re.sub(r"\B(?=[A-Z])", " ", name), body, self.add(hat, skeleton.HEAD))
                for name, hat in hats
            ]
            styles = styles or [Costume(model.name, body)]
        model.free()
        return styles

    def draw(self, worn: Ints, bones: Floats) -> None:
        """`worn` has a column of parts' numbers for each row of `bones`."""
        if worn.tobytes() != self._worn:
            self._worn = worn.tobytes()
            self._dress(worn, bones)
        for part, rows in self._moving:
            part.draw(rows, bones)

    def _dress(self, worn: Ints, bones: Floats) -> None:
        wears = np.zeros((len(self.parts) + 1, worn.shape[1]), bool)  # The last is NOTHING.
        wears[worn, np.arange(worn.shape[1])] = True
        self._moving = []
        for number, part in enumerate(self.parts):
            rows = wears[number].nonzero()[0]
            changed = rows.tobytes() != self._wearers.get(number, rows[:0]).tobytes()
            self._wearers[number] = rows
            if isinstance(part, PaintedPart):
                if changed:
                    part.dress(rows)
            elif len(rows):
                self._moving.append((part, rows))
            elif changed:
                part.draw(rows, bones)
