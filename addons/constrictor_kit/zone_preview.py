"""Shows a zone in the editor: one sample of circles, and where a thousand zones end."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from addons.constrictor_kit.editing import every_moment, is_selected
from addons.constrictor_kit.rays import ALL_LAYERS, Rays
from addons.constrictor_kit.sketch import Sketch
from constrictor_kit import heat, zones
from constrictor_kit.arrays import Floats
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground, grid_over
from constrictor_kit.secret import secret_from_seed
from godot import Node3D, Time

HEAT_ZONES = 1000
_WORK_US = 30_000
"""At a time, so that the editor stays responsive."""
_GROUND_RECHECK_US = 2_000_000
_RIM_POINTS = 128
_INK = (0.03, 0.05, 0.1, 1)
_FIRST, _LAST = np.array([0.45, 0.8, 1, 1]), np.array([1, 1, 1, 1])


class Recipe(NamedTuple):
    """All that a zone's circles depend on, but the secret and the colliders."""

    nest: zones.Nest
    """It has no radii if the phases are unusable."""
    seed: int
    preview: str
    ground_settings: object


class ZonePreview:
    def __init__(
        self, host: Node3D, recipe: Callable[[], Recipe], ground: Callable[[], Ground | None]
    ) -> None:
        self.fault = ""
        self.circles: list[Circle] = []
        self.endings: list[tuple[float, float]] = []
        self._host, self._read_recipe, self._find_ground = host, recipe, ground
        self._rays, self._rings, self._heat = Rays(host), Sketch(host), Sketch(host)
        self._recipe: Recipe | None = None
        self._ground: Ground | None = None
        self._work: Iterator[None] = iter(())
        self._sample = self._surveyed_us = self._surveys = 0
        every_moment(host, self._refresh)

    def draw_another(self) -> None:
        self._sample += 1
        if self._recipe:
            self._draw_circles(self._recipe)

    def _refresh(self) -> None:
        recipe, began_us = self._read_recipe(), Time.get_ticks_usec()
        selected = is_selected(self._host)
        self._heat.node.visible = selected  # It would cover the map for whoever edits that.
        # Colliders join the physics space a little after their scene opens.
        is_watched = selected or self._surveys < 2
        is_stale = is_watched and began_us - self._surveyed_us > _GROUND_RECHECK_US
        if recipe != self._recipe or is_stale:
            self._surveys += 1
            ground, self._surveyed_us = self._find_ground(), began_us
            if recipe != self._recipe or _heights(ground) != _heights(self._ground):
                self._begin(recipe, ground)
        began_us = Time.get_ticks_usec()
        for _ in self._work if selected else ():
            if Time.get_ticks_usec() - began_us > _WORK_US:
                break

    def _begin(self, recipe: Recipe, ground: Ground | None) -> None:
        if self._recipe and recipe.seed != self._recipe.seed:
            self._sample = 0  # So that the picture is what this seed will play.
        self._recipe, self._ground, self.fault, self.endings = recipe, ground, "", []
        if recipe.nest.radii_m and ground is not None:
            try:
                recipe.nest.closing_points(ground)
            except zones.ZoneError as error:
                self.fault = f"It cannot start: {error}."
        self._draw_circles(recipe)
        self._heat.show()
        wanted = recipe.preview in ("both", "heat_map") and recipe.nest.radii_m and not self.fault
        self._work = self._draw_heat(recipe) if wanted else iter(())

    def _draw_circles(self, recipe: Recipe) -> None:
        self.circles = [] if recipe.preview == "off" else [recipe.nest.first]
        if recipe.preview in ("both", "circles") and recipe.nest.radii_m and not self.fault:
            secret = secret_from_seed(recipe.seed + self._sample)
            self.circles = recipe.nest.draw(self._ground, secret)
        angles = np.linspace(0, math.tau, _RIM_POINTS + 1)
        around = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1)
        for number, (x, z, radius_m) in enumerate(self.circles):
            share = number / max(len(self.circles) - 1, 1)
            colour = tuple((_FIRST + (_LAST - _FIRST) * share).tolist())
            rim = self._draped(around * radius_m + (x, 0, z))
            # A median, or the line would hop over every tree.
            rim[:-1, 1] = np.median([np.roll(rim[:-1, 1], step) for step in range(-3, 4)], axis=0)
            rim[-1] = rim[0]
            for shade, width_px in ((_INK, 5), (colour, 2.5)):
                self._rings.lines(rim[:-1], rim[1:], shade, width_px + 6 * (radius_m == 0))
        self._rings.show()

    def _draw_heat(self, recipe: Recipe) -> Iterator[None]:
        for seed in range(1, HEAT_ZONES + 1):
            x, z, _ = recipe.nest.draw(self._ground, secret_from_seed(seed))[-1]
            self.endings.append((x, z))
            yield
        grid = grid_over(recipe.nest.first)
        density = heat.density(grid, np.array(self.endings))
        if self._ground is not None:  # The blur must not spill where no zone can end.
            density *= heat.land_share(self._ground)
        corners = heat.triangle_corners(len(density))
        points = self._draped(grid.centres().reshape(-1, 3))
        self._heat.triangles(points[corners], heat.colours(density.ravel())[corners])
        self._heat.show()

    def _draped(self, points: Floats) -> Floats:
        """Lay points on whatever is there, but no lower than the zone's own node."""
        self._rays.aim(ALL_LAYERS)
        hits, level_m = self._rays.from_above(points), self._host.global_position.y
        points[:, 1] = np.where(hits.found, np.maximum(hits.points[:, 1], level_m), level_m)
        return points


def _heights(ground: Ground | None) -> bytes:
    return b"" if ground is None else ground.heights_m.tobytes()
