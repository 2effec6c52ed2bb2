"""Adds the exporter to the editor. There is no plugin to enable, since no build runs without it."""

import godot


def install() -> None:
    if not godot.EditorInterface.get_script_editor():
        return  # Flags such as --dump-extension-api set the editor's hint, and open no editor.
    from godot_export.exporter import PythonExporter  # It needs singletons that come late.

    plugin = godot.EditorPlugin()
    plugin.add_export_plugin(PythonExporter())
    plugin.free()
