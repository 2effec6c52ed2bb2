"""How the first-person weapon and hands move: sway, bob, recoil, aiming, reloads and punches.

Positions are in the camera's frame. Rotations are pitch, yaw and roll.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from constrictor.client.view import View
from constrictor.presentation.poses import SPRINTING_M_PER_S
from constrictor.shared import body
from constrictor.shared.commands import AIM
from constrictor.shared.footwork import are_sliding
from constrictor_kit.timed import Point

Placing: TypeAlias = Sequence[float]
"""A position and then a rotation."""

SCOPE_ZOOM = 3.0
"""A weapon that magnifies this much is looked through, not along."""
_AIM_S = 0.16

_STILL = (0, 0, 0, 0, 0, 0)
_MIRROR = (-1, 1, 1, 1, -1, -1)
_HIP = (0.22, -0.235, -0.48, 0.03, 0.09, -0.04)
_PISTOL_HIP = (0.19, -0.18, -0.5, 0.03, 0.14, -0.04)
_GUARD = (0.19, -0.17, -0.44, 0.62, 0.3, -0.6)
_MEDKIT_HOLD = (0.12, -0.2, -0.52, -0.3, 0.1, 0)
_GRENADE_HOLD = (0.3, -0.12, -0.56, 0.75, 0.1, -0.2)
_CLIMB = (0.06, -0.1, -0.08, -0.45, -0.2, 0.6)
_SLIDE = (-0.05, -0.01, 0.02, 0, 0.05, 0.45)
_SPRINT = (-0.02, -0.03, 0.02, -0.22, 0.6, 0.25)
_LOWERED = (0.03, -0.36, 0.08, -0.6, 0, 0)
_TASK_OFFSETS = {
    body.RELOADING: (0.03, 0.02, -0.03, 0.12, 0.28, -0.55),
    body.CLIMBING: _CLIMB,
    body.WINDING_UP: (0.09, -0.03, 0.12, 0.15, -0.2, 0),
}
_PUNCH = (-0.15, 0.1, -0.26, -0.42, -0.1, 0.6)
_BASH = (-0.12, 0.08, -0.16, 0.2, 1.0, 0.7)
_RECOIL = (0, 0.004, 0.045, 0.07, 0, 0.02)
_AIMED_RECOIL = (0, 0, 0.025, 0.008, 0, 0)
_LEFT_GUARD = (-0.17, -0.16, -0.52, 0.58, -0.3, 0.6)


class Fitting(NamedTuple):
    """A weapon's markers, measured from its grip."""

    muzzle: Point
    support: Point
    sight: Point
    one_handed: bool = False


class Hold(NamedTuple):
    item: str
    """A weapon's model, a supply's name, or empty for fists."""
    right: Placing
    """Position and rotation of the right hand, and so of what it holds."""
    left_fist: Placing
    magazine_out: float
    """How far the left hand has drawn the magazine, from 0 to 1."""
    aim: float = 0
    """From 0 at the hip to 1 on the sights."""
    zoom: float = 1
    scoped: bool = False
    is_supply: bool = False


class Handling:
    def __init__(self, fitting_of: Callable[[str], Fitting]) -> None:
        self._fitting_of = fitting_of
        self._item = ""
        self._offset: Placing = _LOWERED
        self._sway = 0.0, 0.0
        self._angles: tuple[float, float] | None = None
        self._aim = self._kick = self._strike = self._gait = self._pace = self._clock_s = 0.0

    def recoil(self, weapon: int, recoil_deg: float) -> None:
        if weapon == body.FISTS:
            self._strike = 1.4
        else:
            self._kick = min(self._kick + 0.4 + 0.45 * recoil_deg, 2.4)

    def hold(self, view: View, yaw_rad: float, pitch_rad: float, delta_s: float) -> Hold:
        own = view.body
        weapon, task = int(own["weapons"][own["slot"]]), int(own["task"])
        rule = view.armoury.weapons[weapon]
        item = rule.model if rule else ""
        is_supply = task in (body.HEALING, body.THROWING)
        if is_supply:
            item = view.armoury.item_names[view.armoury.medkit + int(own["supply"])]
        elif task == body.CLIMBING:
            item = ""
        if item != self._item:
            self._item, self._offset, self._aim = item, _LOWERED, 0.0
        east, rise, south = own["velocity"].tolist()
        speed, pace = math.hypot(east, south), view.traits_of(view.subject).speed
        busy = bool(own["swimming"] or own["revive_ticks"])
        aiming = bool(own["buttons"] & AIM) and rule is not None and task == body.IDLE and not busy
        self._aim = min(max(self._aim + (delta_s if aiming else -delta_s) / _AIM_S, 0), 1)
        aim = self._aim * self._aim * (3 - 2 * self._aim)

        sprinting = speed > SPRINTING_M_PER_S * pace and rule is not None and not own["firing"]
        offset = _LOWERED if busy else _TASK_OFFSETS.get(task, _SPRINT if sprinting else _STILL)
        if own["crouched"] and task == body.IDLE and are_sliding(own, view.rules.movement, pace):
            offset = _SLIDE
        self._offset = _toward(self._offset, offset, 1 - math.exp(-13 * delta_s))
        self._kick *= math.exp(-14 * delta_s)
        self._strike *= math.exp(-7 * delta_s)
        motion = self._motion(yaw_rad, pitch_rad, speed * bool(own["grounded"]), rise, delta_s)

        right = _plus(_plus(self._offset, motion), _RECOIL, self._kick)
        strike = min(self._strike, 1)
        if is_supply or not item:
            left_fist = _plus(_LEFT_GUARD, motion)
            left_fist[1] += min(self._offset[1], 0)
            place = {body.HEALING: _MEDKIT_HOLD, body.THROWING: _GRENADE_HOLD}.get(task, _GUARD)
            right = _plus(_plus(right, place), _PUNCH, strike)
            if task == body.CLIMBING:
                left_fist = [value * sign for value, sign in zip(right, _MIRROR, strict=True)]
            return Hold(item, right, left_fist, 0, is_supply=is_supply)
        assert rule is not None
        model = self._fitting_of(item)
        right = _plus(_plus(right, _PISTOL_HIP if model.one_handed else _HIP), _BASH, strike)
        if aim:
            x, y, z = model.sight
            right = _toward(right, _plus((-x, -y, -z, 0, 0, 0), _AIMED_RECOIL, self._kick), aim)
        out = 0.0
        if task == body.RELOADING:
            left = int(own["task_ticks"]) / max(int(view.armoury.reload_ticks[weapon]), 1)
            out = math.sin(math.pi * min(max((0.88 - left) / 0.66, 0), 1)) ** 2
        scoped = rule.zoom >= SCOPE_ZOOM and aim > 0.9
        return Hold(item, right, _LEFT_GUARD, out, aim, rule.zoom**aim, scoped)

    def _motion(
        self, yaw_rad: float, pitch_rad: float, speed: float, rise: float, delta_s: float
    ) -> Placing:
        """The hands lag behind a turn or a jump, bob with each step, and rise with each breath."""
        last_yaw, last_pitch = self._angles or (yaw_rad, pitch_rad)
        self._angles = yaw_rad, pitch_rad
        turn = (
            math.remainder(yaw_rad - last_yaw, math.tau),
            pitch_rad - last_pitch + rise * delta_s / 2,
        )
        kept = math.exp(-12 * delta_s)
        self._sway = (self._sway[0] + turn[0]) * kept, (self._sway[1] + turn[1]) * kept
        across, up = (0.3 * math.tanh(2 * lag) for lag in self._sway)
        self._clock_s += delta_s
        self._gait += (0.9 + 0.13 * speed) * math.tau * delta_s
        self._pace += (speed / 5 - self._pace) * (1 - math.exp(-10 * delta_s))
        swing = math.sin(self._gait) * self._pace
        dip = 0.002 * math.sin(1.7 * self._clock_s) - 0.006 * math.cos(2 * self._gait) * self._pace
        x, y = 0.1 * across + 0.009 * swing, dip - 0.08 * up
        return x, y, 0, -0.25 * up, -0.3 * across, 0.02 * swing


def _plus(start: Placing, step: Placing, times: float = 1) -> list[float]:
    return [a + b * times for a, b in zip(start, step, strict=True)]


def _toward(start: Placing, goal: Placing, share: float) -> list[float]:
    return [a + (b - a) * share for a, b in zip(start, goal, strict=True)]
