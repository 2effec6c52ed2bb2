"""Dresses a Windows program in another's icon and version, and says if it opens a console."""

import struct
from collections.abc import Iterator

from godot_export.build import ExportError

WINDOWED, CONSOLE = 2, 3
_PE32_PLUS = 0x20B
# Offsets in the optional header.
_ALIGNMENTS, _IMAGE_SIZE, _HEADERS_SIZE, _SUBSYSTEM, _RESOURCES = 32, 56, 60, 68, 128
_SECTION = struct.Struct("<8s4I12xI")  # Name; size and address in memory; size and offset; flags.
_READ_ONLY_DATA = 0x40000040
_IS_FOLDER = 0x80000000


class _Image:
    def __init__(self, data: bytes) -> None:
        self.data = bytearray(data)
        self.start = self.word(0x3C)
        self.optional = self.start + 24
        if self.word(self.start) != 0x4550 or self.word(self.optional) & 0xFFFF != _PE32_PLUS:
            raise ExportError("The export template is not a 64-bit Windows program.")
        count, optional_size = struct.unpack_from("<H12xH", data, self.start + 6)
        self.table_end = self.optional + optional_size + count * _SECTION.size
        self.sections = list(
            _SECTION.iter_unpack(data[self.optional + optional_size : self.table_end])
        )

    def word(self, offset: int) -> int:
        return int.from_bytes(self.data[offset : offset + 4], "little")


def dress(program: bytes, model: bytes, subsystem: int) -> bytes:
    """Return `program` with a copy of `model`'s resources, which the editor has filled in."""
    image, source = _Image(program), _Image(model)
    struct.pack_into("<H", image.data, image.optional + _SUBSYSTEM, subsystem)
    address = source.word(source.optional + _RESOURCES)
    for _, size, start, stored, offset, _ in source.sections:
        if start <= address < start + size:
            resources = source.data[offset + address - start : offset + min(size, stored)]
            _append(image, resources, address)
    return bytes(image.data)


def _append(image: _Image, resources: bytearray, former_address: int) -> None:
    data, optional = image.data, image.optional
    if image.table_end + _SECTION.size > image.word(optional + _HEADERS_SIZE):
        raise ExportError("The starter has no room for an icon.")
    in_memory, on_disk = struct.unpack_from("<II", data, optional + _ALIGNMENTS)
    address, size = image.word(optional + _IMAGE_SIZE), len(resources)
    for leaf in set(_leaves(resources, 0)):
        (place,) = struct.unpack_from("<I", resources, leaf)
        struct.pack_into("<I", resources, leaf, place - former_address + address)
    data += bytes(-len(data) % on_disk)
    resources += bytes(-size % on_disk)
    section = b".rsrc", size, address, len(resources), len(data), _READ_ONLY_DATA
    _SECTION.pack_into(data, image.table_end, *section)
    struct.pack_into("<H", data, image.start + 6, len(image.sections) + 1)
    struct.pack_into("<I", data, optional + _IMAGE_SIZE, address + size + -size % in_memory)
    struct.pack_into("<II", data, optional + _RESOURCES, address, size)
    data += resources


def _leaves(resources: bytearray, folder: int) -> Iterator[int]:
    """Yield where each resource's address is stored. Only those change when the tree moves."""
    for number in range(sum(struct.unpack_from("<HH", resources, folder + 12))):
        (target,) = struct.unpack_from("<I", resources, folder + 20 + 8 * number)
        if target & _IS_FOLDER:
            yield from _leaves(resources, target - _IS_FOLDER)
        else:
            yield target
