"""A recording's outer layer: a signature, then checksummed chunks of three compressed sections.

Chunks are only ever appended, so whatever precedes a crash can be read. The signature and the
version that follows it are the same in every format.
"""

import io
import itertools
import struct
import zlib
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import BinaryIO, NamedTuple

VERSION = 3
"""Each format only adds to the last, so one reader opens them all."""
SIGNATURE = b"\x89Constrictor replay\r\n\x1a\n"
"""As in PNG, the odd bytes show up a transfer that took the file for text."""
_VERSION = struct.Struct("<H")
OPENING = SIGNATURE + _VERSION.pack(VERSION)

FILE_BYTES_MAX = 1024**3
SECTION_BYTES_MAX = 8 * 1024**2
"""Whether packed or not."""

_SIZES = struct.Struct("<4I")  # of the three sections; then the CRC-32 of all three
_CRC = struct.Struct("<I")  # of the above, so that a damaged size does not pass for a crash
_HEAD_BYTES = _SIZES.size + _CRC.size
_LZMA2 = 0x21
_FILTERS = [{"id": _LZMA2, "preset": 6, "dict_size": 1 << 18, "lc": 0, "pb": 0}]


class RecordingError(Exception):
    """The file's fault, not ours. The text goes after the file's name."""


def damaged(how: str) -> RecordingError:
    return RecordingError(f"is damaged: {how}")


class Extent(NamedTuple):
    """Where a packed section lies in its file."""

    offset: int
    size: int


def pack_chunk(sections: Sequence[bytes]) -> bytes:
    lzma = _load_lzma()
    packed = [lzma.compress(raw, lzma.FORMAT_RAW, filters=_FILTERS) for raw in sections]
    contents = b"".join(packed)
    sizes = _SIZES.pack(*map(len, packed), zlib.crc32(contents))
    return sizes + _CRC.pack(zlib.crc32(sizes)) + contents


def find_chunks(file: BinaryIO) -> Iterator[list[Extent]]:
    """Yield each whole chunk's sections, once its checksum has passed."""
    file_bytes = file.seek(0, io.SEEK_END)
    _check_opening(file, file_bytes)
    file.seek(-_HEAD_BYTES, io.SEEK_END)
    ends_blank = not any(file.read(_HEAD_BYTES))  # What a power cut leaves of unsaved writes.
    offset = len(OPENING)
    while offset + _HEAD_BYTES <= file_bytes:
        file.seek(offset)
        head = file.read(_HEAD_BYTES).ljust(_HEAD_BYTES, b"\0")
        *sizes, crc = _SIZES.unpack_from(head)
        is_sound = head[_SIZES.size :] == _CRC.pack(zlib.crc32(head[: _SIZES.size]))
        if is_sound and max(sizes) > SECTION_BYTES_MAX:
            raise damaged(f"the chunk at byte {offset} is too large")
        if is_sound and offset + _HEAD_BYTES + sum(sizes) > file_bytes:
            return
        if not is_sound or zlib.crc32(file.read(sum(sizes))) != crc:
            if ends_blank:
                return
            raise damaged(f"the chunk at byte {offset} fails its checksum")
        *starts, offset = itertools.accumulate(sizes, initial=offset + _HEAD_BYTES)
        yield list(map(Extent, starts, sizes))


def read_section(file: BinaryIO, span: Extent) -> bytes:
    lzma = _load_lzma()
    file.seek(span.offset)
    unpacker = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=_FILTERS)
    try:
        raw: bytes = unpacker.decompress(file.read(span.size), SECTION_BYTES_MAX + 1)
    except lzma.LZMAError:
        raise damaged(f"the section at byte {span.offset} does not unpack") from None
    if len(raw) > SECTION_BYTES_MAX or not unpacker.eof:
        raise damaged(f"the section at byte {span.offset} is unfinished or too large")
    return raw


def _load_lzma() -> ModuleType:
    """Some Pythons are built without it, which must cost their users only recordings."""
    try:
        import lzma
    except ImportError:
        raise OSError(0, "this Python was built without its lzma module") from None
    return lzma


def _check_opening(file: BinaryIO, file_bytes: int) -> None:
    file.seek(0)
    opening = file.read(len(OPENING))
    if len(opening) < len(OPENING) or not opening.startswith(SIGNATURE):
        raise RecordingError("is not a Constrictor recording" if opening else "is empty")
    (version,) = _VERSION.unpack_from(opening, len(SIGNATURE))
    if not 1 <= version <= VERSION:
        known = f"this release reads formats 1 to {VERSION}"
        raise RecordingError(f"is in format {version}, and {known}; update the game")
    if file_bytes > FILE_BYTES_MAX:
        raise RecordingError(f"is over {FILE_BYTES_MAX // 1024**3} GiB, which no recording is")
