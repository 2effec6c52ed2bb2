"""The add-on installs by unzipping. tests/wine has the same for Windows."""

import re
import shutil
import zipfile

import pytest

from constrictor_launcher import engine, exporting, pythons
from support.addons import (
    EARLY_AUTOLOAD,
    MEGABYTES_MAX,
    PRINTED,
    PYTEST,
    git,
    shared_addon,
    teammates_checkout,
    unzip,
)
from support.builds import EXPORT_TIMEOUT_S, own_templates
from support.processes import ROOT, run_game

KITS_PACKAGES = ("cffi", "cryptography", "numpy", "pycparser")
pytestmark = [pytest.mark.only_on("linux-x86_64"), pytest.mark.timeout(2 * EXPORT_TIMEOUT_S)]


@pytest.fixture
def addon(tmp_path_factory):
    return lambda system: shared_addon(tmp_path_factory, system)


def godot(project, *arguments, template=None, **options):
    """The engine alone: no launcher, and nothing on the path."""
    env = {"PATH": "/absent", "CONSTRICTOR_CACHE": "/absent", **own_templates()}
    env |= {exporting.TEMPLATE_VARIABLE: template} if template else {}
    how = {"program": [engine.find().executable], "env": env, "timeout": EXPORT_TIMEOUT_S}
    return run_game("--headless", "--path", project, *arguments, **how, **options)


def test_a_checkout_opens_runs_and_exports_with_only_the_engine(addon, tmp_path, subtests):
    project = teammates_checkout(tmp_path, addon("linux"))
    assert godot(project, "--import", expected_errors=EARLY_AUTOLOAD).wait() == 0
    with subtests.test("the nodes are listed, and so are the user's modules"):
        classes = (project / ".godot/global_script_class_cache.cfg").read_text()
        assert '&"PredictedBody"' in classes and '&"ShrinkingZone"' in classes
        dock = next(project.glob(".godot/editor/filesystem_cache*")).read_text()
        assert "\nprices.py::PythonScript" in dock
    with subtests.test("it runs"):
        assert PRINTED in godot(project).output
    with subtests.test("it tests"):
        assert "1 passed" in godot(project, *PYTEST, "checks/online.py").output
    with subtests.test("it exports"):
        export = godot(project, "--export-debug", "Linux", tmp_path / "out/game.x86_64")
        assert export.wait() == 0 and not list(tmp_path.glob("out/*.sh"))
        shipped = {path.parent.name for path in tmp_path.glob("out/runtime/packages/*/__init__.*")}
        assert shipped == {"constrictor_kit", "godot", "godot_bridge", *KITS_PACKAGES}
        assert "no notice" not in (tmp_path / "out/licences/README.txt").read_text()
        assert (tmp_path / "out/licences/python/binding/LICENSE").exists()
    with subtests.test("a system that was not unzipped is refused"):
        arguments = "--export-release", "Windows", tmp_path / "windows/game.exe"
        stand_in = pythons.pinned()["win-64"].ensure() / "python.exe"
        how = {"template": stand_in, "expected_errors": ["^ERROR", "^WARNING"]}
        refusal = godot(project, *arguments, **how)
        assert refusal.wait() == 1 and not list(tmp_path.glob("windows/*"))
        assert "Unzip the add-on for that system" in refusal.output
    with subtests.test("git sees nothing new of the add-on's"):
        assert git(project, "-c", "core.fileMode=false", "status", "--short", "addons") == ""
    shutil.rmtree(project)
    played = run_game("--headless", program=[tmp_path / "out/game"], env={"PATH": "/absent"})
    assert PRINTED in played.output


def test_it_can_be_unzipped_while_the_editor_is_open(addon, tmp_path):
    unzip(addon("linux"), tmp_path / ".unzipped")
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "tests").mkdir()
    for path in ROOT.glob("tests/engine/unzip_in_editor.*"):
        shutil.copy(path, tmp_path / "tests")
    said = godot(
        tmp_path, "--editor", "res://tests/unzip_in_editor.tscn", "--quit-after", 6000
    ).output
    assert 'shots 1\nlanguages ["GDScript", "Python"]\n' in said


def test_each_systems_zip_is_small_and_goes_over_the_others(addon):
    contents = {}
    for system in ("linux", "windows", "macos"):
        assert addon(system).stat().st_size < MEGABYTES_MAX * 10**6
        with zipfile.ZipFile(addon(system)) as archive:
            sums = {entry.filename: entry.CRC for entry in archive.infolist()}
            extension = archive.read("addons/python/python.gdextension").decode()
        assert {name.partition("/")[0] for name in sums} == {"addons"}
        loaders = re.findall(rf'(?m)^{system}.* = "(.*)"', extension)
        assert any(f"addons/python/{loader}" in sums for loader in loaders)
        assert [name for name in sums if contents.setdefault(name, sums[name]) != sums[name]] == []


def test_a_system_with_no_build_is_told_so_and_nothing_is_changed(addon, tmp_path):
    project = shutil.copytree(ROOT / "tests/engine/addon_project", tmp_path / "project")
    unzip(addon("windows"), project)
    for _ in ("with no cache", "with one"):
        said = godot(project, "--import", expected_errors=["^(SCRIPT )?ERROR"]).output
        assert said.count("add-on has no build for this computer (linux-x86_64).") == 1
    game = godot(project, expected_errors=["^(SCRIPT )?ERROR"])
    assert game.wait() == 1 and game.output.count("has no build for this computer") == 1
    scene = ROOT / "tests/engine/addon_project/main.tscn"
    assert (project / "main.tscn").read_bytes() == scene.read_bytes()


@pytest.mark.parametrize("out", ["addon.tar", "file/addon.zip"])
def test_a_place_that_will_not_do_is_refused(tmp_path, out):
    (tmp_path / "file").touch()
    refusal = run_game("addon", "--out", out, cwd=tmp_path)
    assert refusal.wait() == 1 and re.search("must name a .zip|cannot write", refusal.output)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
