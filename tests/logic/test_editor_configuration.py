"""What the binding's build tells code editors."""

import json
from xml.etree import ElementTree

import pytest

from support.processes import ROOT

ADDON = ROOT / "addons/python"
SHIPPED = (
    "pyrightconfig.json",
    ".vscode/launch.json",
    ".idea/modules.xml",
    ".idea/godot_python.iml",
)


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ADDON)
    from godot_build import editors

    (tmp_path / "addons/python/bin").mkdir(parents=True)
    (tmp_path / "addons/python/bin/runtime.cfg").write_text(f"site={tmp_path / 'R&D'}\n")
    return lambda: editors.configure(tmp_path / "addons/python")


def test_a_project_gets_what_this_one_ships_and_the_paths_of_its_packages(configure, tmp_path):
    configure()
    for name in SHIPPED:
        assert (tmp_path / name).read_text() == (ROOT / name).read_text()
    extended = tmp_path / json.loads((tmp_path / SHIPPED[0]).read_text())["extends"]
    paths = json.loads(extended.read_text())["extraPaths"]
    found = {(extended.parent / path).resolve() for path in paths}
    assert {tmp_path / "addons/python/bin/stubs", tmp_path / "R&D", tmp_path} <= found
    library = ElementTree.parse(tmp_path / ".idea/libraries/godot_packages.xml")
    assert library.find(".//root").get("url").endswith("/R&D")


def test_a_projects_own_configuration_is_left_alone(configure, tmp_path):
    own = {"pyproject.toml": "[tool.pyright]\n", ".vscode/launch.json": "{}", ".idea/a.iml": "<a/>"}
    for name, text in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    configure()
    files = {path.relative_to(tmp_path): path for path in tmp_path.rglob("*") if path.is_file()}
    outside = {name: path for name, path in files.items() if name.parts[0] != "addons"}
    assert {name.as_posix(): path.read_text() for name, path in outside.items()} == own
