"""In a new project, each switch of the netcode example changes its own figure, and no other."""

import json
import re
from pathlib import Path

import pytest

from support.binding import engine
from support.new_projects import shared_project

DRIVER = Path(__file__).with_name("netcode_example.gd")
ON = {
    "Predict": (0, 67),
    "Smooth": (0, 2),
    "Replica": (0, 5),
    "Rewind": (95, 100),
    "Sight": (0, 30),
}
OFF = {
    "Predict": (200, 600),
    "Smooth": (90, 100),
    "Replica": (30, 100),
    "Rewind": (0, 40),
    "Sight": (100, 100),
}
"""The range of each figure, in milliseconds or per cent, over the scene's own bad link."""


def strays(figures, ranges):
    numbers = {name: int(text.rstrip("ms %")) for name, text in figures.items()}
    return {
        name: figures[name]
        for name, (low, high) in ranges.items()
        if not low <= numbers[name] <= high
    }


def test_each_control_does_what_it_says(tmp_path_factory, subtests):
    project = shared_project(tmp_path_factory)
    with engine(project, "--fixed-fps", 60, "--script", DRIVER) as game:
        assert game.wait(250) == 0
    found = dict(map(json.loads, re.findall(r"^found (.*)", game.output, re.MULTILINE)))
    with subtests.test("every node on"):
        assert strays(found["all on"], ON) == strays(found["on again"], ON) == {}
    for switch, wanted in OFF.items():
        with subtests.test(f"{switch} off"):
            assert strays(found[switch], ON | {switch: wanted}) == {}
    with subtests.test("a clean link needs less help"):
        assert strays(found["clean link"], {"Predict": (0, 150), "Replica": (0, 5)}) == {}
    with subtests.test("the keys take over, and the fence holds"):
        assert found["steered to"] == [-10, 6]
    with subtests.test("a shove fades or snaps"):
        assert 0 < found["smoothed shove"] < 0.4
        assert found["raw shove"] == pytest.approx(1.5, abs=0.01)
    with subtests.test("the tick rate is put back"):
        assert found["ticks after"] == 60
