"""Shows a newcomer where the game's parts are, and brings the rules into the editor."""

from addons.start_here.rules_panel import RulesPanel
from godot import Control, EditorDock, EditorInterface, EditorPlugin, PackedScene, exposed, load


@exposed(tool=True)
class StartHerePlugin(EditorPlugin):
    def _enter_tree(self) -> None:
        guide = load("guide.tscn", PackedScene).instantiate()
        rules = load("rules_panel.tscn", PackedScene).instantiate()
        assert isinstance(guide, Control) and isinstance(rules, RulesPanel)
        self._rules = rules
        self._docks = (
            self._dock("Start Here", guide, EditorDock.DOCK_SLOT_RIGHT_BL),
            self._dock("Rules", rules, EditorDock.DOCK_SLOT_BOTTOM),
        )
        guide.connect("meta_clicked", self._follow)

    def _exit_tree(self) -> None:
        for dock in self._docks:
            self.remove_dock(dock)
            dock.free()

    def _get_unsaved_status(self, for_scene: str) -> str:
        if for_scene or not self._rules.is_edited():
            return ""
        if problem := self._rules.problem():
            return f"The changes to the rules cannot be saved, and will be lost: {problem}"
        return "Save the changes to the rules?"

    def _save_external_data(self) -> None:
        self._rules.save()
        if self._rules.is_edited():  # Or F5 would play by the old rules, and nothing would say why.
            self._docks[1].make_visible()

    def _dock(self, title: str, content: Control, slot: int) -> EditorDock:
        dock = EditorDock()
        dock.title, dock.default_slot = title, slot
        dock.available_layouts = EditorDock.DOCK_LAYOUT_ALL
        dock.add_child(content)
        self.add_dock(dock)
        return dock

    def _follow(self, link: str) -> None:
        if link == "rules":
            self._docks[1].make_visible()
            return
        EditorInterface.select_file(link)
        if link.endswith(".tscn"):
            EditorInterface.open_scene_from_path(link)
            EditorInterface.set_main_screen_editor("3D")
        else:
            EditorInterface.edit_resource(load(link))
