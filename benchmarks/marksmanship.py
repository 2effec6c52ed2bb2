"""Two scripted pilots that test lag compensation: one dodges, one shoots at the drawn head."""

import math
from typing import Any

from constrictor.client.view import View
from constrictor.core.arrays import Records
from constrictor.shared import body
from constrictor.shared.commands import FIRE, SPRINT, Intent, angles_of

_EXACT = {"spread_deg": 0, "aimed_spread_deg": 0, "recoil_deg": 0}
RANGE_RULES: dict[str, Any] = {
    "health": {"refill": True},
    "weapons": {"rifle": _EXACT | {"interval_s": 0.03, "magazine": 10_000}},
}


class Dodger:
    """Sprints east, then west."""

    def __init__(self, reverse_s: float = 0.5) -> None:
        self._leg_ticks, self._ticks = round(reverse_s * 60), 0

    def command(self, view: View) -> Records:
        self._ticks += 1
        way = 1 if self._ticks // self._leg_ticks % 2 else -1
        return Intent(SPRINT, forward=1, yaw_rad=way * math.pi / 2).command()


class Marksman:
    def __init__(self, lead_s: float = 0.0) -> None:
        self._lead_s = lead_s

    def command(self, view: View) -> Records:
        if not len(view.avatars):
            return Intent().command()
        target = view.avatars[0]
        head = body.eyes(target) + target["velocity"] * self._lead_s
        yaw, pitch = angles_of(head - body.eyes(view.body))
        return Intent(FIRE, yaw_rad=float(yaw), pitch_rad=float(pitch)).command()


class Trigger:
    """Holds fire at the sky."""

    def command(self, view: View) -> Records:
        return Intent(FIRE, pitch_rad=1.4).command()
