"""The binding's own small project (engine/binding_project/), and the checks that run inside it."""

import json
import re
import shutil

from support.processes import ROOT, Game

SOURCE = ROOT / "tests/engine/binding_project"
EDITOR_CHECKS = ("--editor", "res://programs/run_editor_checks.tscn", "--")


def copy_project(folder):
    leftovers = shutil.ignore_patterns("__pycache__", ".staging-*")
    shutil.copytree(SOURCE, folder, ignore=leftovers, dirs_exist_ok=True)
    shutil.copytree(ROOT / "addons/python", folder / "addons/python", ignore=leftovers)
    (folder / ".godot").mkdir()
    (folder / ".godot/extension_list.cfg").write_text("res://addons/python/python.gdextension\n")
    return folder


def engine(project, *arguments, **options):
    return Game("godot", "--", "--headless", "--path", project, *arguments, **options)


def program(project, name, *arguments, **options):
    return engine(project, "--script", f"res://programs/{name}.py", "--", *arguments, **options)


def assert_all_passed(folder, output, subtests):
    """Every `check_*` function in `folder` must have printed a verdict, and a clean one."""
    checks = [
        name
        for file in SOURCE.glob(f"{folder}/*.py")
        for name in re.findall(r"^def (check_\w+)", file.read_text("utf-8"), re.MULTILINE)
    ]
    verdicts = dict(map(json.loads, re.findall(r"^verdict (.*)", output, re.MULTILINE)))
    assert checks and sorted(verdicts) == sorted(checks)
    for name, failure in verdicts.items():
        with subtests.test(name):
            assert not failure, failure
