"""The kit's compass strip, with the HUD's own backing, reading and landmark icons."""

from addons.constrictor_kit.compass_strip import CompassStrip
from constrictor.client.view import View
from constrictor.interface.landmarks import Landmark
from constrictor_kit import compass
from godot import Label, exposed, onready
from scripts.interface.hud.markers import Markers, Pin
from scripts.interface.hud.style import Style


@exposed
class Compass(CompassStrip):
    _reading = onready("Reading", Label)
    _markers = onready("Markers", Markers)

    def _ready(self) -> None:
        super()._ready()
        self.set_process(False)  # The HUD drives it.

    def present(self, view: View, yaw_rad: float, marks: list[Landmark], style: Style) -> None:
        self.face(yaw_rad)
        self._reading.text = compass.reading(self.get_heading())
        x, _, z = view.position.tolist()
        pins: list[Pin] = [
            (round(self.offset_of(east - x, south - z)), 0, kind, "")
            for kind, (east, _, south), _ in marks
        ]
        self._markers.place(pins, style)

    def _draw(self) -> None:
        """Its children are the backing and the reading."""
