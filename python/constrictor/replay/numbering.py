"""Today's numbers for the stances and tasks that a recording lists, in the recording's order."""

import numpy as np

from constrictor.replay import contents
from constrictor.shared import body

STANCES = np.array([getattr(body, name.upper()) for name in contents.STANCES])
TASKS = np.array([getattr(body, name.upper()) for name in contents.TASKS])
RECORDED_STANCES, RECORDED_TASKS = STANCES.argsort(), TASKS.argsort()
"""The other way: index these with today's numbers."""
CARRIED = (*body.POUCHES, "armour_tier", "supply")
"""Fields that a body and a recorded pose have alike."""
