"""Draws the arc of the grenade in hand, and points at live frags nearby."""

import math

import numpy as np

from constrictor.client.view import View
from constrictor.interface.grenade_aids import aiming_arc, live_frags
from constrictor.shared import body
from constrictor.world.queries import World
from constrictor_kit import compass
from constrictor_kit.arrays import UP, Floats
from godot import Camera3D, Color, Control, Rect2, Vector2, Vector3, exposed
from scripts.interface.hud.style import PLAIN, Style

_WARNING_RADIUS = 104
_HAND_M = np.array([0.22, -0.2, 0.0])
"""The arc is drawn from here, beside the eyes: from the eyes themselves it would look straight."""
_SHADE = Color(0.05, 0.08, 0.16, 0.8)


@exposed
class GrenadeAids(Control):
    world: World | None = None
    """Without one there is no arc."""

    def _ready(self) -> None:
        self._dots: list[tuple[Vector2, float, Color]] = []
        self._warnings: list[tuple[float, Color]] = []

    def animate(self, view: View, camera: Camera3D, style: Style, delta: float) -> None:
        was_drawn, self._dots, self._warnings = bool(self._dots or self._warnings), [], []
        if self.world and view.body["task"] == body.THROWING and not view.is_watching:
            self._lay_out_arc(aiming_arc(view, self.world), self.world, camera, style)
        for (x, _, z), is_deadly in live_frags(view):
            bearing = compass.bearing_deg(x - view.position[0], z - view.position[2])
            turn = compass.turn_deg(compass.heading_deg(camera.global_rotation.y), bearing)
            colour = style.colour("danger") if is_deadly else PLAIN
            self._warnings.append((math.radians(turn), colour))
        if was_drawn or self._dots or self._warnings:
            self.queue_redraw()

    def _lay_out_arc(self, points: Floats, world: World, camera: Camera3D, style: Style) -> None:
        """Dots that a wall hides are faint. The last is where it goes off."""
        pose = camera.global_transform
        eye, hand = np.array(tuple(pose.origin)), np.array(tuple(pose.basis * Vector3(*_HAND_M)))
        seen = world.are_clear(np.tile(eye, (len(points), 1)), points + UP * 0.05).tolist()
        points = points + hand * np.linspace(1, 0, len(points))[:, None] ** 3
        for index, point in enumerate(points.tolist()):
            if index and not camera.is_position_behind(place := Vector3(*point)):
                is_last = index == len(points) - 1
                radius = 7 if is_last else min(1.6 + 9 / max(math.dist(point, eye), 1), 5)
                colour = Color(style.colour("own") if is_last else PLAIN, 1 if seen[index] else 0.3)
                self._dots.append((camera.unproject_position(place), radius, colour))

    def _draw(self) -> None:
        for at, radius, colour in self._dots:
            self.draw_circle(at, radius + 1.2, Color(_SHADE, _SHADE.a * colour.a), True, -1, True)
            self.draw_circle(at, radius, colour, True, -1, True)
        for turn_rad, colour in self._warnings:
            way = Vector2(math.sin(turn_rad), -math.cos(turn_rad))
            at = self.size / 2 + way * _WARNING_RADIUS
            self.draw_circle(at, 19, _SHADE, True, -1, True)
            self.draw_arc(at, 22, way.angle() - 0.7, way.angle() + 0.7, 10, colour, 5, True)
            icon = self.get_theme_icon("frag", "Hud")
            self.draw_texture_rect(icon, Rect2(at.x - 13, at.y - 13, 26, 26), False, colour)
