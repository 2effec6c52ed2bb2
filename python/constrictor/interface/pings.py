"""What a ping is of: the enemy or the item nearest the crosshair, or else the place under it."""

import math

import numpy as np

from constrictor.client.view import View
from constrictor.core.arrays import unit
from constrictor.shared import body, smoke
from constrictor.shared.events import point
from constrictor.wire.messages import Mark
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import UP, Floats, dot, length
from constrictor_kit.spawns import Sight

RANGE_M = 900.0
_NEAR_RAD, _NEAR_M = math.radians(2), 0.6
"""How far off the line of sight a thing may be: this angle, and this much more."""
_LOOT_M = 40.0


def ping_along(view: View, eye: Floats, way: Floats, world: RayCaster) -> Mark | None:
    """Only what the player can see counts, so a ping never finds someone behind a wall."""
    sight = smoke.sight(world, view.entities.values(), view.drawn_us)
    enemies = view.avatars[[not view.is_ally(player) for player in view.avatars["player"].tolist()]]
    heads = body.eyes(enemies)
    if (at := _picked(np.concatenate([body.chests(enemies), heads]), eye, way, sight)) is not None:
        return Mark(point(heads[at % len(heads)]), "enemy")
    rows = view.items["kind"].nonzero()[0]
    rows = rows[length(view.items["position"][rows] - eye) < _LOOT_M]
    places = view.items["position"][rows] + UP * 0.3
    if (at := _picked(places, eye, way, sight)) is not None:
        item = int(view.items["kind"][rows[at]]), int(view.item_tiers[rows[at]])
        return Mark(point(places[at]), "loot", *item)
    share = world.cast_rays(eye[None], (eye + way * RANGE_M)[None]).fraction[0]
    return Mark(point(eye + way * RANGE_M * share)) if share < 1 else None


def _picked(places: Floats, eye: Floats, way: Floats, sight: Sight) -> int | None:
    offsets = places - eye
    angles_rad = np.arccos(dot(unit(offsets), way).clip(-1, 1))
    near = (angles_rad < _NEAR_RAD + _NEAR_M / np.maximum(length(offsets), 1)).nonzero()[0]
    for at in near[angles_rad[near].argsort()].tolist():
        if sight.are_clear(eye[None], places[at][None])[0]:
            return int(at)
    return None
