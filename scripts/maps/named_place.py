"""A part of the map with a name for players to call it by."""

from godot import export, exposed
from scripts.maps.marker import CircleMarker


@exposed(global_name=True, icon="icons/named_place.svg", tool=True)
class NamedPlace(CircleMarker):
    """A part of the map with a name, which the map shows."""

    title = export(str, default="")
    radius_m = export(float, default=40.0)

    tint = (1.0, 1.0, 1.0, 0.25)

    def facts(self) -> tuple[object, ...]:
        return (*super().facts(), self.title)

    def gizmo_size_m(self) -> tuple[float, float]:
        return self.radius_m, 4.0

    def mistakes(self) -> list[str]:
        return [] if self.title.strip() else ["This place has no title."]
