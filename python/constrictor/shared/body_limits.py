"""What a body can hold. A client refuses any other, so a mod may make no other."""

from typing import Any

from constrictor.config.rules import RARITIES, WEAPON_SLOTS
from constrictor.core.arrays import Records
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.hands import KICK_MAX
from constrictor.shared.traits import FACTOR, GRAVITY, MAX_HEALTH

NUMBER_MAX = 1e6
_MOST = {
    "kick": KICK_MAX,
    "slot": WEAPON_SLOTS - 1,
    "task": body.CLIMBING,
    "supply": body.SMOKE,
    "armour_tier": len(RARITIES) - 1,
    "stance": body.DOWNED,
    "beat": 2,
}
_EXTRAS = {
    f"{when}_{trait}": (round(100 * span.low) - 100, round(100 * span.high) - 100)
    for when in ("extra", "next")
    for trait, span in {"speed": FACTOR, "jump": FACTOR, "gravity": GRAVITY}.items()
} | {"extra_health": (MAX_HEALTH.low - body.HEALTH_MAX, MAX_HEALTH.high - body.HEALTH_MAX)}


def impossible_field(own: Records, armoury: Armoury) -> str:
    """Name a field of one body that would index past a table or poison prediction, if any."""
    one: dict[str, Any] = dict(zip(body.BODY.names or (), own.item(), strict=True))
    for field in ("position", "velocity"):
        if not all(abs(number) < NUMBER_MAX for number in one[field].tolist()):
            return field
    for field in ("health", "armour"):
        if not abs(one[field]) < NUMBER_MAX:
            return field
    magazines = armoury.magazine.tolist()
    for weapon, loaded in zip(one["weapons"].tolist(), one["loaded"].tolist(), strict=True):
        if weapon >= len(magazines) or loaded > magazines[weapon]:
            return "weapons" if weapon >= len(magazines) else "loaded"
    for field, most in _MOST.items():
        if one[field] > most:
            return field
    for field, (low, high) in _EXTRAS.items():
        if not low <= one[field] <= high:
            return field
    if not 0 <= one["wait_us"] <= max(armoury.interval_us.tolist()):
        return "wait_us"
    if max(one["tiers"].tolist()) > len(RARITIES):
        return "tiers"
    if one["stance"] == body.ON_FOOT and one["task"] in (body.HEALING, body.THROWING):
        is_grenade = one["supply"] >= body.FRAG
        if not one[body.POUCHES[one["supply"]]] or is_grenade != (one["task"] == body.THROWING):
            return "task"
    return ""
