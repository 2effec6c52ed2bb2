"""What the kit draws is the same under Compatibility, Mobile and Forward+."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.presentation_run import SCENE
from support.processes import run_game

NOTICED = 12
"""Of 255, in any channel."""
BACKDROPS = {
    **dict.fromkeys(("wall", "ring", "tint", "compass", "sketch", "panel"), "nothing"),
    "wall from above": "nothing from above",
    "wall in plan": "nothing in plan",
    "wall with MSAA": "nothing in plan",
}
"""Each picture, and the same view without the thing."""


@pytest.fixture(scope="module")
def vulkan(tmp_path_factory):
    """Mesa's software driver: installed, or unpacked where CONSTRICTOR_TEST_VULKAN says."""
    root = Path(os.environ.get("CONSTRICTOR_TEST_VULKAN", "/"))
    found = [*root.glob("usr/lib*/libvulkan_lvp.so"), *root.glob("usr/lib/*/libvulkan_lvp.so")]
    if not found:
        pytest.skip("Mobile and Forward+ need mesa-vulkan-drivers")
    driver = {"api_version": "1.1.0", "library_path": str(found[0])}
    manifest = tmp_path_factory.mktemp("vulkan") / "driver.json"
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    return manifest


def draw(renderer, folder, **env):
    folder.mkdir()
    script = Path(__file__).with_name("renderers_set.py")
    (scene := folder / "set.tscn").write_text(SCENE.format(script=script.as_posix()))
    window = "--audio-driver", "Dummy", "--resolution", "640x360", "--fixed-fps", 10
    game = run_game(
        "godot", "--", *window, "--rendering-method", renderer, scene, "--", folder, env=env
    )
    # The engine falls back to another renderer if it must.
    assert game.wait() == 0 and f"drawn by {renderer}" in game.output, game.output
    return {path.stem: read(path) for path in folder.glob("*.png")}


def read(path):
    """Shrink it, because a soft edge is blended in sRGB by one renderer, and not by the others."""
    return np.array(Image.open(path).convert("RGB").reduce(4), int)


def count_unlike(one, other):
    return int((np.abs(one - other).max(axis=2) > NOTICED).sum())


def test_the_kit_looks_the_same_in_every_renderer(vulkan, display, tmp_path, subtests):
    wanted = draw("gl_compatibility", tmp_path / "gl_compatibility", DISPLAY=display)
    for renderer in ("mobile", "forward_plus"):
        drawn = draw(renderer, tmp_path / renderer, DISPLAY=display, VK_ICD_FILENAMES=vulkan)
        assert wanted.keys() - drawn.keys() <= {"wall with MSAA"}
        for name in sorted(BACKDROPS.keys() & drawn.keys()):
            with subtests.test(f"{name} in {renderer}"):
                covered = count_unlike(wanted[name], wanted[BACKDROPS[name]])
                unlike = count_unlike(wanted[name], drawn[name])
                assert covered > 100 and unlike < covered * 0.1, (unlike, covered)
