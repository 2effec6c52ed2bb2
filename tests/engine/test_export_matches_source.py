"""One project of many habits, exported once: its build does what its source does."""

import json
import shutil
import struct

import pytest

from support.binding import engine
from support.builds import EXPORT_TIMEOUT_S, own_templates
from support.processes import ROOT, run_game

pytestmark = [pytest.mark.timeout(EXPORT_TIMEOUT_S + 300), pytest.mark.only_on("linux")]
PRESET = """[preset.{0}]
name="Mode {0}"
platform="Linux"
runnable=false
export_filter="exclude"
export_files=PackedStringArray("res://game/server_only.json")
include_filter="elsewhere/asked_for.key"
exclude_filter="*/draft.txt"
script_export_mode={0}
[preset.{0}.options]
binary_format/embed_pck=false
"""
MAIN = """
import glob, importlib, importlib.resources, json, os, pkgutil, sys
from pathlib import Path
from godot import OS, FileAccess, Node, exposed, load
import shop.stock
from . import moved, plugins, quests, test_chamber
from .loose import part

HERE = Path(__file__).parent

@exposed
class Main(Node):
    def _ready(self):
        files = importlib.resources.files
        found = sorted(module.name for module in pkgutil.iter_modules(plugins.__path__))
        print("seen", json.dumps({
            "beside": (HERE / "prices.json").read_text(),
            "by suffix": Path(__file__).with_suffix(".ini").read_text(),
            "above": (HERE.parent / "shared" / "a b" / "wörds.txt").read_text(),
            "listed": sorted(os.listdir(HERE / "levels")),
            "globbed": len(glob.glob(os.path.join(HERE, "*.wav"))),
            "table": (HERE / "table.csv").read_text(),
            "resources": files("game.plugins").joinpath("motto.txt").read_text(),
            "namespace": files("game.loose").joinpath("note.txt").read_text(),
            "get_data": pkgutil.get_data("game.plugins", "motto.txt").decode(),
            "plugins": [importlib.import_module(f"game.plugins.{name}").VALUE for name in found],
            "relative": [part.VALUE, test_chamber.VALUE],
            "package": shop.stock.read(),
            "worked out": quests.read(1),
            "from the top": open("top.txt").read(),
            "by the engine": FileAccess.get_file_as_string("res://elsewhere/engine.txt"),
            "loaded": [load(at).resource_path for at in ("stats.tres", HERE / "stats.tres")],
            "gdscript": self.get_node("Child").describe(),
            "script": self.get_script().resource_path,
            "test level": self.get_node("Level").VALUE,
            "moved": isinstance(self.get_node("Moved"), moved.Level),
            "flags": OS.get_cmdline_user_args(),
        }))
        self.get_tree().quit()
"""
QUESTS = """
import glob, os
from godot import FileAccess

HELP = {"manual": "manual/quests.md#goals"}

def read(n):
    paths = f"quests/act{n}/intro.txt", os.path.join("riddles", f"{n}.txt"), "./tips/%d.txt" % n
    texts = [open(path).read() for path in (*paths, *glob.glob("jokes/*.txt"))]
    return [*texts, open("game/stats.gd").read(), FileAccess.get_file_as_string("res://bundle.zip")]
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://game/main.py" id="1"]
[ext_resource type="Script" path="res://game/child.gd" id="2"]
[ext_resource type="Script" path="res://game/test_level.py" id="3"]
[ext_resource type="Resource" path="res://game/stats.tres" id="4"]
[ext_resource type="AudioStream" path="res://game/beep.wav" id="5"]
[ext_resource type="Script" path="res://before/moved.py" id="6"]
[node name="Main" type="Node"]
script = ExtResource("1")
[node name="Child" type="Node" parent="."]
script = ExtResource("2")
stats = ExtResource("4")
sound = ExtResource("5")
[node name="Level" type="Node" parent="."]
script = ExtResource("3")
[node name="Moved" type="Node" parent="."]
script = ExtResource("6")
"""
NODE = "from godot import Node, exposed\n@exposed\nclass Level(Node):\n    VALUE = 4\n"
WAV = struct.pack(
    "<4sI8sIHHIIHH4sI64x", b"RIFF", 100, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", 64
)
SHIPPED = {
    "project.godot": 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n',
    "export_presets.cfg": "".join(map(PRESET.format, range(3))),
    ".godot/extension_list.cfg": "res://addons/python/python.gdextension\n",
    "main.tscn": SCENE,
    "game/main.py": MAIN,
    "game/child.gd": "extends Node\n@export var stats: Resource\n@export var sound: AudioStream\n"
    "func describe():\n\treturn [stats.speed, sound.mix_rate, "
    'FileAccess.get_file_as_string("res://lines/%d.txt" % 1)]\n',
    "game/stats.gd": "extends Resource\n@export var speed := 1\n",
    "game/stats.tres": '[gd_resource type="Resource" format=3]\n[ext_resource type="Script" '
    'path="res://game/stats.gd" id="1"]\n[resource]\nscript = ExtResource("1")\nspeed = 9\n',
    "game/test_level.py": NODE,
    "game/moved.py": NODE,
    "before/moved.py.remap": '[remap]\npath="res://game/moved.py"\n',
    "game/test_chamber.py": "VALUE = 3\n",
    "game/quests.py": QUESTS,
    "game/plugins/__init__.py": "",
    "game/plugins/axe.py": "from ..loose.part import VALUE\n",
    "game/loose/part.py": "VALUE = 2\n",
    "game/table.csv": "keys,en\nsword,Sword\n",
    "python/.gdignore": "",
    "python/shop/stock.py": "import importlib.resources as r\n"
    "def read(): return (r.files('shop') / 'data/stock.txt').read_text(), open('tax.txt').read()",
    "game/credentials.json": "{}",
}
DATA = (
    *("game/prices.json", "game/main.ini", "shared/a b/wörds.txt", "game/levels/1.map"),
    *("game/levels/2.map", "game/plugins/motto.txt", "game/loose/note.txt", "top.txt"),
    *("python/shop/data/stock.txt", "elsewhere/engine.txt", "elsewhere/asked_for.key"),
    *("lines/1.txt", "tax.txt", "quests/act1/intro.txt", "riddles/1.txt", "tips/1.txt"),
    *("jokes/any.txt", "bundle.zip"),
)
PRIVATE = (
    *(".env", "game/.env", "game/.git/config", "game/server.pem", "game/secrets.toml"),
    *("game/draft.txt", "game/server_only.json", "game/art.psd", "game/notes.txt~", "diary.txt"),
    *("game/venv/pyvenv.cfg", "game/venv/lib/site.json", "game/tests/expected.txt"),
    *("game/old/runtime/.python-export", "game/old/start.txt", "manual/plans.md"),
    *("python/.env", "python/venv/pyvenv.cfg", "python/shop/id_rsa", "python/tests/a.txt"),
)
TESTS = (
    *("tests/test_a.py", "tests/fixtures.py", "conftest.py", "game/test_main.py"),
    *("game/main_test.py", "game/venv/lib/module.py", "python/tests/test_shop.py"),
    "python/shop/test_stock.py",
)
MARK = "not for players"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits") / "project"
    leftovers = shutil.ignore_patterns("__pycache__", "stubs")
    shutil.copytree(ROOT / "addons/python", folder / "addons/python", ignore=leftovers)
    files = SHIPPED | {place: json.dumps(place) for place in DATA}
    files |= dict.fromkeys(PRIVATE, f'"{MARK}"') | dict.fromkeys(TESTS, f"import pytest # {MARK}")
    files["tests/in_engine.py"] = f"import tests.fixtures # {MARK}\n{NODE}"
    files["make_icons.py"] = f"import absent # {MARK}\nif __name__ == '__main__': print(__file__)"
    for place, text in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_text(text, "utf-8")
    (folder / "game/beep.wav").write_bytes(WAV)
    return folder


def export(project, *arguments):
    expected = ["^WARNING: Python: ", "with warnings"]
    with engine(project, *arguments, expected_errors=expected, env=own_templates()) as editor:
        assert editor.wait(EXPORT_TIMEOUT_S) == 0, editor.output
    return editor.output


def seen_by(game):
    assert game.wait() == 0, game.output
    return json.loads(game.wait_for_output("^seen (.*)")[1])


def test_the_build_reads_what_the_source_does_and_holds_nothing_private(project, subtests):
    build = project.parent / "build"
    said = export(project, "--export-release", "Mode 2", build / "game.x86_64")
    flags = "--host", "127.0.0.1", "--port=5"
    with engine(project, "--", *flags) as source:
        expected = seen_by(source)
    assert expected["listed"] == ["1.map", "2.map"] and expected["globbed"] == 1
    assert expected["moved"]
    assert expected["gdscript"] == [9, 8000, '"lines/1.txt"'] and expected["plugins"] == [2]
    for given in (
        ["--headless", "--", *flags],
        ["--max-fps", "30", *flags, "--headless"],
        ["--headless", *flags[:2], "--", flags[2]],
    ):
        with subtests.test(" ".join(given)):
            assert seen_by(run_game(*given, program=[build / "game"])) == expected

    ours = [*build.glob("*.pck"), *build.glob("runtime/project/**/*")]
    ours += [path for path in build.glob("runtime/packages/**/*") if "numpy" not in str(path)]
    assert [path for path in ours if path.is_file() and MARK.encode() in path.read_bytes()] == []
    assert (build / "runtime/project/elsewhere/asked_for.key").is_file()
    assert "may read game/secrets.toml, game/server.pem, python/shop/id_rsa, which" in said
    assert "Godot packed game/credentials.json." in said and "names tax.txt, which its" in said
    assert "Left out, since no script names them: diary.txt, manual/plans.md. If" in said
    assert "Left out, as tests or tools: conftest.py, game/main_test.py" in said


@pytest.mark.parametrize("mode", [0, 1], ids=["text", "binary tokens"])
def test_gdscript_is_exported_in_the_other_modes(project, mode):
    export(project, "--export-pack", f"Mode {mode}", pack := project.parent / f"{mode}.pck")
    assert (b"child.gdc" in pack.read_bytes()) == bool(mode)
