"""A circle to be held in King of the Hill."""

from godot import export, exposed
from scripts.maps.marker import CircleMarker

RADIUS_MIN_M = 1.0


@exposed(global_name=True, icon="icons/hill.svg", tool=True)
class Hill(CircleMarker):
    """A circle to be held in King of the Hill."""

    radius_m = export(float, default=6.0)

    tint = (0.9, 0.3, 0.9, 0.35)

    def gizmo_size_m(self) -> tuple[float, float]:
        return self.radius_m, 2.0

    def size_fault(self) -> str:
        return "" if self.radius_m >= RADIUS_MIN_M else f"has a radius under {RADIUS_MIN_M:g} m"
