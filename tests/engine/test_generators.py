"""The map and art generators, in the real editor, on a copy of the project."""

import shutil

import pytest

from support.binding import engine
from support.processes import ROOT

ART = ["tools.artmaker.assets"], "weapons/pistol.glb", "weapons/pistol.tscn", "items/ammo.tscn"
MAP_MODULES = ["tools.mapmaker.island", "tools.mapmaker.arena"]
MAPS = MAP_MODULES, "maps/props/stall.tscn", "maps/arena.tscn", "maps/props/hay.tscn"


@pytest.mark.parametrize(("modules", "part", "user", "edited"), [ART, MAPS], ids=["art", "maps"])
def test_what_was_deleted_comes_back_the_same_and_an_edit_is_kept(
    tmp_path, modules, part, user, edited
):
    unwanted = shutil.ignore_patterns(".git", ".*_cache", ".venv", "build", "dist", "tests")
    project = shutil.copytree(ROOT, tmp_path / "project", ignore=unwanted)
    scenes = project / "scenes"
    (scenes / edited).write_bytes((scenes / edited).read_bytes() + b"\n")
    before = {file: file.read_bytes() for file in scenes.rglob("*.tscn")}
    for file in (*scenes.glob(f"{part}*"), scenes / user):
        file.unlink()
    job = "tools.generated", "keep", *modules
    with engine(project, "--editor", "res://tools/editor_job.tscn", "--", *job) as editor:
        assert editor.wait(250) == 1
    assert editor.output.count("it was edited") == 1
    assert f"kept scenes/{edited}: it was edited" in editor.output
    assert [file for file, data in before.items() if file.read_bytes() != data] == []
