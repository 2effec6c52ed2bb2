"""What weapons and supplies are worth to a bot, worked out from the rules in force."""

import numpy as np

from constrictor.arrays import Floats, Records
from constrictor.rules import WEAPON_SLOTS, Rules
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor.ticks import SECOND_US, TICKS_PER_SECOND

_STEP_M = 4.0
_STEPS = 100
_USUAL_RANGES_M = (3, 10, 25, 50, 100)
_HAND_TREMOR_RAD = 0.009
_TARGET_RADIUS_M = 0.5
_WORTHWHILE_SHARE = 0.08
"""Of a weapon's power at point blank. Below this, firing wastes ammunition."""


class Gear:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.armoury = rules, Armoury(rules)
        zooms = np.array([1.0, *(weapon.zoom for weapon in rules.weapons.values())])
        self.steadiness: list[float] = np.sqrt(zooms).tolist()
        """How many times each weapon's sights shrink an error of aim."""
        powers = np.array([self._powers((step + 0.5) * _STEP_M) for step in range(_STEPS)])
        self._power: list[list[float]] = powers.T.tolist()
        usual = powers[[int(range_m / _STEP_M) for range_m in _USUAL_RANGES_M]]
        self._usual = usual / np.maximum(usual.max(axis=1, keepdims=True), 1e-9)
        self._upgrades: dict[tuple[int, ...], Floats] = {}

    def share(self, weapon: int, distance_m: float) -> float:
        """Return how much of its point-blank power a weapon keeps at this distance."""
        return self._power_at(weapon, distance_m) / max(self._power[weapon][0], 1e-9)

    def reaches(self, weapon: int, distance_m: float) -> bool:
        return self.share(weapon, distance_m) > _WORTHWHILE_SHARE

    def best_slot(self, one: Records, distance_m: float) -> int | None:
        """Return the slot to fight with at this distance, or None if none can fire."""
        best, best_power, held = None, -1.0, int(one["slot"])
        for slot, (weapon, loaded, reserve) in enumerate(_slots(one)):
            if loaded or reserve:
                power = self._power_at(weapon, distance_m) * (1 if loaded else 0.4)
                power *= 1.15 if slot == held else 1  # Switching takes time.
                if power > best_power:
                    best, best_power = slot, power
        return best

    def slot_to_reload(self, one: Records) -> int | None:
        for slot, (weapon, loaded, reserve) in enumerate(_slots(one)):
            if reserve and loaded < self.armoury.magazine.item(weapon) * 0.7:
                return slot
        return None

    def spare_slot(self, one: Records) -> int:
        """Return the slot that would be missed least."""
        usable = _usable(one)
        without = [self._value((*usable[:at], *usable[at + 1 :])) for at in range(len(usable))]
        return usable.index(body.FISTS) if body.FISTS in usable else without.index(max(without))

    def wants(self, one: Records) -> Floats:
        """Return what each kind of item is worth to this body; 1 is worth a short walk."""
        armoury, usable = self.armoury, _usable(one)
        if usable not in self._upgrades:  # At most one entry for each loadout.
            self._upgrades[usable] = self._rate_upgrades(usable)
        wants = self._upgrades[usable].copy()
        low = (reserve < armoury.reserve.item(weapon) * 0.4 for weapon, _, reserve in _slots(one))
        wants[armoury.ammo] = 1.5 * any(low)
        wants[armoury.armour] = 2 * (float(one["armour"]) < body.ARMOUR_MAX * 0.6)
        medkits = int(one["medkits"])
        wants[armoury.medkit] = (medkits < self.rules.health.medkits_max) * 1.5 / (1 + medkits)
        return wants

    def _rate_upgrades(self, usable: tuple[int, ...]) -> Floats:
        worth, present = np.zeros(len(self.armoury.item_names)), self._value(usable)
        for weapon in range(1, self.armoury.ammo):
            swaps = ((*usable[:at], weapon, *usable[at + 1 :]) for at in range(WEAPON_SLOTS))
            gain = max(map(self._value, swaps)) - present
            spare = body.FISTS in usable and weapon not in usable
            worth[weapon] = 8 * gain * (gain > 0.02) + 0.5 * spare + 4 * (not any(usable))
        return worth

    def _value(self, weapons: tuple[int, ...]) -> float:
        """Score a loadout from 0 to 1, by its best answer at each of the usual ranges."""
        return float(self._usual[:, weapons].max(axis=1).mean())

    def _power_at(self, weapon: int, distance_m: float) -> float:
        return self._power[weapon][min(int(distance_m / _STEP_M), _STEPS - 1)]

    def _powers(self, distance_m: float) -> Floats:
        """Estimate each weapon's damage in the first second of a fight."""
        armoury = self.armoury
        fade_m = np.maximum(armoury.range_m - armoury.full_damage_m, 1e-6)
        faded = ((distance_m - armoury.full_damage_m) / fade_m).clip(0, 1)
        share = (1 - faded * (1 - armoury.far_damage_share)) * (distance_m <= armoury.range_m)
        interval_s = armoury.interval_us / SECOND_US
        unsettled = np.exp(-interval_s * TICKS_PER_SECOND / 16)
        miss_rad = armoury.aimed_spread_rad + _HAND_TREMOR_RAD / np.array(self.steadiness)
        miss_rad += armoury.kick / UNITS_PER_RADIAN * unsettled / 2
        chance = np.minimum((_TARGET_RADIUS_M / (miss_rad * distance_m)) ** 2, 1)
        damage = np.minimum(armoury.damage * armoury.pellets, body.HEALTH_MAX)
        powers: Floats = damage * share * chance * np.minimum(1 + 1 / interval_s, armoury.magazine)
        return powers


def _slots(one: Records) -> list[tuple[int, int, int]]:
    columns = one["weapons"].tolist(), one["loaded"].tolist(), one["reserve"].tolist()
    return list(zip(*columns, strict=True))


def _usable(one: Records) -> tuple[int, ...]:
    return tuple(weapon if loaded or reserve else 0 for weapon, loaded, reserve in _slots(one))
