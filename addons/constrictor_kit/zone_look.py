"""What the zone's wall, ring and tint share."""

from addons.constrictor_kit.cameras import current_camera
from addons.constrictor_kit.editing import rest_in_editor
from godot import Color, Material, Node, Node3D

COLOUR = Color(0.62, 0.33, 1.0)


def zone_warnings(node: Node, zone: Node | None) -> list[str]:
    is_in_own_scene = node.owner is None
    return [] if zone or is_in_own_scene else ["It has no zone to show. Assign a ShrinkingZone."]


def get_ready(node: Node, driven: bool) -> bool:
    """Return whether it is in a game. There it outlasts a pause, as its zone does."""
    if rest_in_editor(node):
        return False
    node.set_process(not driven)
    node.process_mode = node.process_mode or Node.PROCESS_MODE_ALWAYS
    return True


def subject_or_camera(node: Node, subject: Node3D | None, zone: Node3D) -> Node3D | None:
    if subject and subject.is_inside_tree():
        return subject
    return current_camera(node, zone) if zone.is_inside_tree() else None


def own_copy(material: Material) -> Material:
    """Instances of a scene share its material, and each may show another zone."""
    copy = material.duplicate() if material else None
    return copy if isinstance(copy, Material) else material
