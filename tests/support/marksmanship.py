"""Two scripted pilots that test lag compensation: one dodges, one shoots at the drawn head."""

import math

from constrictor.play import body
from constrictor.play.commands import FIRE, SPRINT, Intent, angles_of

RANGE_RULES = {
    "health": {"refill": True},
    "weapons": {
        "rifle": {
            "spread_deg": 0,
            "aimed_spread_deg": 0,
            "recoil_deg": 0,
            "interval_s": 0.03,
            "magazine": 10_000,
        }
    },
}


class Dodger:
    """Sprints east, then west."""

    def __init__(self, reverse_s=0.5):
        self._leg_ticks, self._ticks = round(reverse_s * 60), 0

    def command(self, view):
        self._ticks += 1
        way = 1 if self._ticks // self._leg_ticks % 2 else -1
        return Intent(SPRINT, forward=1, yaw_rad=way * math.pi / 2).command()


class Marksman:
    def __init__(self, lead_s=0.0):
        self._lead_s = lead_s

    def command(self, view):
        if not len(view.figures):
            return Intent().command()
        target = view.figures[0]
        head = body.eyes(target) + target["velocity"] * self._lead_s
        yaw, pitch = angles_of(head - body.eyes(view.body))
        return Intent(FIRE, yaw_rad=yaw, pitch_rad=pitch).command()
