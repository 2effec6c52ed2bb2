"""Items on the ground, and which one a player is reaching for. The prompt and the server agree."""

import numpy as np

from constrictor.arrays import UP, Floats, Ints, Mask, Records, dot, length, unit
from constrictor.rules import Rules
from constrictor.shared import body
from constrictor.shared.armoury import Armoury
from constrictor.shared.commands import facing
from constrictor.world import World

ITEMS_MAX = 4096
ITEM = np.dtype([("position", "<f4", 3), ("kind", "u1"), ("loaded", "<u2"), ("reserve", "<u2")])
"""`kind` is the armoury's item number; 0 is a free row."""

REACH_M = 2.6
"""From the eyes."""
_LIFT_M = 0.1


def is_useful(one: Records, kinds: Ints, rules: Rules, armoury: Armoury) -> Mask:
    """Tell which of these kinds one body has room for."""
    room = np.ones(len(armoury.item_names), bool)
    room[0] = False
    room[armoury.ammo] = (one["reserve"] < armoury.reserve[one["weapons"]]).any()
    room[armoury.armour] = one["armour"] < body.ARMOUR_MAX
    room[armoury.medkit] = one["medkits"] < rules.health.medkits_max
    return room[kinds]


def item_in_reach(
    one: Records, items: Records, world: World, rules: Rules, armoury: Armoury
) -> int | None:
    """Return the useful item, in reach and in plain view, that one body looks most nearly at."""
    if one["stance"] != body.ON_FOOT:
        return None
    eye = body.eyes(one)
    near = (np.abs(items["position"][:, 0] - eye[0]) < REACH_M).nonzero()[0]
    if not len(near := near[np.abs(items["position"][:, 2][near] - eye[2]) < REACH_M]):
        return None
    near = near[is_useful(one, items["kind"][near], rules, armoury)]
    offsets: Floats = items["position"][near] + UP * _LIFT_M - eye
    close = length(offsets) <= REACH_M
    near, offsets = near[close], offsets[close]
    alignment = dot(unit(offsets), facing(one["yaw"], one["pitch"]))
    for row in np.argsort(-alignment, kind="stable")[:8]:
        if world.are_clear(eye[None], (eye + offsets[row])[None])[0]:
            return int(near[row])
    return None
