"""Edits Linux programs: the paths that tie one to a computer, and its debugging data."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

from godot_export.build import ExportError

_MAGIC = b"\x7fELF\x02\x01"  # 64 bits, little-endian.
_PROGRAM_HEADERS = struct.Struct("<32xQ14xHH")  # Their offset, size and count.
_SECTION_HEADERS = struct.Struct("<40xQ10xHH")
_SECTION_FIELDS = (slice(0x28, 0x30), slice(0x3C, 0x40))  # Where the sections are listed.
_SEGMENT = struct.Struct("<I4xQQ8xQ")
_PT_LOAD, _PT_DYNAMIC, _PT_INTERP = 1, 2, 3
_DT_STRTAB, _DT_RPATH, _DT_RUNPATH = 5, 15, 29


class _Segment(NamedTuple):
    kind: int
    offset: int
    address: int
    size: int


class Executable:
    """`loader` starts it, and looks for its libraries in `search_path` first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data[: len(_MAGIC)] != _MAGIC:
                raise ExportError("The export template is not a 64-bit Linux executable.")
            self._loader, self._search_path = _locate_paths(data)
            self.loader = Path(data[self._loader].decode(errors="surrogateescape"))
            self.search_path = data[self._search_path].decode(errors="surrogateescape")

    def relocate(self, loader: str) -> None:
        """Name another loader, and no search path. Done in place, so an embedded pack survives."""
        with self.path.open("r+b") as file:
            for span, text in ((self._loader, loader), (self._search_path, "")):
                room = span.stop - span.start
                if len(text) > room:
                    raise ExportError(f"The export template has no room for the path {text}.")
                file.seek(span.start)
                file.write(text.encode().ljust(room, b"\0"))


def drop_debugging_data(path: Path) -> None:
    """Cut the file off after the last byte that is loaded. Most computers have no `strip`.

    One that has something appended, such as a signature, is left whole.
    """
    data = bytearray(path.read_bytes())
    if not data.startswith(_MAGIC):
        return
    loaded = max((each.offset + each.size for each in _segments(data)), default=0)
    start, size, count = _SECTION_HEADERS.unpack_from(data)
    if loaded and not any(data[max(loaded, start + size * count) :]):
        for field in _SECTION_FIELDS:
            data[field] = bytes(len(data[field]))
        path.write_bytes(data[:loaded])


def _segments(data: mmap.mmap | bytearray) -> list[_Segment]:
    start, size, count = _PROGRAM_HEADERS.unpack_from(data)
    return [_Segment(*_SEGMENT.unpack_from(data, start + size * n)) for n in range(count)]


def _locate_paths(data: mmap.mmap) -> tuple[slice, slice]:
    def text_at(offset: int) -> slice:
        return slice(offset, data.find(b"\0", offset))

    segments = _segments(data)
    by_kind = {segment.kind: segment for segment in segments}
    if _PT_INTERP not in by_kind:
        raise ExportError("The export template is linked statically, so it cannot load Python.")
    loader, dynamic = text_at(by_kind[_PT_INTERP].offset), by_kind[_PT_DYNAMIC]
    tags = dict(struct.iter_unpack("<qQ", data[dynamic.offset : dynamic.offset + dynamic.size]))
    search_path = tags.get(_DT_RPATH, tags.get(_DT_RUNPATH))
    if search_path is None:
        return loader, slice(0, 0)
    strings = next(
        segment.offset + tags[_DT_STRTAB] - segment.address
        for segment in segments
        if segment.kind == _PT_LOAD and 0 <= tags[_DT_STRTAB] - segment.address < segment.size
    )
    return loader, text_at(strings + search_path)
