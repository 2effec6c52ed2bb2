"""Scripts in the editor: they follow edits on disk, and most have placeholders for instances."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import _godot
from godot import FileAccess, Node, Object
from godot_bridge.editor import documentation, global_classes, watched_files
from godot_bridge.editor.placeholders import Placeholders
from godot_bridge.engine import errors
from godot_bridge.engine.locations import location_of
from godot_bridge.language import script_modules
from godot_bridge.language.script_class import ScriptClass
from godot_bridge.language.script_resource import PythonScript

_loads_in_progress = 0


@contextmanager
def _loading() -> Iterator[None]:
    global _loads_in_progress
    _loads_in_progress += 1
    try:
        yield
    finally:
        _loads_in_progress -= 1
        watched_files.watch_imported()


def apply_edits() -> None:
    """If any of the project's Python has changed on disk, run all of it afresh.

    All of it, because a script holds on to the constants and base classes that it imported.
    """
    if threading.current_thread() is not threading.main_thread() or _loads_in_progress:
        return
    watched_files.watch_imported()
    if not watched_files.take_changes():
        return
    script_modules.forget_project()
    with _loading(), errors.without_repeats():
        for script in ScriptInEditor.living():
            if script.path and FileAccess.file_exists(script.path):
                script.load(from_file=True)
        # Only now, since a script that starts to run may look for the others' new classes.
        for script in ScriptInEditor.living():
            script.match_instances()


class ScriptInEditor(PythonScript):
    def __init__(self, owner_id: int) -> None:
        super().__init__(owner_id)
        self._placeholders = Placeholders()

    def catch_up_with(self, cls: type) -> bool:
        if not self.runs(cls):  # After an edit, its turn to be run afresh may not have come.
            self.load(from_file=True)
        return self.runs(cls)

    def found_at(self, path: str) -> None:
        apply_edits()
        super().found_at(path)

    def _reload(self, keep_state: bool) -> int:
        self.path = self.file_for(self.owner.resource_path)
        apply_edits()
        return self.load()

    def load(self, from_file: bool = False, again: bool = False) -> int:
        if self.path:
            watched_files.watch(location_of(self.path))
        with _loading():
            return super().load(from_file, again=False)  # `apply_edits` runs what has changed.

    def _run(self, source: str, again: bool) -> ScriptClass | None:
        # The editor loads every file for its help pages, even a program's.
        return super()._run(source, again) if "exposed" in source else None

    def _survive(self, failure: BaseException) -> None:
        watched_files.watch_causes(failure)
        self._mark_broken()

    def _mark_broken(self) -> None:
        was_sound = not self._is_broken
        super()._mark_broken()
        if was_sound and self.description:
            self._placeholders.update(self.description)  # So that they fetch `_get_constants`.

    def _replace_class(self, new: ScriptClass) -> None:
        super()._replace_class(new)
        self._update_exports()

    def match_instances(self) -> None:
        """Swap placeholders for running instances, or the reverse, to suit `tool=`."""
        if not (self._is_valid() and self.description):
            return
        if self._is_tool():
            owners = self._placeholders.owners()
        else:
            owners = [known for known in _godot.scripted_objects() if self.runs(type(known))]
        for owner in owners:
            is_fit = issubclass(type(owner), self.description.base)
            if is_fit and owner.get_script() == self.owner:
                self._attach_again(owner, list(self.description.exports))

    def _attach_again(self, owner: Object, exports: list[str]) -> None:
        resource, values = self.owner, {name: owner.get(name) for name in exports}
        owner.set_script(None)
        owner.set_script(resource)
        for name, value in values.items():
            owner.set(name, value)
        if self._is_tool() and isinstance(owner, Node) and owner.is_inside_tree():
            for callback in filter(self._has_method, ("_enter_tree", "_ready")):
                owner.call(callback)
            owner.set_process(self._has_method("_process"))
            owner.set_physics_process(self._has_method("_physics_process"))

    def _can_instantiate(self) -> bool:
        return self._is_valid() and self._is_tool()

    def _placeholder_instance_create(self, owner: Object) -> int:
        address = self._placeholders.create(self.language, self.owner, owner, self.description)
        if self._is_broken:
            self._placeholders.rescue_when_placed(address, owner)
        return address

    def _placeholder_erased(self, address: int) -> None:
        self._placeholders.erase(address)

    def _update_exports(self) -> None:
        if self.description and not self._is_broken:
            self._placeholders.update(self.description)

    def _get_constants(self) -> dict[str, object]:
        """A broken script's placeholders look here, and not at defaults, for a value they lack."""
        exports = self.description.exports if self.description and self._is_broken else {}
        return {name: export.default for name, export in exports.items()}

    def _is_placeholder_fallback_enabled(self) -> bool:
        return self._is_broken

    def _get_script_signal_list(self) -> list[dict[str, object]]:
        infos = super()._get_script_signal_list()
        if self._is_broken:
            # A scene is saved with the connections of only those signals that are listed here.
            unknown = self._placeholders.signals_in_scenes - {info["name"] for info in infos}
            infos += [{"name": name} for name in sorted(unknown)]
        return infos

    def _editor_can_reload_from_file(self) -> bool:
        return True

    def _get_member_line(self, name: str) -> int:
        method = self.description.methods.get(name) if self.description else None
        return method.__code__.co_firstlineno if method else -1

    def _get_class_icon_path(self) -> str:
        icon = vars(self.description.cls).get("__icon__", "") if self.description else ""
        return global_classes.icon_path(icon, self.path)

    def _get_doc_class_name(self) -> str:
        return self._get_global_name() or f'"{self.path.removeprefix("res://")}"'

    def _get_documentation(self) -> list[dict[str, object]]:
        if not self.description:
            return []
        return [documentation.class_page(self.description, self._get_doc_class_name(), self.path)]
