"""What weapons and supplies are worth to a bot, worked out from the rules in force."""

import math
import statistics
from weakref import WeakKeyDictionary

import numpy as np

from constrictor.bots.map_queries import MapQueries
from constrictor.bots.sightings import Me
from constrictor.bots.view import BotView
from constrictor.config.rules import RARITIES, Rules
from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.shared.armoury import Armoury
from constrictor.shared.body import ARMOUR_MAX, HEALTH_MAX, POUCHES
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import SECOND_US

_FISTS = "fists"
_STEP_M = 4.0
_STEPS = 100
_USUAL_RANGES_M = (3, 10, 25, 50, 100)
_HAND_TREMOR_RAD = 0.009
_TARGET_RADIUS_M = 0.5
_WORTHWHILE_SHARE = 0.08
"""Of a weapon's power at its best range. Below this, firing wastes ammunition."""
_DODGE_M_PER_S = 2.4
"""How fast a target strays from where a projectile was led to."""
_POUCH_WORTH = 1.5, 1.2, 1.2, 0.8
_WORTH_PER_TIER = 1.5


class GearValues:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._armoury = rules, Armoury(rules)
        names = self._armoury.item_names[: self._armoury.ammo]
        self.steadiness = {name: math.sqrt(weapon.zoom) for name, weapon in rules.weapons.items()}
        """How many times each weapon's sights shrink an error of aim."""
        powers = self._powers((np.arange(_STEPS)[:, None] + 0.5) * _STEP_M)
        self._power: dict[str, list[float]] = dict(zip(names, powers.T.tolist(), strict=True))
        peaks = np.maximum(powers.max(axis=0), 1e-9).tolist(), powers.argmax(axis=0) * _STEP_M
        self._peaks = {name: (peaks[0][at], peaks[1].item(at)) for at, name in enumerate(names)}
        """Each weapon's greatest power, and at what range."""
        usual = powers[[int(range_m / _STEP_M) for range_m in _USUAL_RANGES_M]]
        usual /= np.maximum(usual.max(axis=1, keepdims=True), 1e-9)
        self._usual: dict[str, list[float]] = dict(zip(names, usual.T.tolist(), strict=True))
        self._upgrades: dict[tuple[tuple[str, ...], str], float] = {}
        """At most one entry for each loadout and weapon."""

    def share(self, weapon: str, distance_m: float) -> float:
        """Return how much of its best power a weapon keeps this far off. Nearer counts as all."""
        best, best_m = self._peaks[weapon]
        return float(self._power_at(weapon, max(distance_m, best_m)) / best)

    def reaches(self, weapon: str, distance_m: float) -> bool:
        return self.share(weapon, distance_m) > _WORTHWHILE_SHARE

    def best_slot(self, me: Me, distance_m: float) -> int | None:
        """Return the slot to fight with at this distance, or None if none can fire."""
        best, best_power = None, -1.0
        for slot, gun in enumerate(me.guns):
            if gun and (gun.loaded or gun.reserve):
                power = self._power_at(gun.name, distance_m) * (1 if gun.loaded else 0.4)
                power *= self._armoury.tier_damage[gun.tier]
                power *= 1.15 if slot == me.slot else 1  # Switching takes time.
                if power > best_power:
                    best, best_power = slot, power
        return best

    def slot_to_reload(self, me: Me) -> int | None:
        for slot, gun in enumerate(me.guns):
            if gun and gun.reserve and gun.loaded < self._rules.weapons[gun.name].magazine * 0.7:
                return slot
        return None

    def slot_to_give_up(self, me: Me, item: str) -> int | None:
        """Return the slot that would be missed least, if this item needs one."""
        usable = _usable(me)
        if item not in self._rules.weapons or not self._upgrade(usable, item):
            return None
        without = [self._value((*usable[:at], *usable[at + 1 :])) for at in range(len(usable))]
        return usable.index(_FISTS) if _FISTS in usable else without.index(max(without))

    def worth(self, me: Me, item: str, tier: int) -> float:
        """Rate an item by its kind, or as a step up in tier. 1 is worth a short walk."""
        armoury, weapons = self._armoury, self._rules.weapons
        if item in weapons:
            owned = [gun.tier for gun in me.guns if gun and gun.name == item]
            step_up = (tier - max(owned)) * _WORTH_PER_TIER if owned else 0.0
            return max(self._upgrade(_usable(me), item), step_up)
        if item == "ammo":
            return 1.5 * any(g.reserve < weapons[g.name].reserve * 0.4 for g in me.guns if g)
        if item == "armour":
            best = min(me.armour_tier, len(armoury.tier_points) - 1)
            if tier <= best and me.armour >= armoury.tier_points[best]:
                return 0.0
            return max(2.0 * (me.armour < ARMOUR_MAX * 0.6), (tier - best) * _WORTH_PER_TIER)
        supply = armoury.item_names.index(item) - armoury.medkit
        count, most = getattr(me, POUCHES[supply]), armoury.carried_max[supply]
        return _POUCH_WORTH[supply] / (1 + 3 * int(count) / most) if count < most else 0.0

    def wants_prize(self, me: Me, name: str) -> bool:
        tier = len(RARITIES) if name in self._rules.weapons else 0
        return name in self._armoury.item_names[1:] and self.worth(me, name, tier) > 0

    def _upgrade(self, usable: tuple[str, ...], weapon: str) -> float:
        if (usable, weapon) not in self._upgrades:
            swaps = ((*usable[:at], weapon, *usable[at + 1 :]) for at in range(len(usable)))
            gain = max(map(self._value, swaps)) - self._value(usable)
            is_spare, is_first = _FISTS in usable and weapon not in usable, {*usable} == {_FISTS}
            self._upgrades[usable, weapon] = (
                8 * gain * (gain > 0.02) + 0.5 * is_spare + 4 * is_first
            )
        return self._upgrades[usable, weapon]

    def _value(self, weapons: tuple[str, ...]) -> float:
        """Score a loadout from 0 to 1, by its best answer at each of the usual ranges."""
        answers = zip(*(self._usual[weapon] for weapon in weapons), strict=True)
        return statistics.fmean(map(max, answers))

    def _power_at(self, weapon: str, distance_m: float) -> float:
        return self._power[weapon][min(int(distance_m / _STEP_M), _STEPS - 1)]

    def _powers(self, distance_m: Floats) -> Floats:
        """Estimate each weapon's damage in the first second of a fight. A row is a distance."""
        armoury, weapons = self._armoury, self._rules.weapons.values()
        s_per_m = [0.0, *((w.kind == "projectile") / w.speed_m_per_s for w in weapons)]
        fade_m = np.maximum(armoury.range_m - armoury.full_damage_m, 1e-6)
        faded = ((distance_m - armoury.full_damage_m) / fade_m).clip(0, 1)
        share = (1 - faded * (1 - armoury.far_damage_share)) * (distance_m <= armoury.range_m)
        interval_s = armoury.interval_us / SECOND_US
        unsettled = np.exp(-interval_s * TICKS_PER_SECOND / 16)
        miss_rad = armoury.aimed_spread_rad + _HAND_TREMOR_RAD / np.array(
            [1.0, *self.steadiness.values()]
        )
        miss_rad += armoury.kick / UNITS_PER_RADIAN * unsettled / 2
        miss_rad += np.array(s_per_m) * _DODGE_M_PER_S
        blasts_m = armoury.blast_radius_m
        chance = np.minimum(((_TARGET_RADIUS_M + blasts_m / 3) / (miss_rad * distance_m)) ** 2, 1)
        chance *= distance_m > blasts_m * 1.5
        damage = np.minimum(armoury.damage * armoury.pellets, HEALTH_MAX)
        powers: Floats = damage * share * chance * np.minimum(1 + 1 / interval_s, armoury.magazine)
        return powers


_values: WeakKeyDictionary[MapQueries, GearValues] = WeakKeyDictionary()


def gear_values(view: BotView) -> GearValues:
    """They take a while to work out, so a match's bots share them."""
    if view.map not in _values:
        _values[view.map] = GearValues(view.rules)
    return _values[view.map]


def _usable(me: Me) -> tuple[str, ...]:
    return tuple([gun.name if gun and (gun.loaded or gun.reserve) else _FISTS for gun in me.guns])
