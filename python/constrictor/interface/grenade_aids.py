"""Where the grenade in hand would go, and which of those in the air are a danger."""

import math

import numpy as np

from constrictor.client.view import View
from constrictor.shared import body, grenades
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import Floats
from constrictor_kit.timed import Point

ARC_STEP_S = 0.05
WARNED_SHARE = 1.4
"""Of a frag's radius."""


def aiming_arc(view: View, world: RayCaster) -> Floats:
    """Return points along the throw, bounces included. The last is where it would go off."""
    if view.body["task"] != body.THROWING:
        return np.zeros((0, 3))
    rules = view.rules.grenades
    legs = grenades.flight(grenades.throw_of(view.body, rules), rules.fuse_s, world)
    ends_s = [*(leg.start_s for leg in legs[1:]), rules.fuse_s]
    arcs = [
        leg.at(np.arange(leg.start_s, end_s, ARC_STEP_S))
        for leg, end_s in zip(legs, ends_s, strict=True)
        if leg.gravity_m_per_s2
    ]
    return np.concatenate([*arcs, [grenades.end_of(legs, rules.fuse_s)]])


def live_frags(view: View) -> list[tuple[Point, bool]]:
    """List those near the subject, and whether each is near enough to hurt.

    One from the subject's own side counts once it has slowed, since it may be the subject's own.
    """
    found, radius_m = [], view.rules.grenades.frag_radius_m
    for entity in view.entities.values():
        if entity.kind == grenades.FRAG_KIND and body.is_present(view.body):
            place, is_ours = view.place_of(entity), entity.team == view.team_of(view.subject)
            gap_m = math.dist(place, view.position.tolist())
            if gap_m < radius_m * WARNED_SHARE and not (
                is_ours and math.hypot(*entity.velocity) > 8
            ):
                found.append((place, gap_m < radius_m))
    return found
