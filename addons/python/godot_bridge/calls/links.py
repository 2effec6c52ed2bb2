"""Python's half of core/links.c: what becomes of an edit that the engine made to a container."""

from functools import partial
from operator import is_
from typing import Any

import _godot
from godot_bridge.api_format import VARIANT_TYPE_NAMES, VARIANT_TYPES
from godot_bridge.declarations.kinds import ANY, Kind, ListOf
from godot_bridge.engine.conversion import simplify
from godot_bridge.engine.shared_containers import SharedList

_SCALARS = {bool, int, float, str}
_PACKED = range(VARIANT_TYPES["PackedByteArray"], len(VARIANT_TYPES))


def apply_edit(own: Any, before: Any, kind: Kind | None, edit: tuple[Any, Any]) -> None:
    """`before` is a copy of `own` from when both sides last agreed."""
    removed, added = edit
    added = (kind or ANY).take(added)
    if isinstance(own, list):
        start, end = removed
        if len(own) < end or not all(map(is_, own[:end], before)):
            raise RuntimeError(
                "Python and GDScript changed one list at once; Python's change holds"
            )
        own[start:end] = added
    elif isinstance(own, dict):
        for key in (kind or ANY).take(removed).keys() - added.keys():
            own.pop(key, None)
        own.update(added)
    else:
        own(added)


def repack(own: list[Any] | dict[Any, Any], types: dict[int, int]) -> object:
    """Return a copy in which each item that was a packed array is one of that type again."""

    def restored(item: object) -> object:
        packed_type = types.get(id(item))
        return getattr(_godot, VARIANT_TYPE_NAMES[packed_type])(item) if packed_type else item

    if isinstance(own, dict):
        return {key: restored(item) for key, item in own.items()}
    return list(map(restored, own))


def lend_attribute(instance: object, name: str, kind: Kind) -> object:
    """Return an attribute for the engine. An edit in place reaches Python, or else is an error."""
    value = getattr(instance, name, None)
    if value is None or (type(value) in _SCALARS and kind.fits(value)):
        return value
    lent = kind.give(value)
    if isinstance(value, tuple):
        lent = lent if isinstance(lent, _godot.Array) else ListOf(ANY).give(value)
        SharedList(lent).make_read_only()
    elif lent is not value or isinstance(value, bytes | bytearray) or hasattr(value, "dtype"):
        lent = _godot.PackedByteArray(lent) if isinstance(lent, bytes | bytearray) else lent
        lent = simplify(lent)
        if VARIANT_TYPES.get(type(lent).__name__) in _PACKED:
            _godot.watch_packed(lent, partial(_store_packed, instance, name, [value]))
    return lent


def _store_packed(instance: object, name: str, latest: list[Any], edited: Any) -> None:
    """A packed array has no twin in Python that could be changed in place, so it is replaced."""
    if getattr(instance, name, None) is latest[0]:  # Or it has been given another value since.
        latest[0] = bytearray(edited) if isinstance(latest[0], bytearray) else edited
        setattr(instance, name, latest[0])
