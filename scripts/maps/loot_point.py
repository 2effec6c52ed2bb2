"""Where an item may lie."""

from godot import exposed
from scripts.maps.marker import MapMarker


@exposed(tool=True)
class LootPoint(MapMarker):
    tint = (1.0, 0.8, 0.1, 0.7)

    def gizmo_size_m(self) -> tuple[float, float]:
        return 0.3, 0.4
