"""Lets a layout be declared once, as a numpy dtype, and still be packed one record at a time."""

import struct
from typing import Any

import numpy as np

_SIGNED_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}


def struct_of(layout: np.dtype[Any]) -> struct.Struct:
    """Take a packed, little-endian layout of whole numbers."""
    codes = ""
    for name in layout.names or ():
        code = _SIGNED_CODES[layout[name].itemsize]
        codes += code.upper() if layout[name].kind == "u" else code
    return struct.Struct(f"<{codes}")
