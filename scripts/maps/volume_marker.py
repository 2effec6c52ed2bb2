"""What launch, hurt and kill volumes share. Each is an upright cylinder on its marker."""

from constrictor.world.layout import Volume
from scripts.maps.marker import CircleMarker

SIZE_MIN_M = 0.25


class VolumeMarker(CircleMarker):
    """It is not settled on the ground as other markers are: it may hang in the air, or in a pit."""

    height_m: float

    def volume(self) -> Volume:
        raise NotImplementedError

    def floor(self) -> tuple[float, float, float]:
        """Rounded, so that every computer's bake holds the same numbers."""
        x, y, z = (round(value, 3) for value in self.global_position)
        return x, y, z

    def facts(self) -> tuple[object, ...]:
        return (*super().facts(), round(self.height_m, 3))

    def gizmo_size_m(self) -> tuple[float, float]:
        return self.radius_m, self.height_m

    def size_fault(self) -> str:
        is_sound = self.radius_m >= SIZE_MIN_M and self.height_m >= SIZE_MIN_M
        return "" if is_sound else f"has a radius or a height under {SIZE_MIN_M:g} m"

    def mistakes(self) -> list[str]:
        fault = self.size_fault()
        return [f"This marker {fault}, so it will be left out."] if fault else []
