"""What F6 does: plays a map, weapon or character, shows a model, or says why a scene cannot run."""

import sys
from pathlib import PurePosixPath

from constrictor.config.command_line import parse
from constrictor.interface.trial import TrialPlan
from godot import (
    OS,
    AcceptDialog,
    Camera3D,
    DisplayServer,
    Node,
    PackedScene,
    Script,
    VisualInstance3D,
    exposed,
    load,
)
from scripts.app import App
from scripts.art import item_library
from scripts.art.character_model import CharacterModel
from scripts.art.weapon_model import WeaponModel
from scripts.editor.turntable import Turntable
from scripts.main import HEADLESS_SCENES, WINDOW_SCENE
from scripts.maps import catalogue
from scripts.maps.loot_point import LootPoint
from scripts.maps.node_search import find_all
from scripts.maps.play_area import PlayArea
from scripts.presentation.people import People

_PARTS = tuple(
    f"res://scripts/{name}/" for name in ("client", "editor", "interface", "replay", "presentation")
)
"""Scripts that wait to be driven by the rest of the game."""
_ROYALE_RADIUS_M = 150.0
"""A smaller map is tried as a deathmatch."""
_TURNTABLE = "res://scenes/editor/turntable.tscn"


@exposed
class SceneRunner(Node):
    def _enter_tree(self) -> None:
        """The scene has been made by now, but none of its scripts has run."""
        scene = self.get_tree().current_scene
        path, self._title = scene.scene_file_path, PurePosixPath(scene.scene_file_path).name
        if not path.startswith("res://scenes/") or path == WINDOW_SCENE:
            return
        if path == HEADLESS_SCENES["server"]:
            arguments = ["server", "--bind", "127.0.0.1", *OS.get_cmdline_user_args()]
            setattr(scene, "options", parse(arguments))  # noqa: B010 - its script declares it
            self._say("A dedicated server is running for this computer. Its log is in Output.")
        elif path in HEADLESS_SCENES.values():
            if not OS.get_cmdline_user_args():
                command = next(name for name, file in HEADLESS_SCENES.items() if file == path)
                self._refuse(scene, f"It needs arguments. Run `constrictor {command} --help`.")
        elif isinstance(scene, WeaponModel | CharacterModel):
            self._try_on(scene, path)
        elif path == f"{catalogue.FOLDER}{PurePosixPath(path).stem}.tscn":
            self._play(scene, _plan_for_map(scene, PurePosixPath(path).stem))
        elif find_all(scene, PlayArea):
            self._refuse(scene, f"To play it as a map, save it directly in {catalogue.FOLDER}.")
        elif any(map(_is_part_of_game, find_all(scene, Node))):
            self._refuse(scene, "It is a part of the game, which drives it. Press F5 to play.")
        elif find_all(scene, VisualInstance3D) and not find_all(scene, Camera3D):
            turntable = load(_TURNTABLE, PackedScene).instantiate()
            assert isinstance(turntable, Turntable)
            turntable.subject = scene
            self.add_child(turntable)

    def _try_on(self, model: WeaponModel | CharacterModel, path: str) -> None:
        name = PurePosixPath(path).stem
        if faults := model.faults():
            self._refuse(model, " ".join(faults))
        elif isinstance(model, CharacterModel):
            self._play(model, TrialPlan(), character=load(path, PackedScene))
        elif path != f"{item_library.WEAPONS}{name}.tscn":
            self._refuse(model, f"To play with it, save it directly in {item_library.WEAPONS}.")
        else:
            self._play(model, TrialPlan(weapon_model=name))

    def _play(self, scene: Node, plan: TrialPlan, character: PackedScene | None = None) -> None:
        _empty(scene)
        app = load(WINDOW_SCENE, PackedScene).instantiate()
        assert isinstance(app, App)
        if character:
            find_all(app, People)[0].characters = [character]
        app.ready.connect(lambda: app.host(plan))
        self.add_child(app)

    def _refuse(self, scene: Node, reason: str) -> None:
        _empty(scene)
        print(f"{self._title} cannot run by itself. {reason}", file=sys.stderr)
        if DisplayServer.get_name() == "headless":
            self.get_tree().quit(1)
        self._say(f"This scene cannot run by itself. {reason}")

    def _say(self, text: str) -> None:
        if DisplayServer.get_name() != "headless":
            dialog = AcceptDialog()
            dialog.title, dialog.dialog_text, dialog.ok_button_text = self._title, text, "Quit"
            dialog.confirmed.connect(self.get_tree().quit)
            dialog.canceled.connect(self.get_tree().quit)
            self.add_child(dialog)
            dialog.call_deferred("popup_centered")


def _plan_for_map(scene: Node, name: str) -> TrialPlan:
    is_large = any(area.radius_m >= _ROYALE_RADIUS_M for area in find_all(scene, PlayArea))
    if is_large and find_all(scene, LootPoint):
        return TrialPlan(mode="royale", map=name, bots=23)
    return TrialPlan(map=name)


def _is_part_of_game(node: Node) -> bool:
    script = node.get_script()
    return isinstance(script, Script) and script.resource_path.startswith(_PARTS)


def _empty(scene: Node) -> None:
    """It cannot be removed while the tree is starting, so leave nothing of it to run."""
    for child in scene.get_children():
        child.free()
    scene.set_script(None)
