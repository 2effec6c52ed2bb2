"""Builds a scene in the editor, and has the engine save it.

The ids that the engine would draw at random are derived from paths instead. So a scene comes out
the same each time, and one that was deleted comes back with the uid that maps know it by.
"""

import hashlib
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from constrictor_kit.arrays import Floats
from godot import (
    EditorInterface,
    Marker3D,
    Node,
    PackedScene,
    Resource,
    ResourceLoader,
    ResourceSaver,
    Transform3D,
    Vector3,
)
from tools.generated import Output

Part = TypeVar("Part", bound=Resource)


def pose(x: float = 0, y: float = 0, z: float = 0, yaw: float = 0, scale: float = 1) -> Floats:
    """A 4 x 4 transform. `yaw` is in degrees; 90 turns +z to face +x."""
    cos, sin = scale * math.cos(math.radians(yaw)), scale * math.sin(math.radians(yaw))
    return np.array([[cos, 0, sin, x], [0, scale, 0, y], [-sin, 0, cos, z], [0, 0, 0, 1.0]])


def stable_id(text: str, bits: int = 63) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> (64 - bits)


class SceneBuilder:
    """Paths are relative to the project."""

    def __init__(self, path: str, root: Node) -> None:
        self._path, self.root = path, root
        root.name = Path(path).stem.title().replace("_", "")
        self._external: dict[str, Resource] = {}
        self._embedded = 0

    def load(self, path: str) -> Resource:
        if (resource := ResourceLoader.load(f"res://{path}")) is None:
            raise SystemExit(f"{self._path} needs {path}, which does not load")
        return self._external.setdefault(path, resource)

    def embed(self, resource: Part) -> Part:
        resource.resource_scene_unique_id = f"{resource.get_class()}_{self._embedded}"
        self._embedded += 1
        return resource

    def instance(self, path: str) -> Node:
        scene = self.load(path)
        assert isinstance(scene, PackedScene)
        return scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)

    def add(
        self,
        name: str,
        node: Node,
        parent: Node | None = None,
        at: Floats | None = None,
        **properties: object,
    ) -> Node:
        node.name = name
        if at is not None:
            columns = np.vstack([at[:3, :3].T.round(5), at[:3, 3].round(3)])
            node.set("transform", Transform3D(*(Vector3(*column) for column in columns.tolist())))
        for key, value in properties.items():
            node.set(key, value)
        (parent or self.root).add_child(node, True)  # A name that is taken gets a number.
        node.owner = self.root
        return node

    def marker(self, name: str, script: str, parent: Node, at: Floats, **more: object) -> None:
        self.add(
            name, Marker3D(), parent, at, script=self.load(f"scripts/maps/{script}.py"), **more
        )

    def save(self, output: Output) -> None:
        """Write the file, and free the nodes."""
        packed = PackedScene()
        packed.pack(self.root)
        self.root.free()
        state, bundle = packed.get_state(), packed.get("_bundled")
        nodes = (str(state.get_node_path(row)) for row in range(state.get_node_count()))
        ids = [stable_id(self._path + node[2:], 31) for node in nodes]  # Without its "./".
        packed.set("_bundled", {**bundle, "node_ids": np.array(ids, np.int32)})
        with TemporaryDirectory() as folder:
            draft = Path(folder, "draft.tscn").as_posix()
            for number, (path, resource) in enumerate(self._external.items(), start=1):
                resource.set_id_for_path(draft, f"{number}_{Path(path).stem}")
            uid = stable_id(self._path)
            if ResourceSaver.save(packed, draft) or ResourceSaver.set_uid(draft, uid):
                raise SystemExit(f"the engine could not save {self._path}")
            output.write(self._path, Path(draft).read_bytes())
        EditorInterface.get_resource_filesystem().update_file(f"res://{self._path}")
