"""A picture as SVG shapes, and the captions that go over them. No text ever enters the SVG."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from constrictor.interface.palette import Rgb
from constrictor_kit.arrays import Floats

Paths = Sequence[Floats] | Floats

_PIECE = 16
"""Segments in one shape. The rasteriser's time grows with the square of a shape's length."""
_REACH_PX = 10_000
"""A recording can put a point anywhere, and a rasteriser's integers overflow."""


@dataclass(frozen=True)
class Caption:
    text: str
    x: float
    y: float
    """Of the baseline."""
    size: int
    colour: Rgb
    align: float = 0
    """0 to start at `x`, 0.5 to centre and 1 to end there."""
    width_max: float = 1000
    halo: Rgb | None = None


@dataclass
class Drawing:
    """Coordinates are in pixels, as (x, y) from the top left."""

    width: int
    height: int
    captions: list[Caption] = field(default_factory=list)
    _shapes: list[str] = field(default_factory=list)

    def as_svg(self) -> str:
        style = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'
        shapes = "".join(self._shapes)
        return f'<svg width="{self.width}" height="{self.height}"><g {style}>{shapes}</g></svg>'

    def write(self, caption: Caption) -> None:
        self.captions.append(caption)

    def box(self, x: float, y: float, width: float, height: float, colour: Rgb) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def polygon(self, corners: ArrayLike, colour: Rgb) -> None:
        self._shapes.append(f'<polygon points="{_points(corners)}" fill="{_hex(colour)}"/>')

    def shade_corners(self, colour: Rgb, alpha: float) -> None:
        """Shade what lies outside the largest circle that fits a square drawing."""
        side, half = self.width, self.width / 2
        arc = f"A {half} {half} 0 0 0"
        path = f"M 0 0 H {side} V {side} H 0 Z M 0 {half} {arc} {side} {half} {arc} 0 {half} Z"
        self._shapes.append(f'<path d="{path}" fill="{_hex(colour)}" fill-opacity="{alpha}"/>')

    def lines(self, paths: Paths, colours: ArrayLike, width: float, alpha: float = 1) -> None:
        """Join each path's points, in one colour or one each. Overlaps do not build up."""
        pieces = [
            f'<polyline points="{_points(path[at : at + _PIECE + 1])}" stroke="{_hex(colour)}"/>'
            for path, colour in zip(paths, np.broadcast_to(colours, (len(paths), 3)), strict=True)
            for at in range(0, len(path) - 1, _PIECE)
        ]
        self._shapes += [f'<g stroke-width="{width}" opacity="{alpha}">', *pieces, "</g>"]

    def crosses(self, points: ArrayLike, colour: Rgb, size: float, width: float) -> None:
        strokes = np.array([(-1, -1), (1, 1), (0, 0), (-1, 1), (1, -1)]) * size / 2
        self.lines(np.reshape(points, (-1, 1, 2)) + strokes, colour, width)

    def rings(self, circles: ArrayLike, colour: Rgb, width: float, alpha: float = 1) -> None:
        """Each circle is (x, y, radius)."""
        style = f'stroke="{_hex(colour)}" stroke-width="{width}" stroke-opacity="{alpha}"'
        for x, y, radius in np.reshape(circles, (-1, 3)).clip(-_REACH_PX, _REACH_PX):
            self._shapes.append(f'<circle cx="{x}" cy="{y}" r="{radius}" {style}/>')

    def dots(self, points: ArrayLike, colour: Rgb, width: float) -> None:
        self.lines(np.reshape(points, (-1, 1, 2)).repeat(2, axis=1), colour, width)


def _points(path: ArrayLike) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in np.clip(path, -_REACH_PX, _REACH_PX).tolist())


def _hex(colour: Rgb) -> str:
    return "#" + bytes(round(share * 255) for share in colour).hex()
