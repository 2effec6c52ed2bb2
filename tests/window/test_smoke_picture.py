"""Smoke is drawn where it hides, and walls hold the picture as they do the rule."""

from pathlib import Path

import numpy as np

from support.gltf_levels import Gltf
from support.presentation_run import run_presentation


def test_smoke_in_a_hut_shows_only_where_it_comes_out(display, tmp_path):
    level = Gltf()
    red = level.mesh(material=level.paint((0.8, 0.02, 0.02)))
    for at, size in (
        ((0, -0.5, 0), (40, 1, 40)),
        ((0, 3, 0), (4, 0.1, 4)),
        ((0, 1.5, -2), (4, 3, 0.1)),
        *(((x, 1.5, 0), (0.1, 3, 4)) for x in (-2, 2)),
        *(((x, 1.5, 2), (1, 3, 0.1)) for x in (-1.5, 1.5)),
    ):
        level.node("Wall", at, mesh=red, scale=size)
    (tmp_path / "hut.glb").write_bytes(level.glb())
    window = "--audio-driver", "Dummy", "--resolution", "320x180"
    script = Path(__file__).with_name("smoke_set.py")
    found = run_presentation(script, tmp_path, *window, env={"DISPLAY": display})
    hidden, clear, smoky = (np.array(found[name]) for name in ("hidden", "clear", "smoky"))
    is_red = clear[:, 0] > clear[:, 2] + 60
    is_changed, is_grey = np.abs(smoky - clear).max(axis=1) > 20, np.ptp(smoky, axis=1) < 40
    assert (hidden & is_red).sum() > 10 and is_grey[hidden].mean() > 0.95
    assert is_changed[~hidden].mean() < 0.06
