"""What the report hands to the engine's rasteriser: shapes within bounds, and never users' text."""

from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.forgery import read, rewritten
from constrictor.replay import report
from constrictor.testing import flat_layout
from support.recordings import FIXTURES

MATCH = (FIXTURES / "format_1.replay").read_bytes()


@pytest.mark.parametrize("name", ['</svg><image href="x"/>', "[b]&amp;", "مرحبا", "蛇の王", "🐍"])
def test_a_name_is_a_caption_and_changes_no_shape(name):
    def rename(block):
        vars(block.notes)["names"] = (name,) * len(block.notes.names)

    _, plain = report.draw_report(read(MATCH), flat_layout(16))
    _, panel = report.draw_report(read(rewritten(MATCH, rename)), flat_layout(16))
    assert panel.as_svg() == plain.as_svg()
    assert f"\u2068{name}\u2069" in [caption.text for caption in panel.captions]


@pytest.mark.parametrize("reach_mm", [20_000, 2**27])
def test_a_scribble_is_drawn_in_short_pieces_near_the_picture(reach_mm, monkeypatch):
    def scribble(block):
        poses = block.motion["poses"]
        for axis in ("x_mm", "z_mm"):
            poses[axis] = random.integers(-reach_mm, reach_mm, len(poses))
        block.story["falls"]["by_x_mm"] = reach_mm

    random = np.random.default_rng(1)
    monkeypatch.setattr(report, "ROUTES_PX_MAX", 20_000)
    chart, _ = report.draw_report(read(rewritten(MATCH, scribble)), flat_layout(16))
    lines = [
        np.array([point.split(",") for point in line.get("points").split()], float)
        for line in ElementTree.fromstring(chart.as_svg()).iter("polyline")
    ]
    assert max(map(len, lines)) <= 17 and np.abs(np.vstack(lines)).max() <= 10_000
    routes = [line for line in lines if len(line) > 5]
    assert sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in routes) < 4 * 20_000
