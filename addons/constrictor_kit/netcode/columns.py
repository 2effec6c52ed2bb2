"""What other peers are sent of a node, rounded to whole numbers, and how it is blended again."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import godot
from constrictor_kit.deltas import BLOB, Columns
from godot import (
    Basis,
    Color,
    Node2D,
    Node3D,
    Quaternion,
    Transform2D,
    Transform3D,
    Vector2,
    Vector3,
)

AnyTransform: TypeAlias = Any
"""A `Transform3D` or a `Transform2D`. The netcode uses only what both have."""
STEPS_PER_M = 256
STEPS_PER_PIXEL = 16
_STEPS_PER_RADIAN = 4096 / math.tau
_SCALE_STEPS = 1024
_OWN, _LEADING = b"p", 4
"""The kit's own columns. The busiest few go first, where one byte of a mask covers them."""
_BLENDED = float, Vector2, Vector3, Color, Quaternion


def pose_columns(node: Node3D | Node2D) -> list[int]:
    """Raises `ValueError` or `OverflowError` if the transform is not finite."""
    turn, size = _STEPS_PER_RADIAN, _SCALE_STEPS
    if isinstance(node, Node2D):
        (x, y), (wide, high), step = node.position, node.scale, STEPS_PER_PIXEL
        flat = x * step, y * step, node.rotation * turn, wide * size, high * size
        return list(map(round, flat))
    (x, y, z), (pitch, yaw, roll), (wide, high, deep) = node.position, node.rotation, node.scale
    place = x * STEPS_PER_M, y * STEPS_PER_M, z * STEPS_PER_M
    rest = yaw * turn, pitch * turn, roll * turn, wide * size, high * size, deep * size
    return list(map(round, place + rest))


def pose_width(node: Node3D | Node2D | None) -> int:
    return 0 if node is None else 5 if isinstance(node, Node2D) else 9


def pose_in(node: Node3D | Node2D, columns: Columns) -> AnyTransform:
    """No scale is quite 0, since such a transform cannot be interpolated."""
    if isinstance(node, Node2D):
        x, y, angle, wide, high = columns
        scale, place = Vector2(wide or 1, high or 1) / _SCALE_STEPS, Vector2(x, y) / STEPS_PER_PIXEL
        return Transform2D(angle / _STEPS_PER_RADIAN, scale, 0.0, place)
    x, y, z, yaw, pitch, roll, *size = columns
    basis = Basis.from_euler(Vector3(pitch, yaw, roll) / _STEPS_PER_RADIAN, node.rotation_order)
    pose = Transform3D(basis, Vector3(x, y, z) / STEPS_PER_M)
    return pose.scaled_local(Vector3(*(steps or 1 for steps in size)) / _SCALE_STEPS)


def join(own: list[int], values: Sequence[Any], steps: float) -> tuple[bytes, Columns]:
    """Return the layout and the columns. `steps` is how many a float's unit is cut into."""
    columns: list[Any] = own[:_LEADING]
    layout = _OWN * len(columns)
    for value in values:
        kind = type(value)
        if kind is bool or kind is int:
            columns.append(int(value))
            layout += b"?" if kind is bool else b"i"
        elif isinstance(value, float) and math.isfinite(value * steps):
            columns.append(round(value * steps))
            layout += b"f"
        elif (kind is Vector2 or kind is Vector3) and value.is_finite():
            columns += [round(number * steps) for number in value]
            layout += b"2." if kind is Vector2 else b"3.."
        else:
            columns.append(godot.var_to_bytes(value))
            layout += b"b"
    return layout + _OWN * (len(own) - _LEADING), columns + own[_LEADING:]


def split(layout: bytes, columns: Columns, steps: float) -> tuple[list[int], list[Any]]:
    own: list[int] = []
    values: list[Any] = []
    for at, letter in enumerate(layout.decode()):
        if letter == "p":
            own.append(columns[at])
        elif letter in "?i":
            values.append(bool(columns[at]) if letter == "?" else columns[at])
        elif letter == "f":
            values.append(columns[at] / steps)
        elif letter in "23":
            numbers = [number / steps for number in columns[at : at + int(letter)]]
            values.append(Vector2(*numbers) if letter == "2" else Vector3(*numbers))
        elif ord(letter) == BLOB:
            values.append(godot.bytes_to_var(columns[at]))
    return own, values


def blend(start: Any, end: Any, share: float, is_angle: bool) -> Any:
    """What cannot be blended changes as its moment comes."""
    if share >= 1 or type(start) is not type(end) or not isinstance(end, _BLENDED) or start == end:
        return end if share >= 1 else start
    if is_angle and type(end) is float:
        return godot.lerp_angle(start, end, share)
    if is_angle and type(end) is Vector3:
        return Vector3(*(godot.lerp_angle(a, b, share) for a, b in zip(start, end, strict=True)))
    return godot.lerp(start, end, share)
