"""The real editor, without a window: Python in a small project, and this project's own scenes."""

import re
import shutil

import pytest

from support.binding import EDITOR_CHECKS, assert_all_passed, copy_project, engine
from support.processes import ROOT

PROVOKED = [
    "^SCRIPT ERROR",
    "^Traceback",
    # The engine's complaint as it drops a broken script's array of nodes, which is then restored.
    "^ERROR: Failed to get property 'friends'",
]
PROVOKED_CAUSES = {"SyntaxError", "SystemExit", "ModuleNotFoundError", "LookupError"}
IGNORED = ("templates/", "benchmarks", "tools")
NOT_SOURCE = ("__pycache__", ".*", "bin", "build", "dist", "tests")


def copy_checkout(folder):
    """As a fresh clone is: never set up, never opened."""

    def leave_out(parent, names):
        return shutil.ignore_patterns(*NOT_SOURCE)(parent, names) - {".gdignore"}

    return shutil.copytree(ROOT, folder, ignore=leave_out)


def contents(project):
    files = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {
        str(file): (project / file).read_bytes()
        for file in files
        if not {".godot", "__pycache__", "bin"} & set(file.parts)
    }


def changes(before, after):
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def test_the_checks_inside_the_editor_pass(tmp_path, subtests):
    project = copy_project(tmp_path / "a projèct")
    with engine(project, *EDITOR_CHECKS, "editor_checks", expected_errors=PROVOKED) as editor:
        assert editor.wait(250) == 0
    assert_all_passed("editor_checks", editor.output, subtests)
    causes = re.findall(r"^(?:SCRIPT ERROR: )?(\w+(?:Error|Exit)): ", editor.output, re.MULTILINE)
    assert set(causes) == PROVOKED_CAUSES, editor.output


def test_saving_every_scene_again_changes_nothing(tmp_path):
    """If this fails after a file was written by hand, run tools/resave.py."""
    project = copy_checkout(tmp_path / "clone")
    shutil.copytree(ROOT / "addons/python/bin", project / "addons/python/bin")
    (project / ".godot").mkdir()
    shutil.copy(ROOT / ".godot/extension_list.cfg", project / ".godot")
    before = contents(project)
    saved = [
        name
        for name in before
        if name.endswith((".tscn", ".tres", ".godot")) and not name.startswith(IGNORED)
    ]
    stamps = {name: (project / name).stat().st_mtime_ns for name in saved}
    driver = ["--editor", "res://tools/editor_job.tscn", "--", "tools.resave_in_editor"]
    with engine(project, *driver, *(f"res://{name}" for name in saved)) as editor:
        assert editor.wait(250) == 0
    assert [name for name in saved if (project / name).stat().st_mtime_ns == stamps[name]] == []
    assert changes(before, contents(project)) == []


@pytest.mark.parametrize(("arguments", "code"), [((), 1), (("--editor", "--quit"), 0)])
def test_before_set_up_the_command_is_named_and_nothing_is_changed(tmp_path, arguments, code):
    project = copy_checkout(tmp_path / "clone")
    before = contents(project)
    with engine(project, *arguments, expected_errors=["^ERROR"]) as game:
        assert game.wait() == code
    assert f"Run this in {project}/\n\n    python3 run.py setup" in game.output
    assert changes(before, contents(project)) == []
