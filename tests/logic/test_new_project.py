"""What `constrictor new` writes, and that it never harms what is there."""

import hashlib
import importlib.metadata
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from constrictor_launcher import changes, lock_file, new_project, project
from constrictor_launcher.steps import SetupError
from support.processes import ROOT, TIMEOUT_S

KITS_PACKAGES = ("cryptography", "numpy")
USERS_FILES = {
    "project.godot": b"config_version=5\r\n",
    "run.py": b"print('mine')\n",
    "pyproject.toml": b"[tool.black]\n",
    "README.md": b"# Mine\n",
    "python/cobra.png": b"\x89PNG",
    "scripts/player.gd": b"extends Node\n",
}


def contents(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def fill(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


OLD_KIT = {
    "addons/python/godot_bridge/__init__.py": b"# Old.\n",
    "addons/python/godot_bridge/gone.py": b"# Old.\n",
    "addons/python_export/plugin.cfg": b"[plugin]\n",
    "addons/setup_notice/plugin.cfg": b"[plugin]\n",
    "python/.gdignore": b"",
    "python/constrictor_kit/zones.py": b"# With an edit of the user's.\n",
    "scenes/kit/zone_wall.tscn": b"",
    "scripts/kit/network.py": b"",
    "scripts/kit/network_clock.py": b"",
    "run.py": b"from constrictor_launcher.project_commands import main\n",
}
ON_THE_OLD_KIT = {
    "project.godot": b'enabled=PackedStringArray("res://addons/python_export/plugin.cfg", '
    b'"res://addons/mine/plugin.cfg", "res://addons/setup_notice/plugin.cfg")\r\n',
    "level.tscn": b'"res://scenes/kit/zone_wall.tscn" "res://scenes/kit/mine.tscn" "\xe9"\r\n',
    "python/rules.py": b"import scripts.kit.network_clock\nfrom scripts.kit import network\n",
}


def add_to(folder: Path) -> str:
    plan = new_project.plan(ROOT, folder)
    changes.apply(folder, plan.files, plan.outgoing, plan.mended)
    return plan.script


def set_aside(folder: Path) -> dict[str, bytes]:
    return contents(next((folder / changes.SET_ASIDE).glob("*/")))


def with_all_they_need(names) -> set[str]:
    needs = (need for name in names for need in importlib.metadata.requires(name) or ())
    always = [lock_file.name_of(need) for need in needs if not re.search("extra|< '3.11'", need)]
    return {*names, *(with_all_they_need(always) if always else ())}


def test_the_starter_game_is_short():
    scripts = (ROOT / new_project.STARTER / "game").rglob("*.py")
    lengths = [len(path.read_text("utf-8").splitlines()) for path in scripts]
    assert max(lengths) <= 200 and sum(lengths) < 1000


def test_bare_pytest_passes_in_a_new_project_with_no_set_up(tmp_path):
    """This is also how the starter's own tests are run here. `-I` keeps our paths out."""
    add_to(tmp_path)
    command = sys.executable, "-I", "-m", "pytest", "-q"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "tests/.gdignore").exists()


def test_a_new_project_has_the_kit_and_nothing_of_the_game(tmp_path):
    add_to(folder := tmp_path / "two/deep")
    made = contents(folder)
    needed = {"project.godot", "addons/constrictor_kit/shrinking_zone.py"}
    assert needed <= set(made) and not (folder / "python").exists()
    imports = b"from constrictor ", b"from constrictor.", b"import constrictor\n"
    assert [name for name, data in made.items() if any(line in data for line in imports)] == []
    assert [name for name in made if "/bin/" in name or name.endswith(".pyc")] == []


def test_the_editors_view_is_kept_for_the_main_scene(tmp_path):
    add_to(tmp_path)
    scene = re.search(rb'main_scene="(.*)"', (tmp_path / "project.godot").read_bytes())[1]
    name = f"{Path(scene.decode()).name}-editstate-{hashlib.md5(scene).hexdigest()}.cfg"
    assert '"distance"' in (tmp_path / ".godot/editor" / name).read_text()


def test_a_new_project_is_locked_to_the_kits_packages_alone(tmp_path):
    add_to(tmp_path)
    declared, lock = lock_file.declared(tmp_path), lock_file.read(tmp_path)
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert declared["dependencies"] == [pin for pin in ours if pin.startswith(KITS_PACKAGES)]
    locked = set(map(lock_file.name_of, lock.pins(["dependencies"])))
    assert locked == with_all_they_need(KITS_PACKAGES)
    assert lock.declared == declared
    assert all("--hash=sha256:" in line for line in lock.with_hashes(lock.pins(declared)))


def test_an_existing_project_keeps_every_file_and_gets_no_game(tmp_path):
    fill(tmp_path, USERS_FILES)
    assert add_to(tmp_path) == "run_kit.py"
    made = contents(tmp_path)
    assert made.items() >= USERS_FILES.items()
    assert {"run_kit.py", "addons/constrictor_kit/fire_timer.py"} <= set(made)
    added = {name.partition("/")[0] for name in made.keys() - USERS_FILES}
    assert added == {"addons", "run_kit.py", ".gitignore"}


def test_adding_the_kit_twice_changes_nothing_even_with_windows_line_endings(tmp_path):
    add_to(tmp_path)
    node = tmp_path / "addons/constrictor_kit/fire_timer.py"
    node.write_bytes(node.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    (tmp_path / "game/game.py").write_text("# Mine now.")
    before = contents(tmp_path)
    assert add_to(tmp_path) == "run.py"
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name",
    ["addons/constrictor_kit/fire_timer.py", "addons/python/theirs.gd", "addons", "game/game.tscn"],
)
def test_a_file_in_the_way_is_named_and_nothing_is_written(tmp_path, name):
    fill(tmp_path, {name: b"mine"})
    with pytest.raises(SetupError, match=f"(?s)in the way.*{name}.*Nothing was changed"):
        add_to(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_an_older_kit_is_replaced_and_what_named_it_is_put_right(tmp_path):
    fill(tmp_path, OLD_KIT | ON_THE_OLD_KIT | {"scenes/kit/mine.tscn": b"mine"})
    assert add_to(tmp_path) == "run.py"
    assert set_aside(tmp_path) == OLD_KIT | ON_THE_OLD_KIT
    made = contents(tmp_path)
    assert {name: made[name] for name in ON_THE_OLD_KIT} == {
        "project.godot": b'enabled=PackedStringArray("res://addons/mine/plugin.cfg")\r\n',
        "level.tscn": b'"res://addons/constrictor_kit/zone_wall.tscn" '
        b'"res://scenes/kit/mine.tscn" "\xe9"\r\n',
        "python/rules.py": b"import addons.constrictor_kit.network_clock\n"
        b"from addons.constrictor_kit import network\n",
    }
    assert [name for name, data in OLD_KIT.items() if made.get(name) == data] == []
    assert made["scenes/kit/mine.tscn"] == b"mine" and not (tmp_path / "scripts").exists()
    add_to(tmp_path)
    assert contents(tmp_path) == made


@pytest.mark.parametrize(
    "text",
    [
        b'[project]\ndependencies = [\n    "numpy==2.3.0",\n    "networkx",  # Mine.\n]\n',
        b'\xef\xbb\xbf[project]\r\ndependencies = [  # Mine.\r\n"networkx", "numpy==2.3.0"]\r\n',
        b'[tool.a]\ndependencies = []\n[project]\ndependencies=["numpy==2.3.0", "networkx"]',
    ],
)
def test_an_upgrade_declares_the_kits_new_packages_and_keeps_the_users(tmp_path, text):
    fill(tmp_path, OLD_KIT | {"project.godot": b"", "pyproject.toml": text})
    add_to(tmp_path)
    ours = [pin for pin in lock_file.declared(ROOT)["dependencies"] if "cryptography" in pin]
    assert lock_file.declared(tmp_path)["dependencies"] == [*ours, "networkx", "numpy==2.3.0"]
    edited = (tmp_path / "pyproject.toml").read_bytes()
    assert re.sub(rb'\r?\n    "cryptography.*?",', b"", edited) == text
    assert set_aside(tmp_path)["pyproject.toml"] == text


@pytest.mark.parametrize(
    ("text", "shipped"),
    [
        (b"[tool.black]\n", ["cryptography", "numpy"]),
        (b'[project]\ndependencies = ["Cryptography<50", "numpy"]', ["Cryptography<50", "numpy"]),
    ],
)
def test_the_kit_gets_its_packages_where_the_declarations_are_left_alone(tmp_path, text, shipped):
    fill(tmp_path, OLD_KIT | {"project.godot": b"", "pyproject.toml": text})
    add_to(tmp_path)
    assert (tmp_path / "pyproject.toml").read_bytes() == text
    assert lock_file.declared(tmp_path)["dependencies"] == shipped


def test_a_users_module_beside_the_old_kit_stays_though_today_s_kit_has_its_name(tmp_path):
    mine = {"scripts/kit/cameras.py": b"# Mine.", "a.py": b"import scripts.kit.cameras"}
    fill(tmp_path, OLD_KIT | mine | {"project.godot": b""})
    add_to(tmp_path)
    assert contents(tmp_path).items() >= mine.items()


@pytest.mark.only_on("linux", "darwin")
def test_an_upgrade_keeps_links_and_modes_and_leaves_what_is_shared_alone(tmp_path):
    folder, shared = tmp_path / "game", tmp_path / "shared"
    fill(folder, OLD_KIT | {"project.godot": b""})
    fill(shared, {"tool.py": b"import scripts.kit.network"})
    (shared / "tool.py").chmod(0o750)
    (folder / "tools").symlink_to(shared)
    (shared / "loop").symlink_to(shared)
    (folder / "addons/python").symlink_to((folder / "addons/python").rename(tmp_path / "python"))
    with pytest.raises(SetupError, match=r"(?s)link leads out.*addons/python/.*tools/tool.py"):
        add_to(folder)
    (folder / "addons/python").unlink()
    (tmp_path / "python").rename(folder / "addons/python")
    (folder / "tools").unlink()
    (folder / "tool.py").symlink_to((shared := shared.rename(folder / ".tools")) / "tool.py")
    add_to(folder)
    assert (folder / "tool.py").is_symlink()
    assert (shared / "tool.py").read_bytes() == b"import addons.constrictor_kit.network"
    assert (shared / "tool.py").stat().st_mode & 0o777 == 0o750


def test_the_unzipped_add_on_gives_way_to_the_launcher(tmp_path):
    addon = {
        "addons/python/bin/linux-x86_64/runtime.cfg": b"",
        "addons/python/godot_bridge/__init__.py": b"",
        "addons/python/python.gdextension": b"",
    }
    fill(tmp_path, addon | {"project.godot": b""})
    with pytest.raises(SetupError, match="it needs no set-up"):
        project.prepare(tmp_path)
    add_to(tmp_path)
    assert set_aside(tmp_path) == addon


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a/gun.gd", b"\xef\xbb\xbfclass_name FireTimer\r\n"),
        ("gun.gd", b'@icon("res://it\'s #1.svg") class_name FireTimer'),
        ("gun.gd", b"@tool\nextends Node class_name FireTimer"),
        ("gun.py", b"@exposed(\n    global_name=True,\n)\nclass FireTimer(Node): ..."),
        ("gun.py", b"@godot.exposed(global_name='FireTimer')\nclass Gun(Node): ..."),
        ("Gun.cs", b"[Tool, GlobalClass]\npublic partial class FireTimer : Node {}"),
        ("project.godot", b'[autoload]\nFireTimer="*res://gun.gd"'),
    ],
)
def test_a_class_name_that_collides_is_named_and_nothing_is_written(tmp_path, name, text):
    fill(tmp_path, mine := {"project.godot": b"", name: text})
    with pytest.raises(SetupError, match=f"FireTimer, in {name}\nRename yours"):
        add_to(tmp_path)
    assert contents(tmp_path) == mine


def test_a_name_that_the_engine_does_not_see_is_no_collision(tmp_path):
    named = b"class_name FireTimer"
    hidden = {"old/.gdignore": b"", "old/a/gun.gd": named, ".trash/gun.gd": named}
    fill(tmp_path, {"project.godot": b"", "gun.gd": b'# %s\n"""\n%s"""' % (named, named), **hidden})
    assert add_to(tmp_path) == "run.py"


def test_a_write_that_fails_half_way_is_undone(tmp_path):
    fill(tmp_path, before := {"old/first": b"old", "mine": b"mine"})
    with pytest.raises(SetupError, match="cannot write"):
        edits = {"mine": b"", "x" * 300: b""}
        changes.apply(tmp_path, {"old/first": b"", "a/b": b""}, ["old/first"], edits)
    assert contents(tmp_path) == before and sorted(os.listdir(tmp_path)) == ["mine", "old"]


def test_the_game_itself_is_refused():
    with pytest.raises(SetupError, match="Constrictor itself"):
        new_project.plan(ROOT, ROOT)
