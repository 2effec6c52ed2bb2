"""The built-in maps as they are drawn."""

import io

import numpy as np
from PIL import Image

from support.remote_map import remote_map

DRAW_CALLS_MAX = 350
WINDOW = ("--audio-driver", "Dummy", "--resolution", "320x180")


def test_maps_are_drawn_within_their_budget_of_draw_calls(display):
    with remote_map(*WINDOW, env={"DISPLAY": display}, expected_errors=["V-Sync"]) as world:
        for name in ("island", "arena"):
            assert world.load(name, drawn=True, navigation=False) == ""
            radius_m = world.layout.play_area.radius_m
            # From the rim, low enough for shadows; and from above, where all of it is in view.
            for eye in ((0, 25, 0.8 * radius_m), (0.8 * radius_m, 25, 0), (0, radius_m, radius_m)):
                calls, png = world.look(eye, (0, 0, 0))
                assert 10 < calls <= DRAW_CALLS_MAX
            red, green, blue = np.array(Image.open(io.BytesIO(png)).convert("RGB"), int).T
            assert ((green > red + 15) & (green > blue + 15)).mean() > 0.02, "no grass from above"
