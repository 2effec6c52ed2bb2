"""Which camera a HUD node means, when the world and the HUD may be in different viewports."""

from godot import Camera3D, Node, Node3D, Viewport

_VIEWPORTS = "_viewports"
"""The engine keeps every viewport in this group."""


def current_camera(node: Node, near: Node3D | None = None) -> Camera3D | None:
    """Look in the node's own viewport, in that of `near`, then in any. It must share its world."""
    own = [node.get_viewport(), *([near.get_viewport()] if near else [])]
    for viewport in (*own, *node.get_tree().get_nodes_in_group(_VIEWPORTS)):
        camera = viewport.get_camera_3d() if isinstance(viewport, Viewport) else None
        if camera and (near is None or camera.get_world_3d() == near.get_world_3d()):
            return camera
    return None


def yaw_of(node: Node3D) -> float:
    """`global_rotation` is wrong for a node that is both scaled and tilted."""
    return node.global_basis.orthonormalized().get_euler().y
