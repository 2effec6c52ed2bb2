"""The conversions that the core leaves to Python. numpy is imported only when it is needed."""

import enum
import os
import sys

import _godot
from godot_bridge.api_format import PACKED_LAYOUTS, VARIANT_TYPE_NAMES
from godot_bridge.engine.shared_containers import SharedContainer, SharedList

_FLAT_TYPES = {dtype: name for name, (dtype, shape) in PACKED_LAYOUTS.items() if not shape}


def simplify(value: object) -> object:
    """Return an equivalent that the core can convert, or `value` itself if there is none."""
    if isinstance(value, SharedContainer):
        return value.in_engine
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, enum.Enum):
        return value.value
    np = sys.modules.get("numpy")
    if np and isinstance(value, np.generic | np.ndarray):
        if value.ndim == 0:
            plain = value.item()
            return value if isinstance(plain, np.generic) else plain
        if value.ndim == 1 and value.dtype.name in _FLAT_TYPES:
            return getattr(_godot, _FLAT_TYPES[value.dtype.name])(value)
        raise TypeError(
            f"an array of {value.dtype} with shape {value.shape} has no one meaning here; "
            "name the type, as in PackedVector3Array(array)"
        )
    return value


def as_packed(value: object, packed_type: int) -> object:
    """Return a buffer laid out as the packed type is: `value` itself, if it already is."""
    import numpy as np

    name = VARIANT_TYPE_NAMES[packed_type]
    dtype, element_shape = PACKED_LAYOUTS[name]
    if name == "PackedByteArray" and isinstance(value, bytearray | memoryview):
        return value if memoryview(value).c_contiguous else bytes(value)
    if not isinstance(value, np.ndarray | list | tuple | range | SharedList):
        raise TypeError(f"expected an array or a list for {name}, got {type(value).__name__}")
    array = np.asarray(value)
    if array.size == 0:
        return b""
    holds_integers = "int" in dtype
    if array.shape[1:] != element_shape or array.ndim == 0:
        shape = ", ".join(map(str, ("n", *element_shape)))
        raise TypeError(f"{name} needs the shape ({shape}), got {array.shape}")
    if array.dtype.kind not in ("biu" if holds_integers else "biuf"):
        raise TypeError(f"{name} cannot hold {array.dtype}")
    if holds_integers and not np.can_cast(array.dtype, dtype):
        limits = np.iinfo(dtype)
        if int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise OverflowError(f"{name} holds {limits.min} to {limits.max}")
    return np.ascontiguousarray(array, dtype)


def empty_packed(packed_type: int, count: int) -> object:
    import numpy as np

    dtype, element_shape = PACKED_LAYOUTS[VARIANT_TYPE_NAMES[packed_type]]
    return np.empty((count, *element_shape), dtype)
