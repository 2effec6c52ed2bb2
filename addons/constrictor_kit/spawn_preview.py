"""Shows a spawn picker's reasoning: each point's verdict, the rays and the centre of mass."""

import numpy as np

from addons.constrictor_kit import stand_in_enemy
from addons.constrictor_kit.rays import Rays
from addons.constrictor_kit.sketch import Rgba, Sketch
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.spawns import SpawnRule, Surroundings
from godot import Node3D

COLOURS: dict[str, Rgba] = {
    "hidden": (0.2, 0.95, 0.4, 1),
    "seen": (1, 0.2, 0.25, 1),
    "ruled_out": (0.6, 0.6, 0.65, 1),
}
_INK, _WHITE, _GOLD = (0.03, 0.05, 0.1, 1), (1, 1, 1, 1), (1, 0.85, 0.2, 1)
_BLOCKED = (0.2, 0.95, 0.4, 0.55)


class SpawnPreview:
    def __init__(self, host: Node3D) -> None:
        self.verdicts: list[str] = []
        self._sketch, self._shown = Sketch(host), b""

    def clear(self) -> None:
        if self._shown:
            self._shown = b""
            self._sketch.show()

    def show(self, rule: SpawnRule, points: Floats, around: Surroundings) -> None:
        """Redraw only on a change, so that an idle editor stays idle."""
        self.verdicts, best = rule.verdicts(points, around), rule.shortlist(points, around).rows
        judged = zip(points, self.verdicts, strict=True)
        lines = [rule.sight_lines(at, around) for at, verdict in judged if verdict != "ruled_out"]
        starts, stops, blocked = _trace(lines, around)
        parts = points, around.enemy_feet, stops, best, np.array(self.verdicts)
        if (picture := b"|".join(part.tobytes() for part in parts)) == self._shown:
            return
        self._shown, sketch = picture, self._sketch
        sketch.lines(starts[blocked], stops[blocked], _BLOCKED, 1.5)
        sketch.dots(stops[blocked], _BLOCKED, 5)
        sketch.lines(starts[~blocked], stops[~blocked], COLOURS["seen"], 2)
        if len(around.enemy_feet):
            self._draw_enemies(around.enemy_feet)
            sketch.dots(points[best], _INK, 27)
            sketch.dots(points[best], _WHITE, 24)
        sketch.dots(points, _INK, 17)
        for verdict, colour in COLOURS.items():
            sketch.dots(points[[each == verdict for each in self.verdicts]], colour, 13)
        # Hollow as well as red, for those who cannot tell red from green.
        sketch.dots(points[[each == "seen" for each in self.verdicts]], _INK, 5)
        sketch.show()

    def _draw_enemies(self, feet: Floats) -> None:
        sketch, centre, colour = self._sketch, feet.mean(axis=0), stand_in_enemy.COLOUR
        sketch.lines(feet, np.tile(centre, (len(feet), 1)), _GOLD, 1.5)
        sketch.dots(feet, _INK, 13)
        sketch.dots(feet, (colour.r, colour.g, colour.b, 1), 10)
        if len(feet) > 1:
            sketch.dots(centre[None], _INK, 14)
            sketch.dots(centre[None], _GOLD, 10)
            sketch.text(centre, "centre of mass", _GOLD)


def _trace(lines: list[tuple[Floats, Floats]], around: Surroundings) -> tuple[Floats, Floats, Mask]:
    """Return where each ray starts, how far it gets, and whether it is blocked."""
    assert isinstance(around.world, Rays)
    starts, ends = np.concatenate([np.zeros((2, 0, 3)), *lines], axis=1)
    hits = around.world.cast(starts, ends)
    return starts, np.where(hits.found[:, None], hits.points, ends), hits.found
