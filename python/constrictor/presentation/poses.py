"""Poses every drawn player at once.

Each avatar has a posture for its legs and one for its arms. Those are rows of numbers, which are
eased towards and then swung by the gait. The head is pinned to its hit box, the spine hangs from
it, and elbows and knees are solved last.
"""

import math
from typing import NamedTuple

import numpy as np

from constrictor.config.rules import Movement
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.presentation import skeleton as bones
from constrictor.presentation.skeleton import ORIGIN, X_AXIS, Y_AXIS
from constrictor.shared import body
from constrictor.shared.footwork import are_sliding
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.timed import Point

SPRINTING_M_PER_S = 5.8
_EASE_PER_S = 16.0
_STILL: Point = (0, 0, 0)
_TALL = bones.HEAD_HEIGHT_M
_LOW = bones.CROUCHED_HEAD_HEIGHT_M


def _legs(
    head_m: float, lean: float, left: Point, right: Point, stride: float = 0, kick_m: float = 0
) -> list[float]:
    return [head_m, lean, stride, kick_m, *left, *right]


def _arms(
    left: Point,
    right: Point,
    *,
    twist: float = 0,
    aims: float = 0,
    tilt: float = 0,
    swing_m: float = 0,
    fidget: tuple[Point, Point] = (_STILL, _STILL),
) -> list[float]:
    """Hands are placed from the head. `aims` is how far they follow the pitch."""
    return [twist, aims, tilt, swing_m, *left, *right, *fidget[0], *fidget[1]]


_ANKLE = bones.ANKLE_M
_LEGS = {
    "stand": _legs(_TALL, 0.06, (-0.16, _ANKLE, -0.07), (0.17, _ANKLE, 0.13), stride=1),
    "sprint": _legs(_TALL - 0.02, 0.26, (-0.12, _ANKLE, 0.2), (0.12, _ANKLE, 0.2), stride=1),
    "crouch": _legs(_LOW, 0.27, (-0.19, _ANKLE, -0.08), (0.18, _ANKLE, 0.2), stride=0.8),
    "jump": _legs(_TALL, 0.12, (-0.14, 0.42, -0.14), (0.15, 0.24, 0.36)),
    "crouched jump": _legs(_LOW, 0.27, (-0.17, 0.1, 0), (0.17, 0.1, 0.2)),
    "swim": _legs(_TALL, 0.35, (-0.14, 0.3, 0.55), (0.14, 0.3, 0.55), kick_m=0.18),
    "skydive": _legs(_TALL, 1.25, (-0.36, 1.55, 1.36), (0.36, 1.55, 1.36), kick_m=0.03),
    "parachute": _legs(_TALL, -0.08, (-0.14, 0.16, -0.1), (0.14, 0.2, 0), kick_m=0.04),
    "slide": _legs(_LOW - 0.03, -0.6, (-0.16, _ANKLE, -0.5), (0.15, 0.14, -1.1)),
    "climb": _legs(_TALL, 0.5, (-0.16, 0.72, 0.02), (0.15, 0.3, 0.45), kick_m=0.08),
    # As low as the head can be drawn with its centre still in its hit box.
    "fallen": _legs(_LOW - 0.15, -0.42, (-0.2, _ANKLE, -0.74), (0.3, _ANKLE, -1.0), stride=0.7),
}
_FUMBLE = ((0, 0.09, 0.05), (0, 0.01, 0))
_ARMS = {
    "guard": _arms((-0.17, -0.27, -0.36), (0.19, -0.3, -0.24), twist=0.25, aims=0.5, swing_m=0.05),
    "run": _arms((-0.3, -0.56, -0.05), (0.3, -0.56, -0.05), swing_m=0.3),
    "pistol": _arms((0.02, -0.33, -0.43), (0.08, -0.29, -0.46), twist=0.1, aims=1),
    "pistol aimed": _arms((0, -0.2, -0.47), (0.05, -0.16, -0.5), aims=1),
    "long": _arms((0.1, -0.37, -0.56), (0.13, -0.37, -0.24), twist=0.55, aims=1),
    "long aimed": _arms((0.08, -0.21, -0.58), (0.11, -0.21, -0.27), twist=0.55, aims=1),
    "carry": _arms((0.1, -0.58, -0.4), (0.14, -0.46, -0.14), twist=0.5, tilt=-0.4),
    "reload": _arms(
        (0.07, -0.55, -0.3), (0.14, -0.44, -0.25), twist=0.3, tilt=0.55, fidget=_FUMBLE
    ),
    "switch": _arms((-0.2, -0.62, -0.15), (0.27, -0.62, -0.12), tilt=-1.0),
    "heal": _arms((-0.12, -0.44, -0.32), (0.05, -0.5, -0.33), tilt=-0.6, fidget=_FUMBLE),
    "wind up": _arms((-0.12, -0.22, -0.42), (0.36, -0.2, 0.1), twist=0.75, aims=0.7),
    "punch": _arms((-0.24, -0.32, -0.12), (0.02, -0.14, -0.74), twist=-0.7, aims=1),
    "cheer": _arms((-0.42, 0.14, -0.1), (0.42, 0.14, -0.1), tilt=1.2, fidget=((0, 0.1, 0),) * 2),
    "swim": _arms((-0.35, -0.4, -0.3), (0.35, -0.4, -0.3), fidget=((-0.2, 0, 0.1), (0.2, 0, 0.1))),
    "skydive": _arms((-0.62, 0.05, -0.12), (0.62, 0.05, -0.12), fidget=((0, 0.02, 0),) * 2),
    "parachute": _arms((-0.31, 0.16, -0.06), (0.31, 0.16, -0.06)),
    "fallen": _arms(
        (-0.02, -0.52, -0.36), (0.42, -0.86, 0.12), twist=0.3, fidget=((0, 0.01, 0), _STILL)
    ),
    "throw": _arms((-0.2, -0.12, -0.5), (0.46, 0.2, 0.14), twist=0.7, aims=0.4),
    "climb": _arms((-0.27, -0.38, -0.42), (0.27, -0.38, -0.42)),
}
_WIDTH = len(_LEGS["stand"]) + len(_ARMS["guard"]) + 2
_EMPTY_HANDED = {"swim", "skydive", "parachute", "fallen", "throw", "climb"}

FISTS, ONE_HANDED, TWO_HANDED = range(3)
"""Grips."""
CHEERING = 8
"""A task that only the presentation gives: to the winners."""
_TASK_ARMS = {
    body.RELOADING: "reload",
    body.SWITCHING: "switch",
    body.HEALING: "heal",
    body.WINDING_UP: "wind up",
    body.RECOVERING: "punch",
    body.THROWING: "throw",
    CHEERING: "cheer",
}
_STANCE_POSTURES = {body.SKYDIVING: "skydive", body.PARACHUTING: "parachute", body.DOWNED: "fallen"}


def _postures(stance: int, task: int, grip: int, flags: int) -> tuple[str, str]:
    crouched, grounded, swimming, aiming, fast, sliding = (flags >> bit & 1 for bit in range(6))
    if whole := _STANCE_POSTURES.get(stance, "swim" if swimming else ""):
        return whole, whole
    if task == body.CLIMBING:
        return "climb", "climb"
    if sliding:
        legs, fast = "slide", False
    elif grounded:
        legs = "crouch" if crouched else "sprint" if fast else "stand"
    else:
        legs = "crouched jump" if crouched else "jump"
    if task in _TASK_ARMS:
        return legs, _TASK_ARMS[task]
    if grip == FISTS:
        return legs, "run" if fast else "guard"
    hold = "pistol" if grip == ONE_HANDED else "long"
    return legs, f"{hold} aimed" if aiming else "carry" if fast else hold


# Every combination that the wire can carry, so that choosing postures is a single look-up.
_STATES = 8, CHEERING + 1, 3, 64
_CHOICES = [_postures(*state) for state in np.ndindex(_STATES)]
_DISTINCT = {pair: row for row, pair in enumerate(dict.fromkeys(_CHOICES))}
_POSTURE_OF = np.array([_DISTINCT[pair] for pair in _CHOICES]).reshape(_STATES)
_POSTURES = np.array([[*_LEGS[legs], *_ARMS[arms], 0, 0] for legs, arms in _DISTINCT], float)
_HOLDS = np.array([arms not in _EMPTY_HANDED for _, arms in _DISTINCT])

_SIDESTEP = np.array([0.55, 1.0])
"""Steps to the side are shorter than steps ahead."""
_SIDES = np.array([-1.0, 1.0])
_UPPER_M = np.array([bones.UPPER_ARM_M] * 2 + [bones.THIGH_M] * 2)
_LOWER_M = np.array([bones.FOREARM_M] * 2 + [bones.SHIN_M] * 2)
_ROOT_OUT_M = np.array([*(_SIDES * bones.SHOULDER_OUT_M), *(_SIDES * bones.HIP_OUT_M)])[:, None]
_ROOT_RISE_M = np.array([bones.SHOULDER_RISE_M] * 2 + [0] * 2)[:, None]
_BENDS = np.array([(-0.6, -0.8, 0.3), (0.6, -0.8, 0.3), (-0.15, -0.3, -1), (0.15, -0.3, -1)])
"""The way that each elbow and knee points."""
_HINGE_SIGNS = np.array([1.0, 1.0, -1.0, -1.0])[:, None]
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


class Posed(NamedTuple):
    bones: Floats
    """(avatars, BONES, 3, 3)"""
    holding: Mask
    """Whose hands are free to hold something."""
    stepped: Mask
    """Who has just put a foot down."""


class Poser:
    def __init__(self, movement: Movement | None = None) -> None:
        """Without the rules of movement, nobody is drawn sliding."""
        self._movement = movement
        self.paces = np.ones(PLAYERS_MAX)
        """Each player's speed trait. One who is fast may still be only walking."""
        self._eased = np.zeros((PLAYERS_MAX, _WIDTH))
        self._seen_frame = np.full(PLAYERS_MAX, -1)
        self._gait = np.linspace(0, 99, PLAYERS_MAX)
        self._jolts = np.zeros((PLAYERS_MAX, 2))
        self._frame, self._clock_s = 0, 0.0

    def recoil(self, player: int) -> None:
        self._jolts[player, 0] = 1

    def flinch(self, player: int) -> None:
        self._jolts[player, 1] = 1

    def pose(self, avatars: Records, grips: Ints, delta_s: float) -> Posed:
        posed = self.pose_at_origin(avatars, grips, delta_s)
        return posed._replace(bones=set_in_world(posed.bones, avatars))

    def pose_at_origin(self, avatars: Records, grips: Ints, delta_s: float) -> Posed:
        """Pose each avatar as if it stood at the origin, facing -z."""
        players = avatars["player"].astype(np.intp)
        self._clock_s += delta_s
        self._jolts *= math.exp(-9 * delta_s)
        turning = _turning(avatars["yaw_rad"])
        velocity = (turning @ avatars["velocity"][:, :, None])[:, ::2, 0]
        paces = self.paces.take(players)
        fast = np.hypot(velocity[:, 0], velocity[:, 1]) > SPRINTING_M_PER_S * paces
        flags = avatars["crouched"] + 2 * avatars["grounded"] + 4 * avatars["swimming"]
        flags += 8 * avatars["aiming"] + 16 * fast
        if self._movement is not None:
            flags += 32 * are_sliding(avatars, self._movement, paces)
        postures = _POSTURE_OF[avatars["stance"], avatars["task"], grips, flags]
        wanted = _POSTURES.take(postures, axis=0)
        wanted[:, -2:] = velocity
        eased = self._ease(players, wanted, delta_s)

        speeds = np.hypot(eased[:, -2], eased[:, -1])
        before = self._gait[players]
        gait = self._gait[players] = before + (0.9 + 0.13 * speeds) * (math.tau * delta_s)
        stepped = (gait // math.pi > before // math.pi) & (speeds > 3 * paces)
        stepped &= avatars["grounded"] & (flags < 32)

        posed = self._place(eased, gait, speeds, avatars["pitch_rad"], players)
        return Posed(posed, _HOLDS[postures], stepped)

    def _ease(self, players: Ints, wanted: Floats, delta_s: float) -> Floats:
        """Someone who was not drawn in the last frame takes their posture at once."""
        kept = (self._seen_frame[players] == self._frame) * math.exp(-_EASE_PER_S * delta_s)
        self._frame += 1
        self._seen_frame[players] = self._frame
        eased: Floats = wanted + (self._eased.take(players, axis=0) - wanted) * kept[:, None]
        self._eased[players] = eased
        return eased

    def _place(
        self, eased: Floats, gait: Floats, speeds: Floats, pitch: Floats, players: Ints
    ) -> Floats:
        count = len(eased)
        head_m, lean, stride, kick_m = eased[:, :4].T
        twist, aims, tilt, swing_m = eased[:, 10:14].T
        recoil, flinch = self._jolts.take(players, axis=0).T
        forward, lift = np.cos(gait)[:, None] * -_SIDES, np.sin(gait)[:, None] * _SIDES
        pace = np.minimum(speeds * 0.2, 1)
        beat = np.sin(players + self._clock_s * 7)
        head_m = head_m - 0.035 * pace * stride * forward[:, 0] ** 2

        raised = pitch * aims
        angles = np.array(
            [
                lean + 0.22 * flinch,
                twist,
                raised,
                raised + tilt + 0.14 * recoil,
                0.7 * pitch - 0.5 * flinch,
            ]
        )
        sines, cosines = np.sin(angles), np.cos(angles)
        posed = np.zeros((count, bones.BONES, 3, 3))
        posed[:, :, X_AXIS, 0] = posed[:, :, Y_AXIS, 1] = 1
        torso, head, held = (posed[:, bone] for bone in (bones.TORSO, bones.HEAD, bones.HELD))
        head[:, ORIGIN, 1], posed[:, bones.HARNESS, ORIGIN, 1] = head_m, head_m - 0.15
        head[:, Y_AXIS, 1], head[:, Y_AXIS, 2] = cosines[4], sines[4]
        held[:, Y_AXIS, 1], held[:, Y_AXIS, 2] = cosines[3], sines[3]
        torso[:, Y_AXIS, 1], torso[:, Y_AXIS, 2] = cosines[0], -sines[0]
        torso[:, X_AXIS, 0], torso[:, X_AXIS, 2] = cosines[1], sines[1]
        torso[:, ORIGIN] = head[:, ORIGIN] - torso[:, Y_AXIS] * bones.SPINE_M

        tips = np.empty((count, 4, 3))
        hands, feet = tips[:, :2], tips[:, 2:]
        hands[:] = (eased[:, 14:20] + eased[:, 20:26] * beat[:, None]).reshape(-1, 2, 3)
        rise = hands[..., 1] + 0.25  # They turn with the pitch about the shoulders.
        back = hands[..., 2] + (0.07 * recoil)[:, None] + forward * (swing_m * pace)[:, None]
        sine, cosine = sines[2, :, None], cosines[2, :, None]
        hands[..., 1] = rise * cosine - back * sine + (head_m - 0.25)[:, None]
        hands[..., 2] = rise * sine + back * cosine
        feet[:] = eased[:, 4:10].reshape(-1, 2, 3)
        reach = eased[:, -2:] * (stride / (6 + 1.2 * speeds))[:, None] * _SIDESTEP
        feet[..., ::2] += forward[:, :, None] * reach[:, None]
        feet[..., 1] += np.maximum(lift, 0) * (0.3 * pace * stride)[:, None]
        feet[..., 2] += (kick_m * beat)[:, None] * _SIDES

        roots = torso[:, None, ORIGIN] + torso[:, None, Y_AXIS] * _ROOT_RISE_M
        roots += torso[:, None, X_AXIS] * _ROOT_OUT_M
        joints, ends, hinges = _solve_limbs(roots, tips)
        upper = posed[:, bones.UPPER_ARM : bones.FOREARM]
        lower = posed[:, bones.FOREARM : bones.FOOT]
        upper[:, :, ORIGIN], upper[:, :, Y_AXIS] = roots, roots - joints
        lower[:, :, ORIGIN], lower[:, :, Y_AXIS] = joints, joints - ends
        upper[:, :, X_AXIS] = lower[:, :, X_AXIS] = hinges
        boots = posed[:, bones.FOOT : bones.HELD]
        boots[:, :, ORIGIN] = ends[:, 2:]
        # A foot lies flat on the ground, and follows its shin once it is lifted.
        boots[:, :, Y_AXIS] += lower[:, 2:, Y_AXIS] * ((ends[:, 2:, 1:2] - _ANKLE) * 25)
        held[:, ORIGIN] = ends[:, 1]
        return posed


def set_in_world(posed: Floats, avatars: Records) -> Floats:
    """Turn and move bones that were posed at the origin."""
    turned = posed.reshape(-1, 3 * bones.BONES, 3) @ _turning(avatars["yaw_rad"])
    placed: Floats = turned.reshape(posed.shape)
    placed[:, :, ORIGIN] += avatars["position"][:, None]
    return placed


def _turning(yaw_rad: Floats) -> Floats:
    """Return each avatar's own axes, one a row."""
    axes = np.zeros((len(yaw_rad), 3, 3))
    axes[:, 0, 0] = axes[:, 2, 2] = np.cos(yaw_rad)
    axes[:, 2, 0] = np.sin(yaw_rad)
    axes[:, 0, 2], axes[:, 1, 1] = -axes[:, 2, 0], 1
    return axes


def _solve_limbs(roots: Floats, goals: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each two-boned limb's middle joint, its tip, and the axis that it bends about."""
    along = goals - roots
    distance_m = np.sqrt(np.vecdot(along, along)) + 1e-6
    along /= distance_m[..., None]
    reach_m = np.minimum(np.maximum(distance_m, 0.12), _UPPER_M + _LOWER_M - 0.004)
    to_joint_m = (_UPPER_M**2 - _LOWER_M**2 + reach_m * reach_m) / (2 * reach_m)
    out = _BENDS - along * np.vecdot(along, _BENDS)[..., None]
    out /= (np.sqrt(np.vecdot(out, out)) + 1e-6)[..., None]
    joints = roots + along * to_joint_m[..., None]
    joints += out * np.sqrt(_UPPER_M**2 - to_joint_m * to_joint_m)[..., None]
    hinges = out.take(_NEXT, 2) * along.take(_LAST, 2) - out.take(_LAST, 2) * along.take(_NEXT, 2)
    return joints, roots + along * reach_m[..., None], hinges * _HINGE_SIGNS
