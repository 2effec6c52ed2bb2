"""What a user does in and around the editor."""

import time
from pathlib import Path

from godot import EditorInterface, ProjectSettings, ResourceLoader

PROJECT = Path(ProjectSettings.globalize_path("res://"))
TURRET = (PROJECT / "actors/turret.py").read_text()
TURRET_SCENE = (PROJECT / "actors/turret.tscn").read_text()


def write(name, text):
    """As another program would, without telling the editor."""
    (PROJECT / name).write_text(text)


def read(name):
    return (PROJECT / name).read_text()


def frames_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        yield


def open_scene(name):
    EditorInterface.open_scene_from_path(f"res://{name}")
    root = EditorInterface.get_edited_scene_root()
    assert root.scene_file_path == f"res://{name}"
    return root


def open_turret(name, source=TURRET, scene=TURRET_SCENE):
    """Open a private copy of the turret's scene and script."""
    write(f"{name}.py", source)
    write(f"{name}.tscn", scene.replace("actors/turret.py", f"{name}.py"))
    return open_scene(f"{name}.tscn")


def save_scene():
    """Return the text that was saved."""
    path = EditorInterface.get_edited_scene_root().scene_file_path
    EditorInterface.save_scene_as(path, False)
    return read(path.removeprefix("res://"))


def edit_script(name):
    """Return the text box."""
    EditorInterface.edit_script(ResourceLoader.load(f"res://{name}"))
    return EditorInterface.get_script_editor().get_current_editor().get_base_editor()


def choose(item, within):
    """Pick an item from a menu."""
    for menu in within.find_children("*", "PopupMenu", True, False):
        for index in range(menu.item_count):
            if menu.get_item_text(index) == item:
                menu.id_pressed.emit(menu.get_item_id(index))
                return
    raise LookupError(item)


def part(kind, within=None):
    return (within or EditorInterface.get_base_control()).find_children("*", kind, True, False)[0]
