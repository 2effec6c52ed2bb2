"""Calling the engine's classes, and how long their objects live."""

import gc
import subprocess
import sys
import threading
import weakref

from actors.turret import Turret
from expect import raises

import _godot
import godot
from godot import (
    OS,
    BoxShape3D,
    ClassDB,
    CollisionShape3D,
    FreedObjectError,
    Input,
    Label,
    Node,
    Node3D,
    OmniLight3D,
    Performance,
    PhysicsRayQueryParameters3D,
    RefCounted,
    Resource,
    ResourceLoader,
    Shape3D,
    StaticBody3D,
    Vector3,
    WorkerThreadPool,
    exposed,
    instance_from_id,
    is_instance_valid,
)


@exposed
class Note(Resource):
    def __init__(self, text="blank"):
        self.text = text


def check_every_class_and_method_is_there(tree):
    for name in ClassDB.get_class_list():
        if name in dir(godot) and name != "EditorInterface":
            found = getattr(godot, name)
            for method in ClassDB.class_get_method_list(name, True):
                is_private = method["name"].startswith("_")
                takes_pointer = any(
                    argument["hint"] == godot.PROPERTY_HINT_INT_IS_POINTER
                    for argument in (*method["args"], method["return"])
                )
                spellings = (method["name"], method["name"] + "_")
                assert is_private or takes_pointer or any(hasattr(found, s) for s in spellings)
    assert len(dir(godot)) > 1500
    assert (2, ord("W"), 0) == (Input.MOUSE_MODE_CAPTURED, godot.KEY_W, godot.OK)
    with raises(ImportError, "EditorInterface"):
        from godot import EditorInterface  # noqa: F401


def check_properties_read_and_write(tree):
    light, label = OmniLight3D(), Label.new()
    light.light_energy, label.text, label.anchors_preset = 2.5, "hi", Label.PRESET_CENTER
    assert (light.get_param(light.PARAM_ENERGY), label.get_text()) == (2.5, "hi")
    with raises(AttributeError):
        label.txet = "misspelt"
    light.free()
    label.free()


def check_wrong_arguments_are_type_errors(tree):
    root = tree.root
    with raises(TypeError, "add_child.. argument 'node': expected Node, got Resource"):
        root.add_child(Resource())
    with raises(TypeError, "expected int, got float"):
        root.get_child(0.0)
    with raises(TypeError, "expected StringName, got int"):
        root.name = 3
    with raises(TypeError, "at least 1"):
        root.add_child()
    with raises(TypeError, "at most 0"):
        root.get_parent(1)
    with raises(TypeError, "expected RID"):
        PhysicsRayQueryParameters3D().exclude = [1]
    with raises(TypeError, "instance of"):
        Node3D.get_position(root)
    with raises(TypeError, "only the engine"):
        Shape3D()
    with raises(TypeError, "takes no arguments"):
        Label("text")
    with raises(TypeError):
        _godot.Wrapper()


def check_a_ray_finds_the_very_object(tree):
    body, collider = StaticBody3D(), CollisionShape3D()
    collider.shape = BoxShape3D()
    body.add_child(collider)
    tree.root.add_child(body)
    space = body.get_world_3d().direct_space_state
    query = PhysicsRayQueryParameters3D.create(Vector3(0, 5, 0), Vector3.ZERO)
    hit = space.intersect_ray(query)
    assert hit["collider"] is body and hit["position"].is_equal_approx(Vector3(0, 0.5, 0))
    query.from_ = Vector3(6, 0, 0)
    side = space.intersect_ray(query)
    assert side == space.call("intersect_ray", query) != hit
    assert side["normal"].is_equal_approx(Vector3.RIGHT)
    query.exclude = [body.get_rid()]
    assert space.intersect_ray(query) == {}
    body.free()


def check_a_freed_object_raises(tree):
    for node in (Node3D(), Turret()):
        node.free()
        assert not node and not is_instance_valid(node) and "freed" in repr(node)
        with raises(FreedObjectError):
            node.get_name()
        with raises(FreedObjectError):
            tree.root.add_child(node)
        with raises(FreedObjectError):
            node.free()
    with raises(TypeError):
        RefCounted().free()


def check_a_reference_lives_while_either_side_holds_it(tree):
    note = Note("kept")
    identity, watch = note.get_instance_id(), weakref.ref(note)
    tree.set_meta("note", note)
    del note
    gc.collect()
    note = tree.get_meta("note")
    assert note is watch() and note.text == "kept"
    tree.remove_meta("note")
    assert instance_from_id(identity) is note
    del note
    assert watch() is None and instance_from_id(identity) is None


def check_a_reference_that_the_engine_drops_last_is_freed(tree):
    tree.set_meta("note", Note().duplicate())
    identity = tree.get_meta("note").get_instance_id()
    tree.remove_meta("note")
    yield
    assert instance_from_id(identity) is None


def check_a_python_cycle_of_references_is_collected(tree):
    note = Note()
    note.text = note
    identity = note.get_instance_id()
    del note
    gc.collect()
    assert instance_from_id(identity) is None


def check_ten_thousand_scenes_leak_nothing(tree):
    scene = ResourceLoader.load("res://actors/turret.tscn")

    def usage_after(count):
        for _ in range(count):
            turret = scene.instantiate()
            tree.root.add_child(turret)
            tree.process_frame.connect(turret.scaled)
            turret.fired.connect(lambda damage, owner=turret: owner)
            turret.fired.emit([b"bytes", {"note": Note(), "at": turret.transform}])
            turret.free()
        yield
        yield
        gc.collect()
        objects = Performance.get_monitor(Performance.OBJECT_COUNT)
        return objects, sys.getallocatedblocks(), OS.get_static_memory_usage()

    def usage_after_batches(count):
        for _ in range(count - 1):
            yield from usage_after(2000)
        return (yield from usage_after(2000))

    before = yield from usage_after_batches(1)
    after = yield from usage_after_batches(5)
    objects, python_blocks, engine_bytes = (b - a for a, b in zip(before, after, strict=True))
    assert objects == 0 and python_blocks < 500 and engine_bytes < 10_000, (before, after)


def check_python_threads_run_between_calls(tree):
    finished = threading.Event()
    threading.Timer(0.01, finished.set).start()
    OS.delay_msec(500)
    assert finished.is_set()


def check_engine_threads_call_python(tree):
    seen = []
    task = WorkerThreadPool.add_group_task(lambda index: seen.append(Note(index).text), 200)
    WorkerThreadPool.wait_for_group_task_completion(task)
    assert sorted(seen) == list(range(200))


def check_a_subprocess_gets_the_same_packages(tree):
    command = [sys.executable, "-c", "import numpy; print(numpy.__file__)"]
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert found.strip() == __import__("numpy").__file__


def check_a_node_is_fetched_with_its_type(tree):
    assert tree.root.get_node_as("Scoreboard", Node).points == 7
    with raises(TypeError, "is a Scoreboard, not a Label"):
        tree.root.get_node_as("Scoreboard", Label)
    with raises(LookupError, "no node at 'Nowhere'"):
        tree.root.get_node_as("Nowhere", Node)
