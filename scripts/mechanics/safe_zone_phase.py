"""One phase of the game's safe zone."""

from godot import export, exposed
from scripts.kit.zone_phase import ZonePhase


@exposed(global_name=True, icon="../kit/icons/zone_phase.svg", tool=True)
class SafeZonePhase(ZonePhase):
    """A ZonePhase that can bring an airdrop."""

    airdrop = export(bool, default=False)
    """Drop a crate inside the next circle as this phase is announced."""
