"""The rules' weapons and items, numbered and laid out as columns for numpy."""

import math

import numpy as np

from constrictor.config.rules import HAZARD, OTHER_CAUSES, SUPPLIES, Rules
from constrictor.core.arrays import Records
from constrictor.core.ticks import ticks_in
from constrictor.shared.body import ARMOUR_MAX
from constrictor.shared.commands import TURN
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import microseconds


class Armoury:
    """Item 0 is fists, then come the weapons in the rules' order, then the supplies."""

    def __init__(self, rules: Rules) -> None:
        self.weapons = (None, *rules.weapons.values())
        self.item_names = ("fists", *rules.weapons, *SUPPLIES)
        self.ammo, self.armour, self.medkit, self.bandage, self.frag, self.smoke = range(
            len(self.weapons), len(self.item_names)
        )
        self.cause_names = ("melee", *rules.weapons, *OTHER_CAUSES[1:], HAZARD, "frag")
        """A weapon's number is its cause's number too."""
        health, grenades = rules.health, rules.grenades.carried_max
        self.carried_max = health.medkits_max, health.bandages_max, grenades, grenades
        """In the order of `body.POUCHES`, which is that of the items from the medkit on."""
        self.heals = health.medkit_heals, health.bandage_heals
        self.heal_ticks = ticks_in(health.medkit_s), ticks_in(health.bandage_s)
        self.tier_damage = 1.0, *rules.tiers.weapon_damage
        self.tier_points = int(ARMOUR_MAX), *rules.tiers.armour_points
        """These two go by tier, from 0."""

        def column(field: str, fists: float = 0) -> Floats:
            return np.array([fists, *(getattr(w, field) for w in rules.weapons.values())], float)

        self.kinds = ("melee", *(weapon.kind for weapon in rules.weapons.values()))
        self.damage = column("damage")
        self.interval_us = np.array([microseconds(s) for s in column("interval_s", 1)])
        self.magazine = column("magazine").astype(np.int64)
        self.reserve = column("reserve").astype(np.int64)
        self.reload_ticks = np.array([ticks_in(s) for s in column("reload_s")])
        self.full_damage_m = column("full_damage_m")
        self.range_m = column("range_m", rules.melee.reach_m)
        self.far_damage_share = column("far_damage_share")
        self.headshot_factor = column("headshot_factor")
        self.blast_radius_m = column("blast_radius_m")
        self.pellets = column("pellets").astype(np.int64)
        self.spread_rad = column("spread_deg") * (math.pi / 180)
        self.aimed_spread_rad = column("aimed_spread_deg") * (math.pi / 180)
        self.kick = np.rint(column("recoil_deg") * TURN / 360).astype(np.int64)

    def is_weapon(self, item: int) -> bool:
        return 0 < item < self.ammo

    def equip(self, body: Records, loadout: tuple[str, ...]) -> None:
        """Hand one body these weapons, fully stocked."""
        for slot, name in enumerate(loadout):
            weapon = self.item_names.index(name)
            body["weapons"][..., slot] = weapon
            body["tiers"][..., slot] = 1
            body["loaded"][..., slot] = self.magazine[weapon]
            body["reserve"][..., slot] = self.reserve[weapon]
