"""Launch volumes. They move a body, so the predicting client runs them as the server does."""

from collections.abc import Sequence

from constrictor.arrays import Floats, Records
from constrictor.layout import Volume
from constrictor.shared import body


def launch(bodies: Records, landings_m_per_s: Floats, pads: Sequence[Volume]) -> None:
    """Throw whoever is on foot in one, after their move. The landing that follows never hurts."""
    launched = bodies["launched"]
    landings_m_per_s[launched] = 0
    launched &= ~(bodies["grounded"] | bodies["swimming"])
    feet = bodies["position"].astype(float)
    for pad in pads:
        for row in pad.contains(feet).nonzero()[0].tolist():
            if bodies["stance"][row] == body.ON_FOOT:
                bodies["velocity"][row], bodies["grounded"][row] = pad.velocity, False
                launched[row], landings_m_per_s[row] = True, 0
