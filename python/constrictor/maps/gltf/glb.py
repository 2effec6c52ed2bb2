"""Assembles a binary glTF file from its tables and their data."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from constrictor.maps.gltf import document

_CODES = {np.dtype(kind): code for code, kind in document.COMPONENTS.items()}
_TYPES = {width: name for name, width in document.WIDTHS.items()}


class Glb:
    """Each method that adds an entry returns its index, by which other entries refer to it."""

    def __init__(self) -> None:
        self._tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._roots: list[int] = []
        self._binary = bytearray()

    def add(self, table: str, **entry: object) -> int:
        self._tables[table].append(entry)
        return len(self._tables[table]) - 1

    def node(self, name: str, parent: int | None = None, **more: object) -> int:
        node = self.add("nodes", name=name, **more)
        if parent is None:
            self._roots.append(node)
        else:
            self._tables["nodes"][parent].setdefault("children", []).append(node)
        return node

    def view(self, data: bytes) -> int:
        start = len(self._binary)
        self._binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def accessor(self, rows: NDArray[Any], **more: object) -> int:
        shape = {"componentType": _CODES[rows.dtype], "type": _TYPES[rows.shape[1]]}
        view = self.view(rows.tobytes())
        return self.add("accessors", bufferView=view, count=len(rows), **shape, **more)

    def positions(self, points: NDArray[Any]) -> int:
        """Add an accessor with the bounds that glTF asks of this attribute."""
        rows = points.astype("<f4")
        return self.accessor(rows, min=rows.min(axis=0).tolist(), max=rows.max(axis=0).tolist())

    def as_bytes(self, **more: object) -> bytes:
        root = {
            "asset": {"version": "2.0", "generator": "Constrictor"},
            "scene": 0,
            **self._tables,
            "scenes": [{"nodes": self._roots}],
            "buffers": [{"byteLength": len(self._binary)}],
            **more,
        }
        text = json.dumps(root, separators=(",", ":")).encode()
        chunks = {document.JSON_CHUNK: text + b" " * (-len(text) % 4)}
        chunks[document.BINARY_CHUNK] = bytes(self._binary)
        body = b"".join(document.CHUNK.pack(len(data), k) + data for k, data in chunks.items())
        return document.HEADER.pack(document.MAGIC, 2, document.HEADER.size + len(body)) + body
