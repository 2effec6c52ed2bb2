"""What `constrictor new` writes, and that it never harms what is there."""

import hashlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from constrictor_launcher import lock_file, new_project
from constrictor_launcher.steps import SetupError
from support.processes import ROOT, TIMEOUT_S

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


def add_to(folder: Path) -> str:
    files, script = new_project.plan(ROOT, folder)
    new_project.write(folder, files)
    return script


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
    needed = {"project.godot", "addons/constrictor_kit/shrinking_zone.py", "python/.gdignore"}
    assert needed <= set(made)
    imports = b"from constrictor ", b"from constrictor.", b"import constrictor\n"
    assert [name for name, data in made.items() if any(line in data for line in imports)] == []
    assert [name for name in made if "/bin/" in name or name.endswith(".pyc")] == []


def test_the_editors_view_is_kept_for_the_main_scene(tmp_path):
    add_to(tmp_path)
    scene = re.search(rb'main_scene="(.*)"', (tmp_path / "project.godot").read_bytes())[1]
    name = f"{Path(scene.decode()).name}-editstate-{hashlib.md5(scene).hexdigest()}.cfg"
    assert '"distance"' in (tmp_path / ".godot/editor" / name).read_text()


def test_a_new_project_is_locked_to_our_numpy_alone(tmp_path):
    add_to(tmp_path)
    declared, lock = lock_file.declared(tmp_path), lock_file.read(tmp_path)
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert declared["dependencies"] == [pin for pin in ours if pin.startswith("numpy")]
    assert lock.declared == declared
    assert all("--hash=sha256:" in line for line in lock.with_hashes(lock.pins(declared)))


def test_an_existing_project_keeps_every_file_and_gets_no_game(tmp_path):
    fill(tmp_path, USERS_FILES)
    assert add_to(tmp_path) == "run_kit.py"
    made = contents(tmp_path)
    assert made.items() >= USERS_FILES.items()
    assert {"run_kit.py", "addons/constrictor_kit/fire_timer.py"} <= set(made)
    assert "python/.gdignore" not in made, "it would hide the user's picture from the engine"
    assert [
        name for name in made if name.startswith(("game/", "export_presets", "tests/", ".godot/"))
    ] == []


def test_adding_the_kit_twice_changes_nothing_even_with_windows_line_endings(tmp_path):
    add_to(tmp_path)
    node = tmp_path / "addons/constrictor_kit/fire_timer.py"
    node.write_bytes(node.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    (tmp_path / "game/game.py").write_text("# Mine now.")
    before = contents(tmp_path)
    assert add_to(tmp_path) == "run.py"
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["addons/constrictor_kit/fire_timer.py", "addons", "game/game.tscn"]
)
def test_a_file_in_the_way_is_named_and_nothing_is_written(tmp_path, name):
    fill(tmp_path, {name: b"mine"})
    with pytest.raises(SetupError, match=f"(?s)in the way.*{name}.*Nothing was changed"):
        add_to(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_the_kit_of_the_first_release_is_in_the_way(tmp_path):
    """Beside ours, its wall would be loaded by UID, and refuse our zone."""
    old = {"scenes/kit/zone_wall.tscn": b"", "scripts/kit/shrinking_zone.py": b""}
    fill(tmp_path, old)
    with pytest.raises(SetupError, match=r"in the way.*\n  scenes/kit\n  scripts/kit\nMove or"):
        add_to(tmp_path)
    assert contents(tmp_path) == old


def test_a_write_that_fails_half_way_leaves_nothing(tmp_path):
    with pytest.raises(SetupError, match="cannot write"):
        new_project.write(tmp_path / "game", {"a/first": b"", "b/" + "x" * 300: b""})
    assert list(tmp_path.iterdir()) == []


def test_the_game_itself_is_refused():
    with pytest.raises(SetupError, match="Constrictor itself"):
        new_project.plan(ROOT, ROOT)
