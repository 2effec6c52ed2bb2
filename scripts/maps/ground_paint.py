"""A road, a yard or a field: colour on the terrain along a curve, or inside a closed one."""

import numpy as np

from constrictor.maps.terrain import Stroke
from godot import Color, Engine, Path3D, export, exposed
from scripts.maps.transforms import transformed


@exposed(tool=True)
class GroundPaint(Path3D):
    """Put it anywhere under a Terrain's body. Later ones cover earlier ones."""

    colour = export(Color, default=Color(0.5, 0.5, 0.5, 1.0))
    width_m = export(float, default=6.0)

    def _ready(self) -> None:
        if Engine.is_editor_hint():
            self.curve_changed.connect(self._repaint)

    def stroke(self) -> Stroke:
        curve, colour = self.curve, self.colour
        points = np.zeros((0, 3)) if curve is None else curve.tessellate()
        line = transformed(points, self.global_transform)[:, ::2]
        filled = curve is not None and curve.closed
        return Stroke(line, (colour.r, colour.g, colour.b), self.width_m, filled)

    def _repaint(self) -> None:
        if self.owner is not None and self.is_inside_tree():
            self.owner.propagate_call("repaint")
