"""Reads a glTF file as a `Level`, or raises `MapError` with the reason.

Only meshes, materials and markers are read. Everything is counted before it is unpacked.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from constrictor.core.text import plain_line
from constrictor.maps import level
from constrictor.maps.gltf.document import Document, Entry, Neighbours, is_number
from constrictor.maps.gltf.materials import Materials
from constrictor.maps.level import Level, Marker, Piece, Surface, check_limit, compose
from constrictor.maps.survey import MapError
from constrictor_kit.arrays import Floats, Ints

TRIANGLES, STRIP, FAN = 4, 5, 6
STAND_IN_MAX_M = 3.0
"""A marker's own mesh is left out if it is no larger than this: it only shows the spot."""
PROPERTIES_MAX = 16
_NAME_CHARS_MAX = 64
_IDENTITY = tuple(np.eye(4).ravel().tolist())
_SUFFIX = re.compile(rf"({level.NOT_SOLID}|{level.NOT_DRAWN})(?:[._ ]?\d+)?$", re.IGNORECASE)
"""Editors number their copies after the suffix, as in `Bush-nocol.001`."""


class _Node(NamedTuple):
    entry: Entry
    name: str
    placement: Floats
    suffix: str
    """Its own, or its nearest ancestor's."""
    parent: int


def read_level(data: bytes, neighbours: Neighbours | None = None) -> Level:
    with np.errstate(all="ignore"):  # Whatever overflows is caught by `_check_range`.
        return _LevelReader(Document(data, neighbours)).read()


class _LevelReader:
    def __init__(self, document: Document) -> None:
        self._document, self._root = document, document.root
        self._notes: list[str] = []
        self._materials = Materials(document, self._notes)
        self._meshes: dict[int, tuple[Surface, ...]] = {}
        self._sizes: dict[int, tuple[int, int]] = {}
        self._counts: dict[str, int] = defaultdict(int)

    def read(self) -> Level:
        nodes = self._walk()
        markers = self._markers(nodes)
        with_meshes = [(at, node) for at, node in enumerate(nodes) if "mesh" in node.entry]
        for _, node in with_meshes:
            self._count(node.entry)
        uses: dict[tuple[int, str], list[Floats]] = defaultdict(list)
        for at, node in with_meshes:
            index, placements = node.entry.whole("mesh"), self._instances(node)
            if at not in markers or not self._is_stand_in(index, placements):
                own = _suffix_of(_name_of(self._root.item("meshes", index)))
                uses[index, node.suffix or own].append(placements)
        pieces = []
        for (index, suffix), found in uses.items():
            if (surfaces := self._mesh(index)) and len(placements := np.concatenate(found)):
                reach = max(np.abs(surface.vertices).max() for surface in surfaces)
                _check_range(np.abs(placements[:, :3]) @ (reach, reach, reach, 1))
                roles = suffix != level.NOT_SOLID, suffix != level.NOT_DRAWN
                pieces.append(Piece(surfaces, placements, *roles))
        return Level(tuple(pieces), tuple(markers.values()), tuple(dict.fromkeys(self._notes)))

    def _walk(self) -> list[_Node]:
        """List the scene's nodes, each after its parent."""
        root, count = self._root, len(self._root.items("nodes"))
        check_limit("nodes", count)
        if root.items("scenes"):
            tops = root.item("scenes", root.whole("scene", 0)).items("nodes")
        else:
            lists = (root.item("nodes", index).items("children") for index in range(count))
            children = {child for items in lists for child in items if type(child) is int}
            tops = [index for index in range(count) if index not in children]
        waiting, nodes, seen = [(index, -1) for index in reversed(tops)], list[_Node](), set[int]()
        while waiting:
            index, parent = waiting.pop()
            entry = root.item("nodes", index)
            if index in seen:
                entry.refuse("has two parents, or is its own ancestor")
            seen.add(index)
            name, placement = _name_of(entry), _own_placement(entry)
            suffix = _suffix_of(name)
            if parent >= 0:
                placement = compose(nodes[parent].placement, placement)
                suffix = suffix or nodes[parent].suffix
            waiting += [(child, len(nodes)) for child in reversed(entry.items("children"))]
            nodes.append(_Node(entry, name, placement, suffix, parent))
        return nodes

    def _markers(self, nodes: list[_Node]) -> dict[int, Marker]:
        """A node such as `Spawns`, which only holds markers, is not one itself."""
        kinds = {at: kind for at, node in enumerate(nodes) if (kind := _kind_of(node.name))}
        holders = {nodes[at].parent for at in kinds if "mesh" not in nodes[nodes[at].parent].entry}
        check_limit("markers", len(kinds.keys() - holders))
        markers = {}
        for at in sorted(kinds.keys() - holders):
            node = nodes[at]
            _check_range(node.placement)
            markers[at] = Marker(kinds[at], node.name, node.placement, _properties(node.entry))
        return markers

    def _count(self, node: Entry) -> None:
        if (index := node.whole("mesh")) not in self._sizes:
            mesh = self._root.item("meshes", index)
            self._add("primitives", count := len(mesh.items("primitives")))
            faces = sum(self._face_count(mesh.item("primitives", at)) for at in range(count))
            self._sizes[index] = count, faces
        copies = max(self._instance_count(node), 1)
        self._add("placed primitives", max(self._sizes[index][0], 1) * copies)
        self._add("triangles", self._sizes[index][1] * copies)

    def _add(self, what: str, count: int) -> None:
        self._counts[what] += count
        check_limit(what, self._counts[what])

    def _face_count(self, primitive: Entry) -> int:
        """Points and lines have none."""
        mode, attributes = primitive.whole("mode", TRIANGLES), primitive.child("attributes")
        if mode not in (TRIANGLES, STRIP, FAN) or "POSITION" not in attributes:
            return 0
        corners = self._document.count(primitive.whole("indices", attributes.whole("POSITION")))
        return corners // 3 if mode == TRIANGLES else max(corners - 2, 0)

    def _instance_count(self, node: Entry) -> int:
        attributes = _instancing(node)
        return max(
            (self._document.count(attributes.whole(key)) for key in attributes.fields), default=1
        )

    def _instances(self, node: _Node) -> Floats:
        if not (attributes := _instancing(node.entry)).fields:
            return node.placement[None]
        rows = np.arange(self._instance_count(node.entry))
        parts = [
            self._document.floats(attributes.whole(key), (len(usual),), rows).astype(float)
            if key in attributes
            else np.tile(usual, (len(rows), 1))
            for key, usual in zip(("TRANSLATION", "ROTATION", "SCALE"), _AT_REST, strict=True)
        ]
        return compose(node.placement, _matrices(*parts))

    def _is_stand_in(self, index: int, placements: Floats) -> bool:
        points = [level.place_points(s.vertices, placements) for s in self._mesh(index)]
        corners = np.concatenate(points, axis=1).reshape(-1, 3) if points else np.zeros((0, 3))
        return not len(corners) or bool(np.ptp(corners, axis=0).max() <= STAND_IN_MAX_M)

    def _mesh(self, index: int) -> tuple[Surface, ...]:
        if index not in self._meshes:
            mesh = self._root.item("meshes", index)
            primitives = (mesh.item("primitives", at) for at in range(self._sizes[index][0]))
            self._meshes[index] = tuple(map(self._surface, filter(self._face_count, primitives)))
        return self._meshes[index]

    def _surface(self, primitive: Entry) -> Surface:
        used, faces = np.unique(self._faces(primitive), return_inverse=True)
        attributes, (paint, mapping) = primitive.child("attributes"), self._materials.of(primitive)

        def read(name: str, *widths: int) -> Floats | None:
            if name not in attributes:
                return None
            values = self._document.floats(attributes.whole(name), widths, used)
            bounded: Floats = np.nan_to_num(values).clip(-1e6, 1e6)
            return bounded

        vertices = self._document.floats(attributes.whole("POSITION"), (3,), used)
        if not np.isfinite(vertices).all():
            primitive.refuse("has a vertex that is not a number")
        if (colours := read("COLOR_0", 3, 4)) is not None:
            colours = np.column_stack([colours, np.ones(len(used), np.float32)])[:, :4].clip(0, 1)
        uvs = None
        if mapping and (uvs := read(mapping.attribute, 2)) is not None:
            uvs = (uvs @ mapping.matrix[:2] + mapping.matrix[2]).clip(-1e6, 1e6)
        return Surface(vertices, faces.reshape(-1, 3), paint, read("NORMAL", 3), uvs, colours)

    def _faces(self, primitive: Entry) -> Ints:
        mode, nth = primitive.whole("mode", TRIANGLES), np.arange(self._face_count(primitive))
        if mode == TRIANGLES:
            faces = np.column_stack([3 * nth, 3 * nth + 1, 3 * nth + 2])
        elif mode == STRIP:
            faces = np.column_stack([nth, nth + 1 + nth % 2, nth + 2 - nth % 2])
        else:
            faces = np.column_stack([nth + 1, nth + 2, 0 * nth])
        if "indices" not in primitive:
            return faces
        indices = self._document.rows(primitive.whole("indices"), (1,))
        if indices.dtype.kind != "u":
            primitive.refuse("are not unsigned whole numbers", "indices")
        return np.asarray(indices[:, 0][faces], np.int64)


_AT_REST = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0)


def _own_placement(node: Entry) -> Floats:
    if "matrix" in node:
        matrix = np.reshape(node.numbers("matrix", _IDENTITY), (4, 4)).T
        matrix[3] = 0, 0, 0, 1
        return matrix
    keys = "translation", "rotation", "scale"
    return _matrices(*(np.array(node.numbers(*pair)) for pair in zip(keys, _AT_REST, strict=True)))


def _matrices(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Takes one of each, or rows of each."""
    x, y, z, w = rotation.T
    twice = 2 / np.maximum(x * x + y * y + z * z + w * w, 1e-30)
    columns = [
        (1 - twice * (y * y + z * z), twice * (x * y + z * w), twice * (x * z - y * w)),
        (twice * (x * y - z * w), 1 - twice * (x * x + z * z), twice * (y * z + x * w)),
        (twice * (x * z + y * w), twice * (y * z - x * w), 1 - twice * (x * x + y * y)),
    ]
    matrices = np.zeros((*translation.shape[:-1], 4, 4))
    matrices[..., :3, :3] = np.array(columns).T * scale[..., None, :]
    matrices[..., :3, 3], matrices[..., 3, 3] = translation, 1
    return matrices


def _instancing(node: Entry) -> Entry:
    return node.extension("EXT_mesh_gpu_instancing").child("attributes")


def _check_range(numbers: Floats) -> None:
    if not (np.abs(numbers) < level.COORDINATE_MAX_M).all():
        raise MapError(f"it reaches over {level.COORDINATE_MAX_M / 1000:,.0f} km from its origin")


def _name_of(entry: Entry) -> str:
    """A long name keeps both ends, which are what has a meaning."""
    name, half = entry.fields.get("name"), _NAME_CHARS_MAX // 2
    if not isinstance(name, str):
        return ""
    return plain_line(name[:half] + name[half:][-half:], _NAME_CHARS_MAX)


def _suffix_of(name: str) -> str:
    return found[1].lower() if (found := _SUFFIX.search(name)) else ""


def _kind_of(name: str) -> str:
    squeezed = re.sub("[_ ]", "", name.lower())
    return next((k for k in level.MARKER_KINDS if squeezed.startswith(k.replace("_", ""))), "")


def _properties(node: Entry) -> dict[str, float | str]:
    """Read `extras`, which is where Blender writes custom properties."""
    extras, properties = node.fields.get("extras"), dict[str, float | str]()
    for key, value in extras.items() if isinstance(extras, dict) else ():
        if len(properties) < PROPERTIES_MAX and key.isidentifier() and len(key) <= _NAME_CHARS_MAX:
            if isinstance(value, str):
                properties[key] = plain_line(value, _NAME_CHARS_MAX)
            elif isinstance(value, bool) or (is_number(value) and abs(value) < 1e5):
                properties[key] = float(value)
    return properties
