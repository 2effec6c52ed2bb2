"""`node.position.x = 3`, and values as the keys of dictionaries."""

import gc
import weakref

from actors.turret import Turret
from expect import raises

from godot import (
    CharacterBody3D,
    Color,
    PackedInt32Array,
    Resource,
    StandardMaterial3D,
    StringName,
    StyleBoxFlat,
    Transform3D,
    Vector2i,
    Vector3,
    VisualShaderNodeVec4Constant,
    export,
    exposed,
    load,
)

HOT = 3000  # Enough rounds for Python to specialise a loop's bytecode, or to compile it.
gdscript = load("../actors/caller.gd").new()


def check_a_member_of_a_property_is_written_through(tree):
    body = CharacterBody3D()
    for step in range(HOT):
        body.velocity.x = step
        body.velocity.y += 1
        body.velocity[2] -= 1
        body.transform.origin.x += 1
        body.transform.basis[1].y = 2
        body.transform.origin += Vector3.UP
    assert body.velocity == Vector3(HOT - 1, HOT, -HOT)
    assert (body.position, body.scale) == (Vector3(HOT, HOT, 0), Vector3(1, 2, 1))
    body.velocity.x = body.velocity.y = 0
    body.velocity.z, body.position.z = 4, 5
    assert (body.velocity, body.position.z) == (Vector3(0, 0, 4), 5)
    body.free()


def check_a_property_whose_getter_is_hidden_is_written_through(tree):
    node = VisualShaderNodeVec4Constant()
    node.constant_v4.y = 2
    assert node.constant_v4.y == 2
    material = StandardMaterial3D()
    material.albedo_color.a8 = 0
    assert material.albedo_color == Color(1, 1, 1, 0)


def check_a_value_in_a_variable_is_a_copy(tree):
    def nudge(given):
        given.x = 1

    body = Turret()
    for _ in range(HOT):
        position = body.position
        position.x = 3
        position.y += 1 if body else 2
        whole = body.transform
        whole.origin.z = 4
        part = body.transform.origin
        part.x = 5
        nudge(body.position)
        body.kept, listed = body.position, [body.position]
        body.kept.x = listed[0].x = 6
        (named := body.position).x = 7
        [place for place in (body.position,) if setattr(place, "x", 8)]
    exec("at = body.position; at.x = 9", {"body": body})
    assert body.transform == Transform3D()
    assert (position, whole.origin, part.x) == (Vector3(3, 1, 0), Vector3(0, 0, 4), 5)
    assert (body.kept.x, listed[0].x, named.x) == (6, 6, 7)
    body.free()


def check_a_change_to_an_exported_property_runs_its_setter(tree):
    @exposed
    class Lamp(Resource):
        _tint = Color.WHITE

        @export(Color)
        @property
        def tint(self):
            return self._tint

        @tint.setter
        def tint(self, colour):
            self._tint = colour.clamp()

    lamp = Lamp()
    lamp.tint.a = -3
    assert (lamp.tint.a, Lamp().tint.a) == (0, 1)


def check_a_vector_in_a_classs_body_is_each_instances_own(tree):
    @exposed
    class Sight(Resource):
        aim = Vector3.ZERO

    first, second = Sight(), Sight()
    first.aim.x = 1
    first.aim.y = 2
    assert (first.get("aim"), second.aim, Sight.aim) == (Vector3(1, 2, 0), Vector3(), Vector3())


def check_a_change_that_would_be_lost_is_an_error(tree):
    body = CharacterBody3D()
    with raises(TypeError, "copy of a Vector3 that nothing keeps"):
        body.get_velocity().x = 3
    with raises(TypeError, "copy of a Transform3D"):
        body.get_transform().origin.x = 3
    with raises(TypeError, "copy of a Vector3"):
        Vector3.ZERO.x = 3
    with raises(TypeError):
        body.velocity.x = "fast"
    with raises(IndexError):
        body.velocity[3] = 1
    body.free()
    with raises(ReferenceError, "freed"):
        StyleBoxFlat().bg_color.r = 1


def check_a_value_does_not_keep_its_object_alive(tree):
    @exposed
    class Painted(StandardMaterial3D):
        pass

    paint = Painted()
    paint.original, watch = paint.albedo_color, weakref.ref(paint)
    del paint
    gc.collect()
    assert watch() is None


def check_keys_come_back_as_they_went_in(tree):
    packed = PackedInt32Array([1])
    table = {(1, (2, "a")): 3, Vector2i(1, 2): 4, b"x": 5, None: 6, Resource(): 7, packed: 8}
    assert gdscript.echo(table) == table


def check_keys_that_cannot_cross_are_named(tree):
    shop = load("../actors/shop.gd").new()
    with raises(ValueError, r"its key 1\.0 equals an earlier one"):
        shop.awkward("numbers")
    with raises(TypeError, "Dictionary in a key"):
        shop.awkward("nested")
    with raises(ValueError, "to the engine, the key StringName"):
        gdscript.echo({"a": 1, StringName("a"): 2})
    shop.free()


def check_a_key_cannot_be_changed_in_place(tree):
    cell, turn = Vector2i(1, 2), Transform3D()
    visited = {cell, turn}
    with raises(TypeError, "used as a key"):
        cell.x += 1
    with raises(TypeError, "Transform3D has been used as a key"):
        turn.origin.x = 1
    cell += Vector2i(1, 0)
    cell.y = 0
    assert visited == {Vector2i(1, 2), Transform3D()}
