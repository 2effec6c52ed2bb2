"""Makes a map's scene cheap to draw."""

from collections import defaultdict
from collections.abc import Iterator

from constrictor.maps.level_scenery import BLOCK_M
from godot import MeshInstance3D, MultiMesh, MultiMeshInstance3D, Node, Node3D
from scripts.maps.node_search import find_all
from scripts.maps.terrain import Terrain

BATCHED = "batched"
"""The group of meshes that never move or change, and so may be drawn many at a time."""


def draw(scene: Node) -> Iterator[None]:
    """Do a frame's share of the work at each step."""
    for terrain in find_all(scene, Terrain):
        terrain.redraw()
        yield
    if isinstance(scene, Node3D):
        scene.show()
    batches: dict[tuple[int, float, float], list[MeshInstance3D]] = defaultdict(list)
    for node in find_all(scene, MeshInstance3D):
        if node.is_in_group(BATCHED) and node.mesh is not None and node.is_visible_in_tree():
            x, _, z = node.global_position
            batches[node.mesh.get_instance_id(), x // BLOCK_M, z // BLOCK_M].append(node)
    for nodes in batches.values():
        if len(nodes) > 1:
            scene.add_child(_batch(nodes))


def _batch(nodes: list[MeshInstance3D]) -> MultiMeshInstance3D:
    copies = MultiMesh()
    copies.transform_format, copies.mesh = MultiMesh.TRANSFORM_3D, nodes[0].mesh
    copies.instance_count = len(nodes)
    for index, node in enumerate(nodes):
        copies.set_instance_transform(index, node.global_transform)
        node.hide()
    batch = MultiMeshInstance3D()
    batch.multimesh, batch.top_level = copies, True
    return batch
