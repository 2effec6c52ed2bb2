"""One phase of the game's safe zone."""

from addons.constrictor_kit.zone_phase import ZonePhase
from godot import export, exposed


@exposed(global_name=True, icon="res://addons/constrictor_kit/icons/zone_phase.svg", tool=True)
class SafeZonePhase(ZonePhase):
    """A ZonePhase that can bring an airdrop."""

    airdrop = export(bool, default=False)
    """Drop a crate inside the next circle as this phase is announced."""
