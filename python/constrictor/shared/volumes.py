"""Launch volumes. They move a body, so the predicting client runs them as the server does."""

from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.world.layout import Volume, is_in_volume
from constrictor_kit.rows import Span


@loop
def launch(bodies: Span[Body], landings_m_per_s: Span[float], pads: tuple[Volume, ...]) -> None:
    """Throw whoever is on foot in one, after their move. The landing that follows never hurts."""
    for row in range(len(bodies)):
        one = bodies[row]
        if one.launched:
            landings_m_per_s[row], one.launched = 0.0, not (one.grounded or one.swimming)
    for number in range(len(pads)):
        pad = pads[number]
        floor: Vector = pad.position
        radius_m, height_m = pad.radius_m, pad.height_m
        for row in range(len(bodies)):
            one = bodies[row]
            if one.stance == body.ON_FOOT and is_in_volume(one.position, floor, radius_m, height_m):
                one.velocity, one.grounded, one.launched = pad.velocity, False, True
                landings_m_per_s[row] = 0.0
