"""A rigged character's head is drawn on its hit box, whatever its size and proportions."""

import numpy as np
import pytest

from constrictor.presentation import skeleton
from constrictor.presentation.retargeting import Rig
from support.gltf_art import BONES
from support.gltf_levels import CORNERS

NAMES = list(BONES)
PARENTS = [NAMES.index(parent) if parent else -1 for _, parent, _ in BONES.values()]
PLACES = np.array([place for *_, place in BONES.values()]) / 100


def drawn(rig, rests, posed):
    """Return what moves each bone's vertices from the model's space to the world."""
    (model,), (poses,) = rig.pose(posed[None])
    moved, placed = dict(zip(rig.moved, poses, strict=True)), []
    for bone, parent in enumerate(PARENTS):
        at_rest = np.linalg.inv(rests[parent]) @ rests[bone] if parent >= 0 else rests[bone]
        placed.append((placed[parent] if parent >= 0 else model) @ moved.get(bone, at_rest))
    return placed @ np.linalg.inv(rests)


@pytest.mark.parametrize("head_m", [0.24, 1.2])
@pytest.mark.parametrize(("scale", "lift_m"), [(1, 0), (0.01, 0), (100, 0), (1, -0.9), (1, 3)])
def test_the_head_is_centred_on_its_hit_box_and_the_feet_are_down(head_m, scale, lift_m):
    rests = np.tile(np.eye(4), (len(NAMES), 1, 1))
    rests[:, :3, 3] = (PLACES + np.array([0, lift_m, 0])) * scale
    centre = rests[NAMES.index("Head"), :3, 3] + np.array([0, head_m / 2, 0.1]) * scale
    rig = Rig(NAMES, PARENTS, rests, centre + CORNERS * head_m * scale)
    assert rig.head_size_m == pytest.approx(head_m * 1.62 / (1.5 + head_m / 2), rel=0.01)

    standing, nodding = skeleton.AT_REST, skeleton.AT_REST.copy()
    nodding[skeleton.HEAD, skeleton.Y_AXIS] = 0, 0.6, -0.8
    for posed in (standing, nodding):
        middle = drawn(rig, rests, posed)[NAMES.index("Head")] @ (*centre, 1)
        assert middle[:3] == pytest.approx([0, skeleton.HEAD_HEIGHT_M, 0], abs=1e-6)
    foot = NAMES.index("LeftFoot")
    assert 0 < (drawn(rig, rests, standing)[foot] @ rests[foot])[1, 3] < 0.12
