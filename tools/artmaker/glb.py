"""Writes `Model`s as a binary glTF file."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from constrictor_kit.timed import Point
from tools.artmaker.model import Facets

MATERIAL = "Paint"
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Glb:
    def __init__(self) -> None:
        self.tables: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._roots: list[int] = []
        self._data = bytearray()

    def add(self, table: str, **entry: Any) -> int:
        self.tables[table].append(entry)
        return len(self.tables[table]) - 1

    def node(self, name: str, parent: int | None = None, at: Point = (0, 0, 0), **more: Any) -> int:
        node = self.add("nodes", name=name, translation=list(at), **more)
        if parent is None:
            self._roots.append(node)
        else:
            self.tables["nodes"][parent].setdefault("children", []).append(node)
        return node

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self._data), byteLength=len(data))
        self._data += data + bytes(-len(data) % 4)
        return view

    def accessor(self, rows: NDArray[Any], **more: Any) -> int:
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes()),
            componentType=_COMPONENTS[rows.dtype.name],
            type=_SHAPES[rows[0].size],
            count=len(rows),
            **more,
        )

    def mesh(self, name: str, surface: Facets) -> int:
        """Add a mesh whose colours are the paints, and whose UVs are the tags."""
        if not self.tables["materials"]:
            self.add("materials", name=MATERIAL, pbrMetallicRoughness={"metallicFactor": 0})
        # Rounded, so that equal corners merge and every computer writes the same bytes.
        corners = np.hstack([surface.vertices.round(5), surface.normals.round(3), *surface[2:]])
        corners = corners[np.linalg.norm(surface.normals, axis=1) > 0.5]  # Those with an area.
        corners, indices = np.unique((corners + 0.0).astype("<f4"), axis=0, return_inverse=True)
        places, normals, colours, tags = np.split(corners, [3, 6, 10], axis=1)
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        bounds = {"min": places.min(axis=0).tolist(), "max": places.max(axis=0).tolist()}
        attributes = {
            "POSITION": self.accessor(places, **bounds),
            "NORMAL": self.accessor(normals),
            "COLOR_0": self.accessor(np.rint(colours * 255).astype("u1"), normalized=True),
            "TEXCOORD_0": self.accessor(tags),
        }
        anticlockwise = self.accessor(indices.reshape(-1, 3)[:, ::-1].ravel().astype("<u2"))
        primitive = {"attributes": attributes, "indices": anticlockwise, "material": 0}
        return self.add("meshes", name=name, primitives=[primitive])

    def as_bytes(self) -> bytes:
        document = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": self._roots}],
            "buffers": [{"byteLength": len(self._data)}],
            **self.tables,
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._data), b"BIN") + self._data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
