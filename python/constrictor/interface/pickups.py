"""The words for an item on the ground: what it is, and how it compares with what is carried."""

from typing import NamedTuple

from constrictor.client.view import View
from constrictor.config.rules import RARITIES
from constrictor.interface.feed import item_title
from constrictor.shared import body
from constrictor.shared.items import armour_with, slot_for
from constrictor_kit.timed import SECOND_US


class Offer(NamedTuple):
    title: str
    comparison: str
    gain: int
    """1 if it is better than what it would replace, -1 if worse, else 0."""


def tiered_title(name: str, tier: int) -> str:
    title = item_title(name)
    if not tier:
        return title
    return f"{RARITIES[tier - 1].capitalize()} {title if title.isupper() else title.lower()}"


def offer(view: View, row: int) -> Offer:
    armoury, one = view.armoury, view.body
    kind, tier = int(view.items["kind"][row]), int(view.item_tiers[row])
    title, amount = tiered_title(armoury.item_names[kind], tier), int(view.items["loaded"][row])
    if armoury.is_weapon(kind):
        return _weapon_offer(view, kind, tier, title)
    if kind == armoury.armour:
        now, then = round(float(one["armour"])), armour_with(one, tier, armoury)[1]
        then = min(now + amount, then)
        return Offer(title, f"{then} armour ({then - now:+})", 1)
    title += f" ({amount})" * (amount > 1)
    if kind in (armoury.medkit, armoury.bandage):
        health, is_quick = view.rules.health, kind == armoury.bandage
        seconds = health.bandage_s if is_quick else health.medkit_s
        return Offer(title, f"Heals {armoury.heals[is_quick]:g} in {seconds:g} s", 0)
    return Offer(title, "", 0)


def _weapon_offer(view: View, weapon: int, tier: int, title: str) -> Offer:
    one, slot = view.body, slot_for(view.body, weapon, tier)
    old, old_tier = int(one["weapons"][slot]), int(one["tiers"][slot])
    figures = _figures(view, weapon, tier)
    if old == body.FISTS:
        return Offer(title, figures, 0)
    if old != weapon:
        yours = tiered_title(view.armoury.item_names[old], old_tier)
        return Offer(
            f"Swap for {title}", f"{figures}\nYour {yours}: {_figures(view, old, old_tier)}", 0
        )
    before, after = (_damage(view, weapon, each) for each in (old_tier, tier))
    verb = "Upgrade to" if tier > old_tier else "Swap for"
    gain = (after > before) - (after < before)
    return Offer(f"{verb} {title}", f"{after:.1f} damage ({after - before:+.1f})", gain)


def _damage(view: View, weapon: int, tier: int) -> float:
    armoury = view.armoury
    return float(armoury.damage[weapon] * armoury.pellets[weapon] * armoury.tier_damage[tier])


def _figures(view: View, weapon: int, tier: int) -> str:
    armoury = view.armoury
    per_s, reach_m = SECOND_US / armoury.interval_us[weapon], armoury.full_damage_m[weapon]
    return f"{_damage(view, weapon, tier):.0f} damage  ·  {per_s:.2g}/s  ·  {reach_m:.0f} m"
