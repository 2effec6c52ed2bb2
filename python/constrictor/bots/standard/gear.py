"""What weapons and supplies are worth to a bot, worked out from the rules in force."""

import numpy as np

from constrictor.config.rules import RARITIES, WEAPON_SLOTS, Rules
from constrictor.core.arrays import Records
from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import UNITS_PER_RADIAN
from constrictor.shared.items import armour_with
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import SECOND_US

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
        self.rules, self.armoury = rules, Armoury(rules)
        zooms = np.array([1.0, *(weapon.zoom for weapon in rules.weapons.values())])
        self.steadiness: list[float] = np.sqrt(zooms).tolist()
        """How many times each weapon's sights shrink an error of aim."""
        flying = [
            rule if rule and rule.kind == "projectile" else None for rule in self.armoury.weapons
        ]
        self.s_per_m = [1 / rule.speed_m_per_s if rule else 0.0 for rule in flying]
        """How long each weapon's shot takes to arrive."""
        self.blast_m = self.armoury.blast_radius_m.tolist()
        powers = np.array([self._powers((step + 0.5) * _STEP_M) for step in range(_STEPS)])
        self._power: list[list[float]] = powers.T.tolist()
        self._best: list[float] = np.maximum(powers.max(axis=0), 1e-9).tolist()
        self._best_m: list[float] = (powers.argmax(axis=0) * _STEP_M).tolist()
        usual = powers[[int(range_m / _STEP_M) for range_m in _USUAL_RANGES_M]]
        self._usual = usual / np.maximum(usual.max(axis=1, keepdims=True), 1e-9)
        self._upgrades: dict[tuple[int, ...], Floats] = {}

    def share(self, weapon: int, distance_m: float) -> float:
        """Return how much of its best power a weapon keeps this far off. Nearer counts as all."""
        return self._power_at(weapon, max(distance_m, self._best_m[weapon])) / self._best[weapon]

    def reaches(self, weapon: int, distance_m: float) -> bool:
        return self.share(weapon, distance_m) > _WORTHWHILE_SHARE

    def best_slot(self, one: Records, distance_m: float) -> int | None:
        """Return the slot to fight with at this distance, or None if none can fire."""
        best, best_power, held = None, -1.0, int(one["slot"])
        for slot, (weapon, loaded, reserve) in enumerate(_slots(one)):
            if loaded or reserve:
                power = self._power_at(weapon, distance_m) * (1 if loaded else 0.4)
                power *= self.armoury.tier_damage[one["tiers"][slot]]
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
        for supply, (pouch, most) in enumerate(zip(body.POUCHES, armoury.carried_max, strict=True)):
            full = int(one[pouch]) / max(most, 1)
            wants[armoury.medkit + supply] = (
                (one[pouch] < most) * _POUCH_WORTH[supply] / (1 + 3 * full)
            )
        return wants

    def worths(self, one: Records, wants: Floats, kinds: Ints, tiers: Ints) -> Floats:
        """Rate items: by what `wants` says of their kinds, or as a step up in tier."""
        owned = np.full(len(wants), np.inf)
        for weapon, tier in zip(one["weapons"].tolist(), one["tiers"].tolist(), strict=True):
            if weapon != body.FISTS:
                owned[weapon] = tier if np.isinf(owned[weapon]) else max(owned[weapon], tier)
        best, most = armour_with(one, 0, self.armoury)
        owned[self.armoury.armour] = best
        worths: Floats = np.maximum(wants[kinds], (tiers - owned[kinds]) * _WORTH_PER_TIER)
        worths[(kinds == self.armoury.armour) & (tiers <= best) & (one["armour"] >= most)] = 0
        return worths

    def wants_prize(self, one: Records, name: str) -> bool:
        armoury = self.armoury
        if name not in armoury.item_names:
            return False
        kind = armoury.item_names.index(name)
        tier = len(RARITIES) if armoury.is_weapon(kind) else 0
        return bool(self.worths(one, self.wants(one), np.array([kind]), np.array([tier]))[0] > 0)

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
        miss_rad += np.array(self.s_per_m) * _DODGE_M_PER_S
        blasts_m = np.array(self.blast_m)
        chance = np.minimum(((_TARGET_RADIUS_M + blasts_m / 3) / (miss_rad * distance_m)) ** 2, 1)
        chance *= distance_m > blasts_m * 1.5
        damage = np.minimum(armoury.damage * armoury.pellets, body.HEALTH_MAX)
        powers: Floats = damage * share * chance * np.minimum(1 + 1 / interval_s, armoury.magazine)
        return powers


def _slots(one: Records) -> list[tuple[int, int, int]]:
    columns = one["weapons"].tolist(), one["loaded"].tolist(), one["reserve"].tolist()
    return list(zip(*columns, strict=True))


def _usable(one: Records) -> tuple[int, ...]:
    return tuple(weapon if loaded or reserve else 0 for weapon, loaded, reserve in _slots(one))
