"""Measures a texture without decoding it, since a few kilobytes can unpack to gigabytes."""

import struct
import zlib

from constrictor.maps.level import Picture

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_PNG_CHUNKS_KEPT = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
_JPEG_SCANS_MAX = 100
"""A progressive decoder goes over the whole picture for each. Encoders write about ten."""
_PARTS_MAX = 20_000


def measure(data: bytes) -> tuple[Picture, int, int]:
    """Return the picture, its width and its height. Raises ValueError, with the reason."""
    try:
        if data.startswith(PNG):
            return _measure_png(data)
        if data.startswith(JPEG):
            return _measure_jpeg(data)
    except struct.error:
        raise ValueError("is cut short") from None
    raise ValueError("is neither PNG nor JPEG")


def _measure_png(data: bytes) -> tuple[Picture, int, int]:
    """Also drops the chunks that hold no pixels: some of those are compressed too."""
    kept, at = [PNG], len(PNG)
    for number in range(_PARTS_MAX):
        size, kind = struct.unpack_from(">I4s", data, at)
        (checksum,) = struct.unpack_from(">I", data, end := at + 8 + size)
        if (kind == b"IHDR") != (number == 0) or zlib.crc32(data[at + 4 : end]) != checksum:
            break
        kept += [data[at : end + 4]] * (kind in _PNG_CHUNKS_KEPT)
        if kind == b"IEND":
            width, height = struct.unpack_from(">II", kept[1], 8)
            return Picture("image/png", b"".join(kept)), width, height
        at = end + 4
    raise ValueError("is damaged")


def _measure_jpeg(data: bytes) -> tuple[Picture, int, int]:
    """Accepts only segments laid end to end, so that a decoder finds the same frame header."""
    at = 2
    for _ in range(_PARTS_MAX):
        lead, kind, size, _, height, width = struct.unpack_from(">BBHBHH", data, at)
        if kind in _JPEG_FRAMES and lead == 0xFF and data.count(b"\xff\xda", at) <= _JPEG_SCANS_MAX:
            return Picture("image/jpeg", data), width, height
        if lead != 0xFF or size < 2 or not (kind in (0xC4, 0xDB, 0xDD) or 0xE0 <= kind < 0xFF):
            break
        at += 2 + size
    raise ValueError("is damaged, or an unusual kind of JPEG")
