"""One step of a shrinking zone."""

from typing import Self

from godot import Resource, export, exposed


@exposed(global_name=True, icon="icons/zone_phase.svg", tool=True)
class ZonePhase(Resource):
    """One step of a ShrinkingZone: the next circle is announced, it waits, and then it shrinks."""

    radius_share = export(float, default=0.5, range=(0, 1, 0.001))
    """The radius that it shrinks to, as a share of the zone's first. Less than the last phase's."""
    wait_s = export(float, default=30.0, range=(0, 300, 0.1, "or_greater", "suffix:s"))
    """From the announcement until the circle moves. Leave clients time to hear of it."""
    shrink_s = export(float, default=30.0, range=(0, 300, 0.1, "or_greater", "suffix:s"))
    """How long the circle takes to move."""
    damage_per_s = export(float, default=5.0, range=(0, 100, 0.1, "or_greater", "suffix:/s"))
    """What being outside costs during this phase."""

    @classmethod
    def of(cls, radius_share: float, wait_s: float, shrink_s: float, damage_per_s: float) -> Self:
        phase = cls()
        phase.radius_share, phase.damage_per_s = radius_share, damage_per_s
        phase.wait_s, phase.shrink_s = wait_s, shrink_s
        return phase
