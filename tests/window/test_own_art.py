"""A maker drops in a gun and a rigged character, and writes no code."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from constrictor.presentation.skeleton import HEAD_HEIGHT_M
from support.gltf_art import write_art
from support.presentation_run import run_presentation
from support.processes import ROOT, Game, run_game

WINDOW = ("--audio-driver", "Dummy", "--resolution", "320x180")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy that keeps the checkout's imports, so that only the new files need one."""
    folder = tmp_path_factory.mktemp("art") / "project"
    unwanted = shutil.ignore_patterns(".git", ".*_cache", ".hypothesis", ".venv", "build", "dist")
    shutil.copytree(ROOT, folder, ignore=unwanted)
    write_art(folder)
    importing = run_game("godot", "--", "--path", folder, "--headless", "--import", timeout=250)
    assert importing.wait() == 0
    return folder


def test_each_is_played(project, display, tmp_path, subtests):
    script = Path(__file__).with_name("own_art_set.py")
    found = run_presentation(script, tmp_path, "--path", project, *WINDOW, env={"DISPLAY": display})

    def pixels(name):
        return np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"), int)

    def gun_in(name):
        red, green, blue = pixels(name).T
        return ((red > 2 * green + 40) & (blue > 2 * green + 40)).T

    with subtests.test("the gun is in the right hand, under the aim, in others' hands and dropped"):
        assert gun_in("hip")[90:, 160:].mean() > 0.05 and not gun_in("hip")[:80].any()
        assert np.mean(gun_in("aimed").nonzero()[1]) == pytest.approx(160, abs=3)
        assert gun_in("aimed")[100:].any() and not gun_in("aimed")[:91].any()
        assert found["muzzle"][2] == pytest.approx(-0.8, abs=0.01)
        assert gun_in("standing").sum() > 50 and gun_in("dropped").sum() > 200
        assert not gun_in("absent").any() and not gun_in("fallen").any()
    with subtests.test("smoke hides it, but only if it is thick enough"):
        assert gun_in("thin_smoke").any() and not gun_in("in_smoke").any()
    with subtests.test("it has its own sound and icon"):
        assert found["sound"].endswith("ping.wav") and found["icon"].endswith("heart.svg")
    with subtests.test("beside it, a built-in hat and parachute are above their wearer's head"):
        for name in ("hat", "parachute"):
            assert (np.abs(pixels(name) - pixels("nobody"))[:89].sum(axis=2) > 60).sum() > 5, name
    with subtests.test("a tint colours it, as it does the built-in person, and comes off again"):
        for name, is_tinted in (("tinted", True), ("untinted", False)):
            red, green, blue = pixels(name).T
            is_magenta = (red > green + 40) & (blue > green + 40)
            assert [half.sum() > 200 for half in np.split(is_magenta, 2)] == [is_tinted] * 2, name
    standing, fallen = found["standing"], found["fallen"]
    with subtests.test("the character stands in its hit boxes, with its hand on the grip"):
        assert math.dist(standing["Head"], (0, HEAD_HEIGHT_M, 0)) < 0.1
        assert standing["LeftFoot"][1] == pytest.approx(0.08, abs=0.03)
        assert math.dist(standing["RightHand"], found["grip"]) < 0.1
        assert standing["LeftHand"][2] < standing["RightHand"][2] - 0.2
    with subtests.test("it aims, runs with its knees ahead, and falls"):
        assert found["aiming"]["LeftHand"][1] > standing["LeftHand"][1] + 0.3
        hip, knee, foot = (
            np.array([frame[f"Left{name}"][2] for frame in found["running"]])
            for name in ("UpperLeg", "LowerLeg", "Foot")
        )
        assert np.ptp(foot) > 0.5 and (knee < (hip + foot) / 2 + 0.03).all()
        assert all(-0.15 < place[1] < 0.7 for place in fallen.values()), fallen


@pytest.mark.parametrize("name", ["weapons/blaster", "characters/robot"])
def test_f6_plays_a_scene_against_bots(project, name):
    scene = f"res://scenes/{name}.tscn"
    with Game("godot", "--", "--path", project, "--headless", scene) as game:
        game.wait_for_output("^Joined as player")
    assert "has no scene" not in game.output
