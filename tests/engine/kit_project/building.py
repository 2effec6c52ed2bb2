"""Builds scenes in code, inside the tree or before they enter it."""

import godot


def add(parent, node, **values):
    for name, value in values.items():
        setattr(node, name, value)
    parent.add_child(node)
    return node


def add_solid(parent, size, kind=godot.StaticBody3D, is_mesh=False, **values):
    box, mesh = godot.BoxShape3D(), godot.BoxMesh()
    box.size = mesh.size = size
    body = add(parent, kind(), **values)
    add(body, godot.CollisionShape3D(), shape=mesh.create_trimesh_shape() if is_mesh else box)
    return body
