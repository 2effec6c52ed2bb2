"""The kit's compass strip, with the HUD's own backing, reading and landmark icons."""

from addons.constrictor_kit.compass_strip import CompassStrip
from constrictor.client.view import View
from constrictor.interface.landmarks import Landmark
from constrictor_kit import compass
from godot import Camera3D, Label, exposed, onready
from scripts.interface.hud.markers import Markers, Pin
from scripts.interface.hud.style import Style


@exposed
class Compass(CompassStrip):
    driven = True
    shows_backing = False  # Its children are the backing and the reading.

    _reading = onready("Reading", Label)
    _markers = onready("Markers", Markers)

    def present(self, view: View, camera: Camera3D, marks: list[Landmark], style: Style) -> None:
        self.redraw(camera)
        self._reading.text = compass.reading(self.get_heading())
        x, _, z = view.position.tolist()
        pins: list[Pin] = [
            (round(self.offset_of(east - x, south - z)), 0, kind, "")
            for kind, (east, _, south), _ in marks
        ]
        self._markers.place(pins, style)
