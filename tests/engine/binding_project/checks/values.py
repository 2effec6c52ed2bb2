"""Math types, and what each kind of value becomes on its way through the engine."""

import copy
import math
import pickle
from pathlib import PurePosixPath

import numpy as np
from expect import raises

import godot
from godot import (
    AABB,
    ArrayMesh,
    Basis,
    Color,
    ConcavePolygonShape3D,
    HeightMapShape3D,
    Mesh,
    NodePath,
    PackedVector3Array,
    Plane,
    Projection,
    Quaternion,
    Rect2,
    ResourceLoader,
    StringName,
    Transform2D,
    Transform3D,
    Vector2,
    Vector2i,
    Vector3,
    Vector4,
)

gdscript = ResourceLoader.load("res://actors/caller.gd").call("new")


def echo(value):
    return gdscript.call("echo", value)


def check_vectors_do_arithmetic(tree):
    vector = Vector3(1, 2, 3)
    assert vector + Vector3.UP * 2 - vector / 2 == Vector3(0.5, 3, 1.5)
    assert 2 * vector == np.float32(2) * vector == vector * np.float64(2) == Vector3(2, 4, 6)
    assert tuple(-vector) == (-1, -2, -3)
    assert vector.cross(Vector3.UP) == Vector3(-3, 0, 1)
    assert Vector2.from_angle(0) == Vector2(1, 0)
    assert Vector2i(7, 9) % 4 == Vector2i(3, 1)
    assert not Vector3() and vector != (1, 2, 3)
    with raises(ZeroDivisionError):
        Vector2i(1, 1) / 0
    with raises(TypeError):
        vector + Vector2(1, 1)


def check_transforms_move_points(tree):
    turned = Transform3D(Basis(Vector3.UP, math.pi / 2), Vector3(10, 0, 0))
    assert (turned * Vector3.FORWARD).is_equal_approx(Vector3(9, 0, 0))
    assert turned.basis.x.is_equal_approx(Vector3.FORWARD)
    turned.origin = Vector3.ZERO
    assert turned.origin == Vector3.ZERO
    with raises(TypeError):
        turned.origin = 3


def check_values_rebuild_from_their_fields(tree):
    for value in (
        Vector2i(1, 2),
        Vector4(1, 2, 3, 4),
        Rect2(1, 2, 3, 4),
        Plane(0, 1, 0, 5),
        Quaternion(0, 1, 0, 0),
        AABB(Vector3.ONE, Vector3.UP),
        Transform2D(0.5, Vector2.ONE),
        Transform3D.FLIP_X,
        Projection.IDENTITY,
        Color("#ff8000"),
    ):
        assert type(value)(*value) == echo(value) == eval(repr(value)) == value
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
        assert {value: 1}[copy.copy(value)] == 1


def check_a_constant_cannot_be_spoilt(tree):
    zero = Vector3.ZERO
    zero.x = 5
    assert (zero.x, Vector3.ZERO.x) == (5, 0)


def check_bad_components_are_refused(tree):
    for components in (("a", 1, 2), (1, 2), (None, 1, 2)):
        with raises(TypeError):
            Vector3(*components)
    with raises(OverflowError):
        Vector2i(2**31, 0)


def check_plain_values_come_back_equal(tree):
    for value in (None, True, -(2**63), 0.1, "", b"", b"\0\xff", [1, ["x"]], {"a": {2: None}}, {}):
        assert echo(value) == value and type(echo(value)) is type(value)
    assert echo((1, 2)) == [1, 2]
    assert echo(StringName("name")) == "name"
    assert str(echo(NodePath("a/b:c"))) == "a/b:c"
    assert echo(PurePosixPath("a/b")) == "a/b"
    with raises(OverflowError):
        echo(2**64)
    with raises(TypeError, "got set"):
        echo([{1}])


def check_text_stays_text(tree):
    for text in ("\ufeffmark", "héllo 🐍", "x" * 10_000):
        assert echo(text) == text
    assert echo("a\0b\ud800c") == "a\ufffdb\ufffdc"


def check_a_list_that_holds_itself_is_refused(tree):
    endless = []
    endless.append(endless)
    with raises(RecursionError):
        echo(endless)


def check_numpy_scalars_are_numbers(tree):
    assert echo([np.int8(3), np.float32(0.5), np.True_]) == [3, 0.5, True]
    assert Vector3(*np.arange(3)) == Vector3(0, 1, 2)
    assert godot.clampi(np.uint64(9), 0, np.int16(4)) == 4
    tree.paused = np.False_


def check_packed_arrays_are_numpy_arrays(tree):
    faces = np.arange(18.0).reshape(3, 6)[:, ::2]
    shape = ConcavePolygonShape3D()
    shape.set_faces(faces)
    assert shape.get_faces().dtype == np.float32 and (shape.get_faces() == faces).all()
    shape.set_faces([Vector3.UP, Vector3.ONE, (0, 0, 1)])
    assert shape.get_faces().tolist() == [[0, 1, 0], [1, 1, 1], [0, 0, 1]]
    shape.set_faces([])
    assert shape.get_faces().shape == (0, 3)
    assert (np.asarray(PackedVector3Array(faces)) == faces).all()
    for dtype in ("int32", "int64", "float32", "float64"):
        assert echo(np.arange(3, dtype=dtype)).dtype == dtype


def check_a_packed_type_can_be_named(tree):
    arrays = [None] * Mesh.ARRAY_MAX
    arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(np.eye(3))
    mesh = ArrayMesh()
    mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
    assert (mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX] == np.eye(3)).all()
    assert gdscript.call("type_of", godot.PackedStringArray(["a"])) == "PackedStringArray"
    with raises(TypeError, "name the type"):
        echo(np.eye(3))


def check_packed_arrays_refuse_what_they_would_mangle(tree):
    with raises(TypeError, r"\(n, 3\)"):
        ConcavePolygonShape3D().set_faces(np.zeros((3, 2)))
    with raises(TypeError):
        HeightMapShape3D().map_data = b"1234"
    with raises(TypeError):
        godot.PackedInt32Array([0.5])
    with raises(OverflowError):
        godot.PackedByteArray([256])
