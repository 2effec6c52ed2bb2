"""A map file's textures are filtered and wrapped as its samplers ask, also once it is packed."""

from pathlib import Path

import numpy as np
from PIL import Image

from constrictor.maps.gltf.reader import read_level
from constrictor.maps.gltf.writer import write_level
from support.gltf_levels import Gltf, png
from support.presentation_run import run_presentation

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
NEAREST, LINEAR, MIPMAPS = 9728, 9729, 9987
SIDE = 128
SQUARE = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
RAMP = np.dstack([*np.indices((2, 2))[::-1] * 255, np.zeros((2, 2))])
"""Red on the right, and green below."""
SHOWN = {REPEAT: [0, 1, 0, 1, 0, 1], CLAMP: [0, 0, 0, 1, 1, 1], MIRROR: [1, 0, 0, 1, 1, 0]}
"""Which of two texels shows, in each half of three tiles."""
NOISE = np.random.default_rng(1).integers(2, size=(64, 64, 1)).repeat(3, axis=2) * 255
GREY = np.full((2, 2, 3), 150)


def add_panel(level, number, pixels, tiles, sampler, is_glowing=False):
    """A square of 2 m whose texture coordinates start at -1."""
    paint = level.paint((0.9, 0.8, 0.7), png(pixels))
    level.json["textures"][-1]["sampler"] = level.add("samplers", **sampler)
    if is_glowing:
        material = level.json["materials"][paint]
        material["emissiveTexture"] = material["pbrMetallicRoughness"]["baseColorTexture"]
        material["emissiveFactor"], material["alphaMode"] = [0.5, 0.2, 0.9], "MASK"
    corners = np.column_stack([(SQUARE * 2 - 1) * (1, -1), np.zeros(4)])
    uvs = {"TEXCOORD_0": level.accessor(SQUARE * tiles - 1)}
    mesh = level.mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs, material=paint)
    level.node("Panel-nocol", (3 * number, 5, 0), mesh=mesh)


def test_samplers_are_obeyed(display, tmp_path, subtests):
    panels = {
        f"{across}_{down}": (RAMP, 3, {"wrapS": across, "wrapT": down, "magFilter": NEAREST})
        for across in SHOWN
        for down in SHOWN
    }
    for wrap in (REPEAT, MIRROR):
        panels[f"far_{wrap}"] = NOISE, 61.3, {"wrapS": wrap}
        panels[f"raw_{wrap}"] = NOISE, 61.3, {"wrapS": wrap, "minFilter": LINEAR}
        panels[f"smooth_{wrap}"] = RAMP, 3, {"wrapT": wrap, "minFilter": MIPMAPS}
        panels[f"glow_{wrap}"] = GREY, 3, {"wrapS": wrap}, True
    level = Gltf()
    level.node("Floor", (0, -0.5, 0), mesh=level.mesh(), scale=[12, 1, 12])
    for number, panel in enumerate(panels.values()):
        add_panel(level, number, *panel)
    (tmp_path / "panels.glb").write_bytes(write_level(read_level(level.glb())))
    (tmp_path / "panels.txt").write_text("\n".join(panels))
    window = "--audio-driver", "Dummy", "--resolution", f"{SIDE * 2}x{SIDE}"
    script = Path(__file__).with_name("level_textures_set.py")
    run_presentation(script, tmp_path, *window, env={"DISPLAY": display})

    def pixels(name):
        picture = np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"), int)
        return picture[:, SIDE // 2 : -SIDE // 2]

    middles = ((np.arange(6) + 0.5) * SIDE / 6).astype(int)
    for across in SHOWN:
        for down in SHOWN:
            with subtests.test("wrapping", across=across, down=down):
                is_lit = pixels(f"{across}_{down}")[np.ix_(middles, middles)] > 100
                assert (is_lit[..., 0] == SHOWN[across]).all()
                assert (SHOWN[down] == is_lit[..., 1].T).all()
    for wrap in (REPEAT, MIRROR):
        with subtests.test("mipmaps and filters", wrap=wrap):
            far, raw = (pixels(f"{name}_{wrap}")[9:-9, 9:-9, 0].std() for name in ("far", "raw"))
            assert far < 8 and raw > 25
            assert len(np.unique(pixels(f"smooth_{wrap}")[SIDE // 2, :, 0])) > 15
    with subtests.test("the shader colours and lights a surface as the standard material does"):
        standard, shaded = (pixels(f"glow_{wrap}")[9:-9, 9:-9] for wrap in (REPEAT, MIRROR))
        assert np.abs(standard - shaded).max() <= 3 and standard.min() > 60
