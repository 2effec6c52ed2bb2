"""What the zone's wall, ring and tint share."""

from godot import Color, Material, Node, Node3D

COLOUR = Color(0.62, 0.33, 1.0)


def zone_warnings(node: Node, zone: Node | None) -> list[str]:
    is_in_own_scene = node.owner is None
    return [] if zone or is_in_own_scene else ["It has no zone to show. Assign a ShrinkingZone."]


def subject_or_camera(subject: Node3D | None, zone: Node3D) -> Node3D | None:
    if subject and subject.is_inside_tree():
        return subject
    return zone.get_viewport().get_camera_3d()


def own_copy(material: Material) -> Material:
    """Instances of a scene share its material, and each may show another zone."""
    copy = material.duplicate() if material else None
    return copy if isinstance(copy, Material) else material
