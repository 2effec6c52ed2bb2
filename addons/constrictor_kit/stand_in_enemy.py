"""A dummy to drag about, which a SpawnPicker's preview hides from."""

import godot
from addons.constrictor_kit.sketch import flat_material
from godot import CapsuleMesh, Color, Engine, MeshInstance3D, Node, Node3D, Vector3, export, exposed

GROUP = "stand_in_enemies"
COLOUR = Color(1.0, 0.45, 0.1)
_HEIGHT_M = 1.8


@exposed(global_name=True, icon="icons/stand_in_enemy.svg", tool=True)
class StandInEnemy(Node3D):
    """An enemy for a SpawnPicker's preview. Its origin is at its feet. It has no part in play."""

    visible_in_game = export(bool, default=False)
    """Draw it in the running game too, and count it in a preview there."""

    @staticmethod
    def all_near(node: Node3D) -> list["StandInEnemy"]:
        """List those that show in the same world."""
        return [
            one
            for one in node.get_tree().get_nodes_in_group(GROUP)
            if isinstance(one, StandInEnemy) and one.is_visible_in_tree()
            if one.get_world_3d() == node.get_world_3d()
        ]

    @staticmethod
    def add_under(parent: Node3D) -> None:
        """Add one to the edited scene, as a step that can be undone, and select it."""
        editor, enemy = godot.EditorInterface, StandInEnemy()  # An export has no such class.
        enemy.name = "StandInEnemy"
        steps = editor.get_editor_undo_redo()
        steps.create_action("Add a stand-in enemy", godot.UndoRedo.MERGE_DISABLE, parent)
        steps.add_do_method(parent, "add_child", enemy, True)
        steps.add_do_method(enemy, "set_owner", editor.get_edited_scene_root())
        steps.add_do_reference(enemy)
        steps.add_undo_method(parent, "remove_child", enemy)
        steps.commit_action()
        editor.get_selection().clear()
        editor.get_selection().add_node(enemy)

    def _ready(self) -> None:
        if not (Engine.is_editor_hint() or self.visible_in_game):
            return
        self.add_to_group(GROUP)
        visual, capsule = MeshInstance3D(), CapsuleMesh()
        capsule.radius, capsule.height, capsule.radial_segments = 0.4, _HEIGHT_M, 16
        capsule.material = flat_material(COLOUR)
        visual.mesh, visual.position = capsule, Vector3.UP * (_HEIGHT_M / 2)
        self.add_child(visual, False, Node.INTERNAL_MODE_BACK)
        visual.owner = self  # So that a click on it selects this node.
