"""The form in which the build hands the engine's API to the running game.

It is marshalled, with each class marshalled again inside, so that start-up decodes only the
classes that scripts use. This module needs no engine: the build imports it too.
"""

import keyword
from enum import IntFlag
from typing import Any, TypedDict

API_FILE_NAME = "api.marshal"

# In the order of the engine's Variant.Type. As a parameter's type, 0 accepts anything.
VARIANT_TYPE_NAMES = (  # noqa: SIM905
    "Variant bool int float String Vector2 Vector2i Rect2 Rect2i Vector3 Vector3i Transform2D "
    "Vector4 Vector4i Plane Quaternion AABB Basis Transform3D Projection Color StringName NodePath "
    "RID Object Callable Signal Dictionary Array PackedByteArray PackedInt32Array PackedInt64Array "
    "PackedFloat32Array PackedFloat64Array PackedStringArray PackedVector2Array PackedVector3Array "
    "PackedColorArray PackedVector4Array"
).split()
VARIANT_TYPES = {name: number for number, name in enumerate(VARIANT_TYPE_NAMES)}
# A packed type's dtype, and the shape of one element.
PACKED_LAYOUTS: dict[str, tuple[str, tuple[int, ...]]] = {
    "PackedByteArray": ("uint8", ()),
    "PackedInt32Array": ("int32", ()),
    "PackedInt64Array": ("int64", ()),
    "PackedFloat32Array": ("float32", ()),
    "PackedFloat64Array": ("float64", ()),
    "PackedVector2Array": ("float32", (2,)),
    "PackedVector3Array": ("float32", (3,)),
    "PackedVector4Array": ("float32", (4,)),
    "PackedColorArray": ("float32", (4,)),
}

NO_RESULT = -1
REFERENCE_RESULT = -2  # A virtual method returns a RefCounted differently from other objects.


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


class MethodFlag(IntFlag):
    STATIC = 1
    VARARG = 2
    MAY_WAIT = 4  # The GIL is released for the call.
    RETURNS_RECORD = 8  # Its Dictionary is empty or has one fixed set of keys, converted once.
    FORWARDS = 16  # It hands its arguments on, to a method or to a signal's listeners.


# Name, Variant type, an array's element type, an object's class.
ParameterData = tuple[str, int, int, str]
# A plain value, or a tuple of a value type's name and its constructor's arguments.
Default = Any
# Engine name, hash, flags, count of required parameters, result type, parameters, and the defaults
# of the parameters that are not required.
MethodData = tuple[str, int, int, int, int, tuple[ParameterData, ...], tuple[Default, ...]]
# Engine name, getter, setter, and the index that both take first, if any.
PropertyData = tuple[str, str, str, int | None]
# Whether it must be overridden, result type, parameter types.
VirtualData = tuple[bool, int, bytes]


class ClassData(TypedDict):
    parent: str
    is_instantiable: bool
    constants: dict[str, int]
    methods: dict[str, MethodData]
    properties: dict[str, PropertyData]
    signals: list[str]
    virtuals: dict[str, VirtualData]


class ValueData(TypedDict):
    constructors: list[tuple[str, ...]]  # The names of each one's parameters.
    constants: list[str]
    enum_values: dict[str, int]
    methods: dict[str, MethodData]


class ApiData(TypedDict):
    classes: dict[str, bytes]
    values: dict[str, ValueData]
    singletons: set[str]
    constants: dict[str, int]
    utilities: dict[str, MethodData]
