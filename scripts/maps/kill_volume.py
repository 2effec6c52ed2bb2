"""Kills whoever enters it: a pit, or lava."""

from constrictor.world.layout import Volume
from godot import export, exposed
from scripts.maps.volume_marker import VolumeMarker


@exposed(global_name=True, icon="icons/volume.svg", tool=True)
class KillVolume(VolumeMarker):
    """Kills whoever enters it."""

    radius_m = export(float, default=3.0)
    height_m = export(float, default=2.0)

    tint = (1.0, 0.1, 0.1, 0.35)

    def volume(self) -> Volume:
        return Volume("kill", self.floor(), self.radius_m, self.height_m)
