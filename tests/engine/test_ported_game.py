"""A small game in GDScript (orchard/), and its port to Python, line for line."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.binding import copy_project, engine

ORCHARD = Path(__file__).with_name("orchard")
PORTED = sorted(path.stem for path in ORCHARD.glob("*.py"))
HEADING = re.compile(r"\s*$|from |class |extends |@tool|@exposed|    @export_tool|.*Declared only")


def play(project, language):
    for scene in (project / "orchard").glob("*.tscn"):
        scene.write_text(re.sub(rf"({'|'.join(PORTED)})\.gd", rf"\1.{language}", scene.read_text()))
    # GDScript leaks each timer that a freed apple was waiting for.
    leaks = ["ObjectDB instances leaked"] if language == "gd" else []
    arguments = "--fixed-fps", 60, "--script", "res://orchard/play.gd"
    with engine(project, *arguments, expected_errors=leaks) as game:
        assert game.wait() == 0
    assert f"language {language}" in game.output
    ticks = re.findall(r"^tick (.*)", game.output, re.MULTILINE)
    return ticks, json.loads(re.search(r"^result (.*)", game.output, re.MULTILINE)[1])


def test_both_versions_pass_through_the_same_states(tmp_path):
    project = copy_project(tmp_path / "project")
    shutil.copytree(ORCHARD, project / "orchard")
    original = play(project, "gd")
    for name in PORTED:
        (project / f"orchard/{name}.gd").unlink()
    assert play(project, "py") == original
    ticks, (title, caught, missed, _) = original
    assert title.endswith(" points") and len(ticks) > 250
    assert len(caught) >= 2 and missed and len(caught) + len(missed) == 12


@pytest.mark.parametrize("name", PORTED)
def test_the_port_is_line_for_line(name):
    def statements(suffix):
        lines = (ORCHARD / f"{name}.{suffix}").read_text().splitlines()
        return [line for line in lines if not HEADING.match(line)]

    assert len(statements("py")) == len(statements("gd"))
