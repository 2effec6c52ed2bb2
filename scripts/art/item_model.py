"""The root of a scene that shows an item."""

from godot import Color, MeshInstance3D, Node3D, Texture2D, export, exposed
from scripts.maps.node_search import find_all


@exposed(global_name=True, tool=True)
class ItemModel(Node3D):
    """How a supply or an entity looks. Save it as scenes/items/NAME or scenes/entities/KIND."""

    icon = export(Texture2D)
    """Shown in the HUD. White on clear, 32 pixels high."""
    glow = export(Color, default=Color(1.0, 1.0, 1.0, 1.0))
    """The light that marks it on the ground, unless it has a rarity."""

    def faults(self) -> list[str]:
        """List what keeps it from being drawn."""
        if any(node.mesh is not None for node in find_all(self, MeshInstance3D)):
            return []
        return ["It has no mesh. Drag a glTF file onto this node."]

    def _get_configuration_warnings(self) -> list[str]:
        return self.faults()
