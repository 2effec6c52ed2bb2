"""Where an item may lie."""

from godot import exposed
from scripts.maps.marker import MapMarker


@exposed(global_name=True, icon="icons/loot_point.svg", tool=True)
class LootPoint(MapMarker):
    """Where an item may lie. Put it on the ground."""

    tint = (1.0, 0.8, 0.1, 0.7)

    def gizmo_size_m(self) -> tuple[float, float]:
        return 0.3, 0.4
