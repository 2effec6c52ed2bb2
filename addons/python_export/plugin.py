"""Adds the Python exporter to the editor."""

from addons.python_export.exporter import PythonExporter
from godot import EditorPlugin, exposed


@exposed(tool=True)
class PythonExportPlugin(EditorPlugin):
    def _enter_tree(self) -> None:
        self._exporter = PythonExporter()
        self.add_export_plugin(self._exporter)

    def _exit_tree(self) -> None:
        self.remove_export_plugin(self._exporter)
        del self._exporter
