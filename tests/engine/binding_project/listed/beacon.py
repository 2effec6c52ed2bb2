from typing import Literal

from listed.stats import Stats

from godot import Node3D, export, export_group, export_tool_button, exposed


class Unlisted(Node3D):
    pass


@exposed(global_name=True, icon="../addons/python/icon.tres", tool=True)
class Beacon(Unlisted):
    """Shines a light."""

    stats = export(Stats)
    export_group("Light")
    reach_m: float = export(float, default=4.0, range=(0, 9, 1, "suffix:m"))
    """How far the light
    reaches, as in `lamp[0]`."""
    pattern = export(Literal["steady", "flashing"])
    levels = export(list[Stats], default=[Stats()])

    @export_tool_button("Double", icon="Reload")
    def double(self):
        self.reach_m *= 2

    def area(self) -> float:
        return 3  # An int is a float to Python's type checkers.

    def _get_configuration_warnings(self):
        return [] if self.stats else ["Give it stats."]
