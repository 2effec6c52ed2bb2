"""What the binding adds to the editor once that is up. It needs no plugin to be enabled."""

import godot
from godot import (
    OK,
    CodeEdit,
    Object,
    PackedStringArray,
    ProjectSettings,
    ResourceSaver,
    Script,
    Timer,
)
from godot_bridge.editor import drops, engine_leaks, import_offers, inference, templates
from godot_bridge.editor.highlighter import PythonHighlighter
from godot_bridge.editor.scripts import apply_edits
from godot_bridge.language.script_resource import PythonScript

WATCH_INTERVAL_S = 1.0
_SEARCHED = "editor/script/search_in_file_extensions"
_EQUIPPED = "_python_equipped"


def install() -> None:
    scripts = godot.EditorInterface.get_script_editor()
    scripts.register_syntax_highlighter(PythonHighlighter())
    # Both of these put the editor's own indentation back.
    scripts.editor_script_changed.connect(_keep_spaces, Object.CONNECT_DEFERRED)
    scripts.editor_script_changed.connect(_equip_current_tab)
    import_offers.add_to_context_menu()
    settings = godot.EditorInterface.get_editor_settings()
    settings.settings_changed.connect(_keep_spaces, Object.CONNECT_DEFERRED)
    # The editor watches only the files that it has loaded, and not the modules that they import.
    watch = Timer()
    watch.wait_time, watch.autostart = WATCH_INTERVAL_S, True
    watch.timeout.connect(apply_edits)
    godot.EditorInterface.get_base_control().add_child(watch)
    _find_in_python_files()
    engine_leaks.install()


def _find_in_python_files() -> None:
    """Change the setting's default, so that nothing is written to project.godot."""
    extensions = ProjectSettings.get_setting(_SEARCHED)
    if extensions == ProjectSettings.property_get_revert(_SEARCHED):
        with_python = PackedStringArray([*extensions, "py"])
        ProjectSettings.set_setting(_SEARCHED, with_python)
        ProjectSettings.set_initial_value(_SEARCHED, with_python)


def _equip_current_tab(script: Script | None) -> None:
    tab = godot.EditorInterface.get_script_editor().get_current_editor()
    if not (script and tab and PythonScript.behind(script)):
        return
    code = tab.get_base_editor()
    if not isinstance(code, CodeEdit) or code.has_meta(_EQUIPPED):
        return
    code.set_meta(_EQUIPPED, True)
    inference.warm_up()
    import_offers.watch_completions(code)
    drops.take_over(code, script)
    if isinstance(highlighter := code.syntax_highlighter, PythonHighlighter):
        tab.edited_script_changed.connect(highlighter.show_undefined_names)  # After validating.
        highlighter.show_undefined_names()


def _keep_spaces(*_: object) -> None:
    for tab in godot.EditorInterface.get_script_editor().get_open_script_editors():
        code = tab.get_base_editor()
        if isinstance(code, CodeEdit) and isinstance(code.syntax_highlighter, PythonHighlighter):
            code.syntax_highlighter.indent_with_spaces()


def settle_new_method(method: str) -> None:
    """Call this once the editor has added `method` to the current script, and saved it."""
    scripts = godot.EditorInterface.get_script_editor()
    resource, code = scripts.get_current_script(), scripts.get_current_editor().get_base_editor()
    script = PythonScript.behind(resource)
    if not (script and script.description and isinstance(code, CodeEdit)):
        return
    source = templates.move_into_class(code.text, method, script.description.cls.__name__)
    if source != code.text:
        code.text = resource.source_code = source
        code.set_caret_line(source.count("\n", 0, source.find(method)) + 1)
        if ResourceSaver.save(resource) == OK:
            code.tag_saved_version()
