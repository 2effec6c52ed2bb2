"""Where a player may appear."""

from constrictor.shared import body_size
from godot import exposed
from scripts.maps.marker import MapMarker

SPAWN_POINTS = "spawn_points"


@exposed(global_name=True, icon="icons/spawn_point.svg", tool=True)
class SpawnPoint(MapMarker):
    """Where a player may appear. Put it on the ground."""

    tint = (0.2, 0.9, 0.4, 0.6)

    def gizmo_size_m(self) -> tuple[float, float]:
        return body_size.RADIUS_M, body_size.STANDING_HEIGHT_M

    def _enter_tree(self) -> None:
        self.add_to_group(SPAWN_POINTS)
