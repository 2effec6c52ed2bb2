"""Hurts whoever stays in it: fire, or gas."""

from constrictor.world.layout import Volume
from godot import export, exposed
from scripts.maps.volume_marker import VolumeMarker


@exposed(global_name=True, icon="icons/volume.svg", tool=True)
class HurtVolume(VolumeMarker):
    """Hurts whoever stays in it."""

    radius_m = export(float, default=3.0)
    height_m = export(float, default=2.0)
    damage_per_s = export(float, default=20.0)

    tint = (1.0, 0.55, 0.1, 0.35)

    def volume(self) -> Volume:
        size = self.radius_m, self.height_m
        return Volume("hurt", self.floor(), *size, damage_per_s=self.damage_per_s)

    def facts(self) -> tuple[object, ...]:
        return (*super().facts(), round(self.damage_per_s, 3))

    def size_fault(self) -> str:
        is_sound = 0 < self.damage_per_s <= 1000
        return super().size_fault() if is_sound else "needs a damage_per_s over 0 and up to 1000"
