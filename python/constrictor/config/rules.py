"""The shape and limits of a server's rules. default_rules.toml holds and explains the values."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.schema import ValidationError, Within, suggest
from constrictor_kit.spawns import BODY_HEIGHT_M, EYE_HEIGHT_M
from constrictor_kit.zones import find_growth

RULES_FORMAT = 1
WEAPONS_MAX = 24
WEAPON_SLOTS = 3
MODE_SETTINGS_CHARS_MAX = 4000
"""Of all mods' settings together. Rules must fit in one message."""
SUPPLIES = ("ammo", "armour", "medkit", "bandage", "frag", "smoke")
RESERVED_SUPPLIES = SUPPLIES[:3]
"""A host's own weapon may be older than the other supplies, and then keeps its name."""
RARITIES = ("common", "rare", "epic", "legendary")
"""A weapon's tiers, from 1. Armour has the first three. Tier 0 is none."""
OTHER_CAUSES = ("melee", "zone", "fall", "bleeding", "left")
"""What kills, besides weapons."""
HAZARD = "hazard"
"""A hurt or kill volume. The name is not reserved: older rules files may have given it away."""
PROJECTILE_KEYS = ("speed_m_per_s", "gravity_m_per_s2")
"""The keys of a weapon that only a projectile has a use for."""

Seconds = Annotated[float, Within(0, 3600)]
TaskSeconds = Annotated[float, Within(0.05, 60)]
Share = Annotated[float, Within(0, 1)]
Damage = Annotated[float, Within(0, 1000)]
Metres = Annotated[float, Within(0, 1000)]
Speed = Annotated[float, Within(0.5, 15)]
Degrees = Annotated[float, Within(0, 20)]
Loadout = Annotated[tuple[str, ...], Within(0, WEAPON_SLOTS)]
Carried = Annotated[int, Within(0, 99)]
Weight = Annotated[float, Within(0, 1000)]
_Factor = Annotated[float, Within(0.1, 10)]
_Points = Annotated[int, Within(1, 100)]


@dataclass(frozen=True)
class Weapon:
    damage: Damage
    interval_s: Annotated[float, Within(0.02, 10)]
    magazine: Annotated[int, Within(1, 10_000)]
    reserve: Annotated[int, Within(0, 10_000)]
    reload_s: TaskSeconds
    full_damage_m: Metres
    range_m: Annotated[float, Within(1, 1000)]
    far_damage_share: Share = 0.5
    headshot_factor: Annotated[float, Within(1, 10)] = 2.0
    pellets: Annotated[int, Within(1, 16)] = 1
    spread_deg: Degrees = 1.0
    aimed_spread_deg: Degrees = 0.2
    recoil_deg: Degrees = 0.5
    zoom: Annotated[float, Within(1, 12)] = 1.3
    model: str = "rifle"
    kind: Literal["hitscan", "projectile"] = "hitscan"
    """How it fires: a key of `match.weapon_kinds.KINDS`."""
    speed_m_per_s: Annotated[float, Within(5, 500)] = 60.0
    gravity_m_per_s2: Annotated[float, Within(0, 100)] = 0.0
    blast_radius_m: Annotated[float, Within(0, 20)] = 0.0

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]{1,32}", self.model, re.ASCII):
            cure = 'name a scene in scenes/weapons without its ending, such as "rifle"'
            raise ValidationError("model", f"{self.model[:40]!r} cannot be a model's name; {cure}")
        if self.full_damage_m > self.range_m:
            raise ValidationError(
                "full_damage_m", f"lies past range_m; make it {self.range_m:g} or less"
            )


@dataclass(frozen=True)
class Melee:
    damage: Damage
    wind_up_s: TaskSeconds
    recovery_s: TaskSeconds
    reach_m: Annotated[float, Within(0.5, 5)]
    arc_deg: Annotated[float, Within(10, 180)]


@dataclass(frozen=True)
class Movement:
    walk_m_per_s: Speed
    sprint_m_per_s: Speed
    crouch_m_per_s: Speed
    swim_m_per_s: Speed
    jump_m_per_s: Speed
    safe_landing_m_per_s: Annotated[float, Within(1, 100)]
    fall_damage_per_m_per_s: Damage
    slide_m_per_s: Speed = 10.0
    slide_s: Annotated[float, Within(0, 3)] = 0.0
    mantle_m: Annotated[float, Within(0, 2)] = 0.0


@dataclass(frozen=True)
class Health:
    armour_absorbs: Share
    medkit_heals: Annotated[float, Within(1, 100)]
    medkit_s: TaskSeconds
    medkits_max: Carried
    bleed_out_s: Annotated[float, Within(1, 600)]
    revive_s: TaskSeconds
    refill: bool
    bandage_heals: Annotated[float, Within(1, 100)] = 15.0
    bandage_s: TaskSeconds = 1.0
    bandages_max: Carried = 0


@dataclass(frozen=True)
class Tiers:
    """The defaults are the game from before tiers: everything is common."""

    weapon_damage: tuple[_Factor, _Factor, _Factor, _Factor] = (1.0, 1.0, 1.0, 1.0)
    weapon_weights: tuple[Weight, Weight, Weight, Weight] = (1.0, 0.0, 0.0, 0.0)
    armour_points: tuple[_Points, _Points, _Points] = (100, 100, 100)
    armour_weights: tuple[Weight, Weight, Weight] = (1.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        for key in ("weapon_weights", "armour_weights"):
            if not any(getattr(self, key)):
                raise ValidationError(key, "are all 0; raise one")
        for key in ("weapon_damage", "armour_points"):
            if list(getattr(self, key)) != sorted(getattr(self, key)):
                raise ValidationError(key, "makes a higher tier worse; put the least first")


@dataclass(frozen=True)
class Grenades:
    carried_max: Carried = 0
    throw_m_per_s: Annotated[float, Within(1, 50)] = 19.0
    fuse_s: Annotated[float, Within(0.2, 10)] = 2.6
    frag_damage: Damage = 110.0
    frag_radius_m: Annotated[float, Within(0.5, 20)] = 6.5
    smoke_radius_m: Annotated[float, Within(2, 20)] = 5.5
    smoke_s: Annotated[float, Within(3, 120)] = 16.0
    own_blast_share: Share = 0.0


@dataclass(frozen=True)
class Phase:
    radius_share: Share
    wait_s: Seconds
    shrink_s: Seconds
    damage_per_s: Damage
    airdrop: bool = False


@dataclass(frozen=True)
class Zone:
    placement: Literal["rim", "disc"]
    small_match_pace: Annotated[float, Within(0.1, 1)]
    phases: Annotated[tuple[Phase, ...], Within(1, 32)]
    radius_m: Annotated[float, Within(5, 1000)] = 1000.0
    seed: Annotated[int, Within(0, 2**31 - 1)] = 0
    hurt_interval_s: Annotated[float, Within(0.05, 5)] = 0.5

    def __post_init__(self) -> None:
        if growth := find_growth(self.phases):
            raise ValidationError(*growth)
        if self.phases[-1].radius_share > 0 or self.phases[-1].damage_per_s < 1:
            cure = "give it radius_share = 0 and a damage_per_s of 1 or more"
            raise ValidationError(
                f"phases[{len(self.phases)}]", f"would let a match last for ever; {cure}"
            )


@dataclass(frozen=True)
class Respawn:
    delay_s: Seconds
    choices: Annotated[int, Within(1, 100)]
    enemy_distance_m: Metres
    protection_s: Seconds
    collision_mask: Annotated[int, Within(0, 2**32 - 1)] = 1
    eye_height_m: Annotated[float, Within(0, 5)] = EYE_HEIGHT_M
    body_height_m: Annotated[float, Within(0, 5)] = BODY_HEIGHT_M


@dataclass(frozen=True)
class LootRules:
    filled_share: Share
    weights: Annotated[dict[str, Weight], Within(0, 32)]
    airdrop: Annotated[tuple[str, ...], Within(0, 8)]
    prizes: Annotated[tuple[str, ...], Within(0, 8)] = ()


@dataclass(frozen=True)
class RoyaleRules:
    squad_size: Annotated[int, Within(1, 4)]
    plane: bool
    loadout: Loadout
    second_life_phases: Annotated[int, Within(0, 32)]
    extra_lives: Annotated[int, Within(0, 1000)]
    second_life_loadout: Loadout


@dataclass(frozen=True)
class Contest:
    """A mode played to a score."""

    teams: bool
    loadout: Loadout
    score_limit: Annotated[int, Within(1, 100_000)]
    time_limit_s: Annotated[float, Within(1, 7200)]
    overtime_s: Seconds
    restock_s: Annotated[float, Within(1, 7200)]


@dataclass(frozen=True)
class HillContest(Contest):
    move_every_s: Annotated[float, Within(1, 3600)]
    notice_s: Seconds


@dataclass(frozen=True)
class ServerRules:
    players_max: Annotated[int, Within(2, PLAYERS_MAX)]
    countdown_s: Seconds
    results_s: Seconds
    bot_skill: Literal["easy", "normal", "hard", "mixed"]
    sight_m: Annotated[float, Within(20, 1000)]
    fog_watch_ms: Annotated[int, Within(0, 1000)]
    rewind_max_ms: Annotated[int, Within(0, 450)]
    reconnect_s: Seconds
    connections_per_address: Annotated[int, Within(1, 1000)]
    attempts_per_minute: Annotated[int, Within(1, 10_000)]
    late_spectating: bool = True
    """Recordings made without this key were played with it on."""
    map_upload_kb_per_s: Annotated[int, Within(0, 20_000)] = 1000
    bot_turn_deg_per_s: Annotated[float, Within(10, 3600)] = 420.0


@dataclass(frozen=True)
class Rules:
    OPEN: ClassVar[bool] = True

    format: int
    server: ServerRules
    royale: RoyaleRules
    hill: HillContest
    deathmatch: Contest
    zone: Zone
    respawn: Respawn
    movement: Movement
    health: Health
    melee: Melee
    loot: LootRules
    weapons: Annotated[dict[str, Weapon], Within(1, WEAPONS_MAX)]
    modes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each mod's settings, by its mode's name. Only that mode knows their shape, and checks it."""
    tiers: Tiers = Tiers()
    grenades: Grenades = Grenades()

    def __post_init__(self) -> None:
        if len(repr(self.modes)) > MODE_SETTINGS_CHARS_MAX:
            raise ValidationError("modes", f"is over {MODE_SETTINGS_CHARS_MAX} characters in all")
        for name in self.weapons:
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", name):
                cure = "use up to 24 of a-z, 0-9 and _, starting with a letter"
                raise ValidationError("weapons", f"{name[:40]!r} cannot be a weapon's name; {cure}")
            if name in ("fists", *RESERVED_SUPPLIES, *OTHER_CAUSES):
                raise ValidationError(f"weapons.{name}", "that name is taken; choose another")
        weapons, items = tuple(self.weapons), (*self.weapons, *SUPPLIES)
        for key, names, known in (
            ("royale.loadout", self.royale.loadout, weapons),
            ("royale.second_life_loadout", self.royale.second_life_loadout, weapons),
            ("hill.loadout", self.hill.loadout, weapons),
            ("deathmatch.loadout", self.deathmatch.loadout, weapons),
            ("loot.weights", tuple(self.loot.weights), items),
            ("loot.airdrop", self.loot.airdrop, items),
            ("loot.prizes", self.loot.prizes, items),
        ):
            for name in names:
                if name not in known:
                    raise ValidationError(
                        key, f"{name[:40]!r} is unknown; {suggest(name[:40], known)}"
                    )
        if self.loot.filled_share and not any(self.loot.weights.values()):
            raise ValidationError(
                "loot.weights", "are all 0; raise one, or set loot.filled_share = 0"
            )
