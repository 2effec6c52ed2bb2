"""The short ways into the engine must answer as the long way does."""

import enum

import numpy as np
from checks.celled_peer import CelledPeer
from expect import raises
from godot.cells import int_cells

from godot import (
    BoxShape3D,
    CollisionShape3D,
    FreedObjectError,
    Node,
    Node3D,
    PhysicsRayQueryParameters3D,
    PhysicsShapeQueryParameters3D,
    RandomNumberGenerator,
    RayCast3D,
    SphereShape3D,
    StaticBody3D,
    Transform3D,
    Vector3,
    batch,
)


def add_box(tree):
    body, collider = StaticBody3D(), CollisionShape3D()
    collider.shape = BoxShape3D()
    body.add_child(collider)
    tree.root.add_child(body)
    return body, body.get_world_3d().direct_space_state


def assert_same(hits, answers, point_key):
    assert hits.found.tolist() == [bool(answer) for answer in answers]
    assert 0 < hits.found.sum() < len(answers)
    for array, key in ((hits.points, point_key), (hits.normals, "normal")):
        expected = [tuple(answer.get(key, Vector3())) for answer in answers]
        assert np.allclose(array, expected, atol=1e-5)


def check_batched_rays_find_what_single_ones_do(tree):
    (body, space), ray = add_box(tree), RayCast3D()
    starts, ends = np.random.default_rng(0).uniform(-2, 2, (3, 200, 2)).T  # Not contiguous.
    with raises(ValueError, "in the tree"):
        batch.cast_rays(ray, starts, ends)
    tree.root.add_child(ray)
    queries = [
        PhysicsRayQueryParameters3D.create(Vector3(*start), Vector3(*end))
        for start, end in zip(starts, ends, strict=True)
    ]
    answers = [space.call("intersect_ray", query) for query in queries]
    assert_same(batch.cast_rays(ray, starts, ends), answers, "position")
    hits, fractions = batch.measure_rays(ray, starts, ends)
    assert ((fractions < 1) == hits.found).all()
    reached = starts + (ends - starts) * fractions[:, None]
    assert np.allclose(reached, np.where(hits.found[:, None], hits.points, ends), atol=1e-4)
    assert batch.cast_rays(ray, [], []).points.shape == (0, 3)
    with raises(ValueError, "200 starts do not match 1 ends"):
        batch.cast_rays(ray, starts, ends[:1])
    with raises(TypeError, r"\(n, 3\)"):
        batch.cast_rays(ray, starts[:, :2], ends[:, :2])
    with raises(TypeError, "expected RayCast3D"):
        batch.cast_rays(body, starts, ends)
    ray.free()
    body.free()


def check_batched_transforms_are_the_nodes_own(tree):
    nodes = [RayCast3D(), RayCast3D()]
    nodes[1].position, nodes[1].rotation = Vector3(1, 2, 3), Vector3(0.1, 0.2, 0.3)
    for node, found in zip(nodes, batch.get_transforms(nodes), strict=True):
        axes = [tuple(axis) for axis in (node.basis.x, node.basis.y, node.basis.z)]
        assert np.allclose([*found[:3].T, found[3]], [*axes, tuple(node.position)])
        node.free()
    assert batch.get_transforms([]).shape == (0, 4, 3)
    with raises(ReferenceError, "freed"):
        batch.get_transforms(nodes)
    with raises(TypeError, "expected Node3D"):
        batch.get_transforms([tree])


def check_batched_shapes_touch_what_single_ones_do(tree):
    (body, space), query = add_box(tree), PhysicsShapeQueryParameters3D()
    query.shape = SphereShape3D()
    origins, answers = np.random.default_rng(0).uniform(-1.5, 1.5, (200, 3)), []
    for origin in origins:
        query.transform = Transform3D().translated(Vector3(*origin))
        answers.append(space.call("get_rest_info", query))
    assert_same(batch.get_rest_infos(space, query, origins), answers, "point")
    with raises(TypeError, "expected PhysicsShapeQueryParameters3D"):
        batch.get_rest_infos(space, PhysicsRayQueryParameters3D(), origins)
    body.free()


def check_a_plain_call_is_as_exact_and_as_strict_as_any(tree):
    node, other, random = Node3D(), Node(), RandomNumberGenerator()
    for seed in (-(2**63), -1, 2**40):
        random.set_seed(seed)
        assert random.get_seed() == random.call("get_seed") == seed
    node.set_process_priority(-5)
    node.set_visible(False)
    node.set_transform(Transform3D().rotated(Vector3.UP, 1.0))
    for getter in ("get_process_priority", "is_visible", "get_transform", "get_rotation_order"):
        assert getattr(node, getter).__call__() == node.call(getter)
    for _ in range(2):  # The first call learns the parameter's class.
        assert node.is_ancestor_of(other) is False
    with raises(TypeError, "expected Node"):
        node.is_ancestor_of(random)
    other.free()
    with raises(FreedObjectError):
        node.is_ancestor_of(other)
    node.free()


def check_names_are_never_mixed_up(tree):
    node, names = Node(), [f"name_{number}" for number in range(2000)]
    for number in range(2000):
        node.set_meta(f"name_{number}", number)  # Short-lived strings, whose addresses recur.
    assert [node.get_meta(name) for name in names] == list(range(2000))
    assert node.get_meta(enum.StrEnum("Key", ["name_7"]).name_7) == 7
    node.free()


def check_cells_answer_the_engine_and_outlive_their_array(tree):
    peer = CelledPeer()
    peer.cells[0] = 77
    peer.transfer_channel = 5
    assert (peer.get_unique_id(), peer.transfer_channel, list(peer.cells)) == (77, 5, [77, 5])
    assert CelledPeer().get_unique_id() == 0
    with raises(AttributeError):
        peer.call("_set_transfer_channel", "five")
    with raises(BufferError):
        peer.cells.append(0)
    del peer.cells
    assert peer.transfer_channel == 5
    with raises(TypeError, "only a script's instance"):
        int_cells(RandomNumberGenerator(), "anything")
