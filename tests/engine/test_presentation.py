"""The presentation's sound as the engine mixes it, and its set pieces."""

from pathlib import Path

import numpy as np
import pytest

from constrictor.interface.palette import colours
from support.presentation_run import run_presentation


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    script = Path(__file__).with_name("presentation_set_pieces.py")
    return run_presentation(script, tmp_path_factory.mktemp("presentation"), "--headless")


def test_a_shot_is_heard_from_its_side_and_fainter_from_afar(found):
    left, right = found["right"]
    assert right > 0.1 and right > 1.5 * left
    assert found["left"][0] > 1.5 * found["left"][1]
    assert 0.01 < max(found["far"]) < right / 2


def test_a_volley_does_not_clip_and_no_volume_is_silence(found):
    assert 0.5 < max(found["volley"]) <= 1
    assert max(found["muted"]) < 1e-4


def test_the_hill_shows_its_place_and_who_holds_it(found):
    palette = colours(colour_blind=False)
    for name, place, paints in (
        ("open", [1, 5], [palette.hill, palette.hill]),
        ("ours", [1, 5], [palette.ally, palette.ally]),
        ("theirs", [1, 5], [palette.enemy, palette.enemy]),
        ("contested", [1, 5], [palette.hill, palette.danger]),
        ("next", [9, 4], [palette.next_zone, palette.next_zone]),
    ):
        assert found["hills"][name][:3] == [True, *place]
        assert np.allclose(found["hills"][name][3:], paints, atol=1e-3), name


def test_the_plane_flies_nose_first_by_the_clock(found):
    assert found["plane"] == pytest.approx([100, 200, 0, 1, 0, 0], abs=1e-3)


def test_the_muzzle_flashes_only_with_a_shot(found):
    assert found["flashes"] == [False, True, False]
