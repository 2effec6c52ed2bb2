"""Adds every map's bake to an export."""

import subprocess
import tempfile
from pathlib import Path

from godot import EditorExportPlugin, EditorPlugin, exposed
from scripts.maps import bake_process, bake_store
from scripts.system.child_processes import game_command

BAKE_TIMEOUT_S = 3600
LINES_SHOWN = 15


@exposed(tool=True)
class BakeExporter(EditorExportPlugin):
    def _get_name(self) -> str:
        return "Bakes"

    def _export_begin(self, features: list[str], is_debug: bool, path: str, flags: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            faults = _bake_into(folder)
            for file in sorted(Path(folder).glob(f"*{bake_store.SUFFIX}")):
                self.add_file(bake_store.SHIPPED + file.name, file.read_bytes(), False)
        platform = self.get_export_platform()
        for line in faults[:LINES_SHOWN]:  # After an error, the Python exporter removes the build.
            platform.add_message(platform.EXPORT_MESSAGE_ERROR, "Maps", line)


@exposed(tool=True)
class BakeExportPlugin(EditorPlugin):
    def _enter_tree(self) -> None:
        self._exporter = BakeExporter()
        self.add_export_plugin(self._exporter)

    def _exit_tree(self) -> None:
        self.remove_export_plugin(self._exporter)
        del self._exporter


def _bake_into(folder: str) -> list[str]:
    """Return what went wrong, if anything did."""
    try:
        bake = subprocess.run(
            game_command("bake", f"--out={folder}", scene=bake_process.SCENE),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=BAKE_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return [f"The maps were not baked: {error}"]
    if not bake.returncode:
        return []
    lines = bake.stdout.splitlines()
    reasons = [line for line in lines if line.startswith(bake_process.FAILURE)]
    return reasons or [f"Baking the maps ended with code {bake.returncode}.", *lines]
