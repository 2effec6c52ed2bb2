"""A road, a yard or a field: colour on the terrain along a curve, or inside a closed one."""

import numpy as np

from constrictor.maps.terrain import Stroke
from godot import Color, Engine, Node, Path3D, Timer, export, exposed
from scripts.maps.marker import RECHECK_S
from scripts.maps.transforms import transformed


@exposed(tool=True)
class GroundPaint(Path3D):
    """Put it anywhere under a Terrain's body. Later ones cover earlier ones."""

    colour = export(Color, default=Color(0.5, 0.5, 0.5, 1.0))
    width_m = export(float, default=6.0)

    _painted: tuple[object, ...] = ()

    def _ready(self) -> None:
        if Engine.is_editor_hint():
            recheck = Timer()
            recheck.timeout.connect(self._repaint_if_edited)
            self.add_child(recheck, False, Node.INTERNAL_MODE_BACK)
            recheck.start(RECHECK_S)  # `autostart` does nothing in an edited scene.

    def stroke(self) -> Stroke:
        curve, colour = self.curve, self.colour
        points = np.zeros((0, 3)) if curve is None else curve.tessellate()
        line = transformed(points, self.global_transform)[:, ::2]
        filled = curve is not None and curve.closed
        return Stroke(line, (colour.r, colour.g, colour.b), self.width_m, filled)

    def _repaint_if_edited(self) -> None:
        """Painting is too slow to follow every step of a drag."""
        line, *style = self.stroke()
        before, self._painted = self._painted, (line.tobytes(), *style)
        if before and before != self._painted and self.owner is not None:
            self.owner.propagate_call("repaint")
