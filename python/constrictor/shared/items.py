"""Items on the ground, and which one a player is reaching for. The prompt and the server agree."""

import numpy as np

from constrictor.core.arrays import Records, unit
from constrictor.loops.rows import U8, U16, Vector32, dtype_of
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import facing
from constrictor.world.queries import World
from constrictor_kit.arrays import UP, Floats, Ints, Mask, dot, length
from constrictor_kit.rows import Row

ITEMS_MAX = 4096


class LyingItem(Row):
    """Tiers are an array beside the items'."""

    position: Vector32
    kind: U8  # the armoury's item number; 0 is a free row
    loaded: U16
    reserve: U16


ITEM = dtype_of(LyingItem)
PRIZE = "prize"
"""The kind of entity that marks one. Its label is the item's name."""
REACH_M = 2.6
"""From the eyes."""
_LIFT_M = 0.1


def is_useful(one: Records, kinds: Ints, tiers: Ints, armoury: Armoury) -> Mask:
    """Tell which items, of these kinds and tiers, one body has room for."""
    room = np.ones(len(armoury.item_names), bool)
    room[0] = False
    room[armoury.ammo] = (one["reserve"] < armoury.reserve[one["weapons"]]).any()
    room[armoury.medkit :] = np.less([one[pouch] for pouch in body.POUCHES], armoury.carried_max)
    useful: Mask = room[kinds]
    for at in (kinds == armoury.armour).nonzero()[0].tolist():
        useful[at] = one["armour"] < armour_with(one, tiers[at], armoury)[1]
    return useful


def armour_with(one: Records, tier: int, armoury: Armoury) -> tuple[int, int]:
    """Return the tier that taking armour leaves a body with, and the points which that can hold.

    Lesser armour patches up better armour.
    """
    best = min(max(int(one["armour_tier"]), int(tier)), len(armoury.tier_points) - 1)
    return best, armoury.tier_points[best]


def slot_for(one: Records, weapon: int, tier: int) -> int:
    """Return where a weapon goes: over a lesser one of its kind, in a free slot, or in hand."""
    weapons, tiers, held = one["weapons"].tolist(), one["tiers"].tolist(), int(one["slot"])
    order = sorted(range(len(weapons)), key=lambda slot: slot != held)
    lesser = (slot for slot in order if weapons[slot] == weapon and tiers[slot] < tier)
    return next(lesser, next((slot for slot in order if weapons[slot] == body.FISTS), held))


def item_in_reach(
    one: Records, items: Records, tiers: Ints, world: World, armoury: Armoury
) -> int | None:
    """Return the useful item, in reach and in plain view, that one body looks most nearly at."""
    if one["stance"] != body.ON_FOOT:
        return None
    eye = body.eyes(one)
    near = (np.abs(items["position"][:, 0] - eye[0]) < REACH_M).nonzero()[0]
    if not len(near := near[np.abs(items["position"][:, 2][near] - eye[2]) < REACH_M]):
        return None
    near = near[is_useful(one, items["kind"][near], tiers[near], armoury)]
    offsets: Floats = items["position"][near] + UP * _LIFT_M - eye
    close = length(offsets) <= REACH_M
    near, offsets = near[close], offsets[close]
    alignment = dot(unit(offsets), facing(one["yaw"], one["pitch"]))
    for row in np.argsort(-alignment, kind="stable")[:8]:
        if world.are_clear(eye[None], (eye + offsets[row])[None])[0]:
            return int(near[row])
    return None
