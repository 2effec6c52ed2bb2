"""Where a recording's players were at any tick, from their poses and where their bodies fell."""

import numpy as np

from constrictor.core.arrays import Records
from constrictor.replay.contents import NONE, STANCES
from constrictor.replay.occupancy import SlotIndex, pick
from constrictor_kit.arrays import Floats, Ints

AXES = ("x_mm", "y_mm", "z_mm")
_POSES_EVERY_S = 0.1


def millimetres(table: Records, prefix: str = "") -> Floats:
    return np.stack([table[prefix + axis] for axis in AXES], axis=-1, dtype=np.float64)


class Trails:
    """A trail's marks are a slot's poses and corpses. Positions are in millimetres."""

    def __init__(self, poses: Records, corpses: Records, ticks_per_second: int) -> None:
        # Corpses go first: with no respawn delay, a pose of the same tick is of the next life.
        slots, self._ticks = (np.append(corpses[key], poses[key]) for key in ("player", "tick"))
        self._index, self._corpses = SlotIndex(slots, self._ticks), len(corpses)
        nowhere = np.full((1, 3), np.nan)  # What the row NONE finds.
        self._places = np.concatenate([millimetres(corpses), millimetres(poses), nowhere])
        is_alive = poses["stance"] != STANCES.index("dead")
        self._is_alive = np.append(np.zeros(len(corpses), bool), is_alive)
        self._gap_ticks = _POSES_EVERY_S * ticks_per_second

    def at(self, slots: Ints, ticks: Ints) -> Floats:
        """Blend the marks on either side, though never across a respawn."""
        before, after = self._index.latest(slots, ticks - 1), self._index.earliest(slots, ticks)
        since, until = pick(self._ticks, before), pick(self._ticks, after)
        is_near = (after != NONE) & (until - ticks < self._gap_ticks)
        was_alive = pick(self._is_alive, before, False)
        after = np.where(is_near, after, before)
        before = np.where(was_alive, before, after)
        share = (ticks - since) / np.maximum(until - since, 1)
        start, end = self._places[before], self._places[after]
        places: Floats = start + (end - start) * share[:, None]
        return places

    def before_respawns(self, slots: Ints, ticks: Ints, places: Floats) -> Floats:
        """Correct places that were noted as their tick ended, for those who had died in it."""
        marks = self._index.earliest(slots, ticks)
        died = (marks != NONE) & (marks < self._corpses) & (pick(self._ticks, marks) == ticks)
        return np.where(died[:, None], self._places[marks], places)
