"""A new project on the kit, with the checks of engine/kit_project/ in it."""

import shutil

from support.binding import engine
from support.processes import ROOT


def new_project(folder):
    for part in ("addons/python", "scripts/kit", "scenes/kit", "python/constrictor_kit"):
        shutil.copytree(ROOT / part, folder / part)
    (folder / "python/.gdignore").touch()
    (folder / "project.godot").write_text(
        'config_version=5\n[rendering]\nrenderer/rendering_method="gl_compatibility"\n'
    )
    (folder / ".godot").mkdir()
    (folder / ".godot/extension_list.cfg").write_text("res://addons/python/python.gdextension\n")
    with engine(folder, "--import") as editor:
        assert editor.wait() == 0
    shutil.copytree(ROOT / "tests/engine/kit_project", folder / "checks")
    return folder
