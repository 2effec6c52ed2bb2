"""Puts any humanoid skeleton into the poses of the built-in one.

The rig keeps its proportions. It is scaled so that its head is centred on the hit box's, and its
limbs are solved again so that its hands reach the weapon and its feet the ground. Bones are named
as in Godot's SkeletonProfileHumanoid. Matrices are 4 x 4, and act on columns.
"""

from collections.abc import Sequence

import numpy as np

from constrictor.core.arrays import unit
from constrictor.presentation import skeleton as bones
from constrictor.presentation.skeleton import ORIGIN, X_AXIS, Y_AXIS
from constrictor_kit.arrays import UP, Floats

DRIVEN = (
    *("Hips", "Head", "LeftUpperArm", "RightUpperArm", "LeftUpperLeg", "RightUpperLeg"),
    *("LeftLowerArm", "RightLowerArm", "LeftLowerLeg", "RightLowerLeg", "LeftFoot", "RightFoot"),
)
"""In the order of the built-in bones. The rest keep their pose, and move with their parents."""
REQUIRED = (*DRIVEN, "LeftHand", "RightHand")
_LEADERS = (0, 0, 0, 0, 0, 0, 2, 3, 4, 5, 8, 9, 6, 7)
"""For each of REQUIRED, the one that it hangs from."""
_TIPS = [12, 13, 10, 11]
_UPPER, _LOWER = slice(bones.UPPER_ARM, bones.FOREARM), slice(bones.FOREARM, bones.FOOT)
_FEET = slice(bones.FOOT, bones.HELD)
_HEAD_JOINT_M = 0.07
"""How far a Head bone is taken to lie below the centre of a head that has no mesh to measure."""
_ANKLE_SHARE, _ANKLE_SHARE_MAX = 0.055, 0.25
"""Of the Head bone's height: where an ankle usually is, and the highest that shoes may put it."""
_PALM_M = 0.07
_STRETCH_MAX = 1.25
"""Short arms grow this much to reach a weapon."""
_BENDS = np.array([1.0, 1.0, -1.0, -1.0])[:, None]
"""Elbows point back, and knees ahead."""


class RigError(ValueError):
    pass


class Rig:
    def __init__(
        self, names: Sequence[str], parents: Sequence[int], rests: Floats, head: Floats
    ) -> None:
        """`rests` are in the model's space, where it stands upright, facing any way.

        `head` is the (n, 3) vertices that the Head bone carries, in the same space.
        """
        if missing := [name for name in REQUIRED if name not in names]:
            raise RigError(f"It has no bone named {', '.join(missing)}.")
        numbers = [names.index(name) for name in REQUIRED]
        for bone, leader in zip(numbers[1:], _LEADERS[1:], strict=True):
            above = parents[bone]
            while above >= 0 and above not in numbers:
                above = parents[above]
            if above != numbers[leader]:
                raise RigError(f"Its {names[bone]} does not hang from its {REQUIRED[leader]}.")
        self._fit = _fit(rests[numbers, :3, 3], head)
        rests, head = self._fit @ rests, head @ self._fit[:3, :3].T + self._fit[:3, 3]
        self.head_size_m = float(np.ptp(head, axis=0).max()) if len(head) else 0.0
        """As it is drawn, along its longest side."""
        neck = rests[numbers[bones.HEAD], :3, 3]
        self._to_head_centre = _middle(head) - neck if len(head) else UP * _HEAD_JOINT_M
        self.moved = numbers[1 : len(DRIVEN)]
        """The skeleton's numbers for the poses that `pose` returns."""
        self._joints = joints = rests[numbers, :3, 3]
        self._upper_m = np.linalg.norm(joints[_LOWER] - joints[_UPPER], axis=1)
        self._lower_m = np.linalg.norm(joints[_TIPS] - joints[_LOWER], axis=1)
        if min(*self._upper_m, *self._lower_m) < 0.01:
            raise RigError("One of its limbs has no length.")
        # The frames that the built-in bones would have in the rig's rest pose, be it a T or an A.
        frames = np.tile(np.eye(4), (len(DRIVEN), 1, 1))
        frames[:, :3, 3] = joints[: len(DRIVEN)]
        ups = unit(joints[bones.UPPER_ARM : bones.FOOT] - joints[[6, 7, 8, 9, *_TIPS]])
        frames[bones.UPPER_ARM : bones.FOOT, :3, :3] = axes(ups, np.cross(ups, (0, 0, 1)))
        self._unposed = np.linalg.inv(frames)
        self._from_frame = (self._unposed @ rests[numbers[: len(DRIVEN)]])[1:]
        parent_rests = rests[[parents[bone] for bone in self.moved]]
        self._to_parent = np.linalg.inv(parent_rests) @ frames[list(_LEADERS[1 : len(DRIVEN)])]

    def pose(self, posed: Floats) -> tuple[Floats, Floats]:
        """Return where each avatar's model goes, and the local poses of its `moved` bones."""
        frames = np.zeros((len(posed), len(DRIVEN), 4, 4))
        turns, places, joints = frames[..., :3, :3], frames[..., :3, 3], self._joints
        frames[..., 3, 3] = 1
        turns[:] = axes(posed[:, : len(DRIVEN), Y_AXIS], posed[:, : len(DRIVEN), X_AXIS])
        head = posed[:, bones.HEAD, ORIGIN] - turns[:, bones.HEAD] @ self._to_head_centre
        on_torso = (joints[: bones.FOREARM] - joints[bones.HEAD]) @ turns[:, bones.TORSO].mT
        places[:, : bones.FOREARM] = head[:, None] + on_torso

        wrists = posed[:, _LOWER, ORIGIN] - turns[:, _LOWER, :, 1] * (bones.FOREARM_M - _PALM_M)
        lift_m = joints[_FEET, 1:2] - bones.ANKLE_M
        ankles = posed[:, _FEET, ORIGIN] + turns[:, _FEET, :, 1] * lift_m
        goals, roots = np.concatenate([wrists[:, :2], ankles], axis=1), places[:, _UPPER]
        hinges = turns[:, _UPPER, :, 0].copy()
        middles, tips = self._solve(roots, goals, hinges)
        places[:, _LOWER], places[:, _FEET] = middles, tips[:, 2:]
        turns[:, _UPPER] = axes(roots - middles, hinges)
        turns[:, _LOWER] = axes(middles - tips, hinges)

        leaders = np.linalg.inv(frames[:, _LEADERS[1 : len(DRIVEN)]])
        model = frames[:, bones.TORSO] @ self._unposed[bones.TORSO] @ self._fit
        return model, self._to_parent @ leaders @ frames[:, 1:] @ self._from_frame

    def _solve(self, roots: Floats, goals: Floats, hinges: Floats) -> tuple[Floats, Floats]:
        along = unit(goals - roots)
        length_m = self._upper_m + self._lower_m
        shortest_m = np.abs(self._upper_m - self._lower_m) + 0.01
        reach_m = np.clip(np.vecdot(goals - roots, along), shortest_m, length_m * _STRETCH_MAX)
        stretch = np.maximum(reach_m / length_m, 1)
        upper_m, lower_m = self._upper_m * stretch, self._lower_m * stretch
        ahead_m = (upper_m**2 - lower_m**2 + reach_m**2) / (2 * reach_m)
        aside_m = np.sqrt(np.maximum(upper_m**2 - ahead_m**2, 0))
        aside = unit(np.cross(along, hinges)) * _BENDS
        middles = roots + along * ahead_m[..., None] + aside * aside_m[..., None]
        return middles, roots + along * reach_m[..., None]


def axes(ups: Floats, sides: Floats) -> Floats:
    """Return rotations with these y axes, and x axes as near to `sides` as can be."""
    ups = unit(ups)
    backs = unit(np.cross(sides, ups))
    return np.stack([np.cross(ups, backs), ups, backs], axis=-1)


def _middle(points: Floats) -> Floats:
    middle: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle


def _fit(joints: Floats, head: Floats) -> Floats:
    """Return what stands a model on y = 0 facing -z, with its head at a player's height."""
    across = (joints[bones.UPPER_ARM + 1] - joints[bones.UPPER_ARM]) * (1, 0, 1)
    neck, ankle = joints[bones.HEAD, 1], joints[_FEET, 1].min()
    top = _middle(head)[1] if len(head) else neck
    if min(neck, top) <= max(joints[bones.TORSO, 1], ankle) or not across.any():
        raise RigError("It does not stand upright.")
    is_on_the_floor = 0 <= ankle <= _ANKLE_SHARE_MAX * neck
    floor = 0 if is_on_the_floor else ankle - _ANKLE_SHARE * (neck - ankle)
    scale = (bones.HEAD_HEIGHT_M - _HEAD_JOINT_M * (not len(head))) / (top - floor)
    fit = np.eye(4)
    fit[:3, :3], fit[1, 3] = axes(UP, unit(across)).T * scale, -floor * scale
    return fit
