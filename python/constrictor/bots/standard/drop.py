"""Leaves the plane when a person in its squad does, and lands beside them."""

import math

from constrictor.bots.map_queries import SCATTER_M
from constrictor.bots.sightings import DROPPING, Teammate
from constrictor.bots.standard.thought import Thought
from constrictor.core.arrays import FLAT, unit
from constrictor_kit.arrays import UP, Floats

_LEVEL_M, _LEAD_S = 3.0, 3.0


class Drop:
    def __init__(self) -> None:
        self._landing: Floats | None = None

    def follow(self, now: Thought, person: Teammate) -> None:
        if person.stance == "in_plane":
            return
        if now.me.stance == "in_plane":
            over_void = now.map.are_over_void(now.feet[None])[0]
            now.action.move_to = (
                now.map.landing_beside(now.feet, now.random) if over_void else now.feet
            )
            return
        # Nobody glides faster than anyone else, so ground lost by aiming behind is lost for good.
        place = person.position + person.velocity * FLAT * _LEAD_S * (person.stance in DROPPING)
        if self._landing is None or math.dist(self._landing[::2], place[::2]) >= 1.5 * SCATTER_M:
            self._landing = now.map.landing_beside(place, now.random)
        if person.stance in DROPPING:
            _keep_level(now, person, self._landing)
        else:
            now.action.move_to = self._landing


def _keep_level(now: Thought, person: Teammate, landing: Floats) -> None:
    """Fall as a person does: dive when above them, and open the parachute when they have."""
    action, above_m = now.action, now.feet.item(1) - person.position.item(1)
    action.step_to, action.jump = landing, person.stance == "parachuting" and above_m < _LEVEL_M
    ahead = now.eyes + unit((landing - now.feet) * FLAT)
    action.look_at = ahead - UP * max(above_m / _LEVEL_M - 1, 0)
