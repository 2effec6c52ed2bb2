"""The root of a scene that shows an item."""

from godot import Color, MeshInstance3D, Node, Node3D, Texture2D, export, exposed


@exposed(global_name=True, tool=True)
class ItemModel(Node3D):
    """How a supply or an entity looks. Save it as scenes/items/NAME or scenes/entities/KIND."""

    icon = export(Texture2D)
    """Shown in the HUD. White on clear, 32 pixels high."""
    glow = export(Color, default=Color(1.0, 1.0, 1.0, 1.0))
    """The light that marks it on the ground, unless it has a rarity."""

    def faults(self) -> list[str]:
        """List what keeps it from being drawn."""
        if _has_mesh(self):
            return []
        return ["It has no mesh. Drag a glTF file onto this node."]

    def _get_configuration_warnings(self) -> list[str]:
        return self.faults()


def _has_mesh(node: Node) -> bool:
    is_one = isinstance(node, MeshInstance3D) and node.mesh is not None
    return is_one or any(map(_has_mesh, node.get_children()))
