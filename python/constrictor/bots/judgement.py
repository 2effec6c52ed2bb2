"""A bot's small calculations: which weapon, which item, where to hide, where to go."""

import math

import numpy as np

from constrictor import figure
from constrictor.arrays import UP, Floats, Records, length
from constrictor.geometry import Circle
from constrictor.layout import Layout
from constrictor.play import body
from constrictor.play.armoury import Armoury
from constrictor.play.items import is_useful
from constrictor.play.timed import Shrink
from constrictor.rules import Rules
from constrictor.ticks import SECOND_US
from constrictor.world import World

LOOT_NOTICED_M = 55.0
_TRAVEL_SHARE = 0.7
"""Of sprinting speed, allowing for detours and fights."""
_ZONE_MARGIN_S = 12.0
_DISTANCE_STEP_M = 5.0


class Judgement:
    def __init__(self, rules: Rules, layout: Layout, world: World) -> None:
        self.rules, self.layout, self.world, self.armoury = rules, layout, world, Armoury(rules)
        distances_m = np.arange(1, 81) * _DISTANCE_STEP_M
        self._damage_rates = [_damage_rates(self.armoury, d).tolist() for d in distances_m]

    def damage_rate(self, weapon: int, distance_m: float) -> float:
        row = min(int(distance_m / _DISTANCE_STEP_M), len(self._damage_rates) - 1)
        rate: float = self._damage_rates[row][weapon]
        return rate

    def best_slot(self, one: Records, distance_m: float) -> int | None:
        """Return the slot to fight with at this distance, or None if none can fire."""
        best, best_rate = None, -1.0
        columns = (one[field].tolist() for field in ("weapons", "loaded", "reserve"))
        for slot, (weapon, loaded, reserve) in enumerate(zip(*columns, strict=True)):
            if loaded or reserve:
                rate = self.damage_rate(weapon, distance_m) * (1 if loaded else 0.5)
                rate *= 1.3 if slot == one["slot"] else 1  # Switching takes time.
                if rate > best_rate:
                    best, best_rate = slot, rate
        return best

    def best_item(self, one: Records, items: Records, shunned: set[int]) -> int | None:
        armoury, feet = self.armoury, one["position"]
        rows = (np.abs(items["position"][:, 0] - feet[0]) < LOOT_NOTICED_M).nonzero()[0]
        kinds = items["kind"][rows]
        worth = np.ones(len(armoury.item_names))
        usable = one["weapons"][(one["loaded"] > 0) | (one["reserve"] > 0)]
        worth[1 : armoury.ammo] = (6, 1.5, 0.7, 0)[len(usable)]
        worth[usable] = 0
        worth[armoury.ammo] = (one["reserve"] < armoury.reserve[one["weapons"]] / 2).any()
        worth[armoury.armour] = 2 * (one["armour"] < body.ARMOUR_MAX / 2)
        wanted = worth[kinds] * is_useful(one, kinds, self.rules, armoury)
        wanted *= (items["loaded"][rows] > 0) | (items["reserve"][rows] > 0)
        distances_m = length((items["position"][rows] - feet) * (1, 3, 1))
        appeal = wanted / (distances_m + 8) * (distances_m < LOOT_NOTICED_M)
        for index in np.argsort(-appeal, kind="stable")[: len(shunned) + 1]:
            if appeal[index] > 0 and rows[index] not in shunned:
                return int(rows[index])
        return None

    def ground_in(self, area: Circle, random: np.random.Generator, count: int = 12) -> Floats:
        """Draw up to `count` standable points."""
        angles, radii = (
            random.uniform(0, math.tau, count),
            area.radius_m * random.random(count) ** 0.5,
        )
        x, z = area.x + radii * np.cos(angles), area.z + radii * np.sin(angles)
        points = np.stack([x, self.layout.ground.heights_at(x, z), z], axis=1)
        standable: Floats = points[~np.isnan(points[:, 1])]
        return standable

    def cover(
        self, feet: Floats, threat_eyes: Floats, random: np.random.Generator
    ) -> Floats | None:
        points = self.ground_in(Circle(float(feet[0]), float(feet[2]), 11), random)
        heads = points + UP * figure.CROUCHING_HEIGHT_M
        points = points[~self.world.are_clear(np.tile(threat_eyes, (len(heads), 1)), heads)]
        return points[length(points - feet).argmin()] if len(points) else None

    def must_run(self, feet: Floats, zone: Shrink, now_us: int) -> bool:
        """Tell whether it is time to make for the next circle."""
        target = zone.target
        outside_m = math.hypot(feet[0] - target.x, feet[2] - target.z) - target.radius_m * 0.9
        journey_s = outside_m / (self.rules.movement.sprint_m_per_s * _TRAVEL_SHARE)
        spare_s = (zone.start_us + zone.duration_us // 4 - now_us) / SECOND_US
        return outside_m > 1 and journey_s + _ZONE_MARGIN_S > spare_s


def _damage_rates(armoury: Armoury, distance_m: float) -> Floats:
    """Estimate each weapon's damage a second against a standing target."""
    fade_m = np.maximum(armoury.range_m - armoury.full_damage_m, 1e-6)
    faded = ((distance_m - armoury.full_damage_m) / fade_m).clip(0, 1)
    share = (1 - faded * (1 - armoury.far_damage_share)) * (distance_m <= armoury.range_m)
    miss_m = (armoury.aimed_spread_rad + armoury.kick * 2e-5 + 0.004) * distance_m
    chance = np.minimum((0.5 / miss_m) ** 2, 1)
    rates: Floats = (
        armoury.damage * armoury.pellets * share * chance * SECOND_US / armoury.interval_us
    )
    return rates
