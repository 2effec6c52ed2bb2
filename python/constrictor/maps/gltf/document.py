"""A glTF file's JSON and binary data. Whatever the bytes are, the only exception is `MapError`."""

import base64
import json
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.maps.level import check_limit
from constrictor.maps.survey import MapError

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
JSON_VALUES_MAX = 3_000_000
"""Parsed JSON takes up to 40 times the memory of its text."""
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_NUMBER_MAX = 1e12

Neighbours = Callable[[str], bytes]
"""Returns the file that a relative URI names."""


class Entry:
    """One JSON object. Each getter returns the type that it promises, or says what is wrong."""

    def __init__(self, fields: object, path: str) -> None:
        self.path = path
        if not isinstance(fields, dict):
            self.refuse("is not an object")
        self.fields: dict[str, Any] = fields

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def refuse(self, problem: str, key: str = "") -> NoReturn:
        where = ".".join(filter(None, (self.path, key))) or "its JSON"
        raise MapError(f"it is not valid glTF: {where} {problem}")

    def child(self, key: str) -> "Entry":
        return Entry(self.fields.get(key, {}), f"{self.path}.{key}".lstrip("."))

    def extension(self, name: str) -> "Entry":
        return self.child("extensions").child(name)

    def items(self, key: str) -> list[Any]:
        if not isinstance(items := self.fields.get(key, []), list):
            self.refuse("is not a list", key)
        return items

    def item(self, key: str, index: object) -> "Entry":
        if type(index) is not int or not 0 <= index < len(items := self.items(key)):
            self.refuse(f"has no entry {index!r:.20}", key)
        return Entry(items[index], f"{self.path}.{key}[{index}]".lstrip("."))

    def whole(self, key: str, default: int | None = None) -> int:
        value: Any = self.fields.get(key, default)
        if not is_number(value) or value < 0 or value != int(value):
            self.refuse("is not a whole number", key)
        return int(value)

    def number(self, key: str, default: float) -> float:
        if not is_number(value := self.fields.get(key, default)):
            self.refuse("is not a number", key)
        return float(value)

    def numbers(self, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
        if key not in self:
            return default
        if len(values := self.items(key)) != len(default) or not all(map(is_number, values)):
            self.refuse(f"is not {len(default)} numbers", key)
        return tuple(map(float, values))

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.fields.get(key, default), str):
            self.refuse("is not text", key)
        return value

    def flag(self, key: str) -> bool:
        return self.fields.get(key) is True


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _NUMBER_MAX


def check_size(size: int) -> None:
    if size > MAP_BYTES_MAX:
        raise MapError(f"it is over {MAP_BYTES_MAX // 10**6} MB, which is the limit")


class Document:
    def __init__(self, data: bytes, neighbours: Neighbours | None = None) -> None:
        """Without `neighbours`, a file that refers to any other is refused."""
        check_size(len(data))
        text, self._binary = _chunks(data) if data.startswith(MAGIC) else (data, None)
        self.root, self._neighbours = Entry(_parse(text), ""), neighbours
        self._buffers: dict[int, memoryview] = {}
        self._sparse_values = 0
        if not self.root.child("asset").text("version").startswith("2."):
            raise MapError("it is not glTF 2.0")
        for name in self.root.items("extensionsRequired"):
            if name in _COMPRESSIONS:
                raise MapError(f"it needs {name}. Export it again without compression")
        for key in ("buffers", "images"):
            for index in range(len(self.root.items(key)) if neighbours is None else 0):
                if not (uri := self.root.item(key, index).text("uri", "data:")).startswith("data:"):
                    raise MapError(
                        f"it refers to another file, {uri!r:.80}, and a map must be one file. "
                        "Export it as .glb, or give it to `constrictor pack`"
                    )

    def contents(self, entry: Entry) -> memoryview:
        """Return the bytes of a buffer or an image that has a URI."""
        if not (uri := entry.text("uri")).startswith("data:"):
            if self._neighbours is None:
                entry.refuse("is missing", "uri")
            return memoryview(self._neighbours(uri))
        try:
            return memoryview(base64.b64decode(uri.partition(";base64,")[2]))
        except ValueError:
            entry.refuse("is not base64", "uri")

    def view(self, index: int) -> memoryview:
        view = self.root.item("bufferViews", index)
        if (number := view.whole("buffer")) not in self._buffers:
            buffer = self.root.item("buffers", number)
            is_chunk = number == 0 and "uri" not in buffer
            self._buffers[number] = (is_chunk and self._binary) or self.contents(buffer)
        start, size = view.whole("byteOffset", 0), view.whole("byteLength")
        if start + size > len(self._buffers[number]):
            view.refuse("runs past the end of its buffer")
        return self._buffers[number][start : start + size]

    def count(self, accessor: int) -> int:
        return self.root.item("accessors", accessor).whole("count")

    def rows(self, index: int, widths: tuple[int, ...]) -> NDArray[Any]:
        """Return an accessor's (count, width) values as stored. Only a sparse one is copied."""
        accessor = self.root.item("accessors", index)
        width, count = WIDTHS.get(accessor.text("type"), 0), accessor.whole("count")
        if width not in widths:
            accessor.refuse("is wrong for its use", "type")
        kind = _component(accessor)
        if "bufferView" in accessor:
            rows = self._read(accessor, kind, count, width)
        else:
            rows = np.broadcast_to(np.zeros(width, kind), (count, width))
        if "sparse" in accessor:
            self._sparse_values += rows.size
            check_limit("sparse values", self._sparse_values)
            rows, sparse = rows.copy(), accessor.child("sparse")
            indices, changes = sparse.child("indices"), sparse.whole("count")
            if changes > count or (index_kind := _component(indices)).kind != "u":
                sparse.refuse("does not fit its accessor")
            changed = self._read(indices, index_kind, changes, 1)[:, 0]
            if changes and changed.max() >= count:
                sparse.refuse("does not fit its accessor")
            rows[changed] = self._read(sparse.child("values"), kind, changes, width)
        return rows

    def floats(self, index: int, widths: tuple[int, ...], picked: NDArray[Any]) -> NDArray[Any]:
        """Return some rows of an accessor, as 32-bit floats."""
        accessor, rows = self.root.item("accessors", index), self.rows(index, widths)
        if len(picked) and picked.max() >= len(rows):
            accessor.refuse("has fewer values than are used")
        values: NDArray[Any] = rows[picked].astype(np.float32)
        if rows.dtype.kind != "f" and accessor.flag("normalized"):
            values = np.maximum(values / np.float32(np.iinfo(rows.dtype).max), -1)
        return values

    def _read(self, entry: Entry, kind: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        data, start = self.view(index := entry.whole("bufferView")), entry.whole("byteOffset", 0)
        size = width * kind.itemsize
        stride = self.root.item("bufferViews", index).whole("byteStride", 0) or size
        if not count:
            return np.zeros((0, width), kind)
        if stride < size or start + (count - 1) * stride + size > len(data):
            entry.refuse("runs past the end of its buffer view")
        return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))


def _component(entry: Entry) -> np.dtype[Any]:
    if (code := entry.whole("componentType")) not in COMPONENTS:
        entry.refuse("is unknown", "componentType")
    return np.dtype(COMPONENTS[code])


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < HEADER.size + CHUNK.size or HEADER.unpack_from(data)[2] > len(data):
        raise MapError("it is cut short")
    if HEADER.unpack_from(data)[1] != 2:
        raise MapError("it is not glTF 2.0")
    chunks, at = dict[bytes, memoryview](), HEADER.size
    while len(chunks) < 2 and at + CHUNK.size <= len(data):
        size, kind = CHUNK.unpack_from(data, at)
        if kind in chunks or (at := at + CHUNK.size + size) > len(data):
            raise MapError("it is cut short, or damaged")
        chunks[kind] = memoryview(data)[at - size : at]
    return bytes(chunks.get(JSON_CHUNK, b"")).rstrip(b"\0"), chunks.get(BINARY_CHUNK)


def _parse(text: bytes) -> object:
    if text.startswith(b"version https://git-lfs"):
        raise MapError("it is only a Git LFS pointer. Run `git lfs pull`")
    if not text.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        raise MapError("it is not glTF: neither a .glb nor JSON in UTF-8")
    if sum(map(text.count, (b",", b"[", b"{"))) > JSON_VALUES_MAX:
        raise MapError(f"it has over {JSON_VALUES_MAX:,} JSON values, which is the limit")
    try:
        return json.loads(text.decode("utf-8-sig"))
    except UnicodeError:
        raise MapError("its JSON is not in UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise MapError(f"its JSON is damaged ({error})") from None
