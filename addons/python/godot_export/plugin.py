"""Adds the exporter to the editor. There is no plugin to enable, since no build runs without it."""

import godot
from godot_export.exporter import PythonExporter


def install() -> None:
    plugin = godot.EditorPlugin()
    plugin.add_export_plugin(PythonExporter())
    plugin.free()
