"""The middle of the screen: the weapon's spread, hit markers, and where damage came from."""

import math

from constrictor.client.view import Effect, View, ViewEvent
from constrictor.interface.palette import CROSSHAIRS
from constrictor.presentation.handling import SCOPE_ZOOM
from constrictor.shared import body
from constrictor.shared.events import Casualty
from constrictor.shared.spread import spread_rad
from constrictor.wire import packets
from constrictor_kit import compass
from godot import Camera3D, Color, ColorRect, Control, exposed
from scripts.interface.hud.style import PLAIN, Style
from scripts.interface.hud.uniforms import Uniforms

HIT_S, KILL_S, HURT_S = 0.25, 0.6, 1.4
WOUNDS_MAX = 4
_SHAPES = ("cross", "circle", "dot")
_SPREAD_EVERY_S = 1 / 30


@exposed
class Crosshair(Control):
    def _ready(self) -> None:
        self._uniforms = Uniforms(self.get_node_as("Reticle", ColorRect))
        self._gap = self._spread_rad = self._spread_age_s = self._hit_left_s = 0.0
        self._wounds: dict[int, tuple[float, float, float]] = {}
        """By attacker: the place that they struck from, as x and z, and the seconds left."""

    def restyle(self, style: Style) -> None:
        self._uniforms.material.set_shader_parameter("danger_colour", style.colour("danger"))
        settings = style.settings
        colour = Color(*CROSSHAIRS[settings.crosshair_colour])
        self._uniforms.material.set_shader_parameter("sights_colour", colour)
        shape = float(_SHAPES.index(settings.crosshair))
        self._uniforms.set(shape=shape, sights_size=settings.crosshair_size)

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        match event:
            case Effect(kind=packets.HIT) if self._hit_left_s <= HIT_S:
                self._mark_hit(PLAIN, HIT_S)
            case Effect(kind=packets.HEADSHOT) if self._hit_left_s <= HIT_S:
                self._mark_hit(style.colour("own"), HIT_S)
            case Casualty() if event.by == view.subject:
                self._mark_hit(style.colour("danger"), KILL_S)
            case Effect(kind=packets.HURT, player=int(attacker)):
                # An effect gives only a coarse cell, which says little of someone close by.
                x, _, z = view.locate(attacker) or event.position
                self._wounds.pop(attacker, None)
                latest = [*self._wounds.items(), (attacker, (x, z, HURT_S))]
                self._wounds = dict(latest[-WOUNDS_MAX:])

    def present(self, view: View, camera: Camera3D, zoom: float, delta: float) -> None:
        is_armed = view.body["stance"] == body.ON_FOOT and not view.is_watching
        self._spread_age_s += delta
        if is_armed and self._spread_age_s >= _SPREAD_EVERY_S:
            self._spread_rad = spread_rad(body.copy_of(view.body), view.armoury)
            self._spread_age_s = 0
        pixels_per_unit = self.size.y / 2 / math.tan(math.radians(camera.fov) / 2)
        gap = math.tan(self._spread_rad) * pixels_per_unit
        self._gap += (gap - self._gap) * min(delta * 20, 1)
        self._uniforms.set(
            gap=round(self._gap, 1),
            sights=float(is_armed and zoom < SCOPE_ZOOM),
            hit=min(self._hit_left_s / HIT_S, 1),
        )
        self._hit_left_s = max(self._hit_left_s - delta, 0)
        self._point_at_wounds(view, camera, delta)

    def _mark_hit(self, colour: object, seconds: float) -> None:
        self._uniforms.material.set_shader_parameter("hit_colour", colour)
        self._hit_left_s = seconds

    def _point_at_wounds(self, view: View, camera: Camera3D, delta: float) -> None:
        turns, strengths = [0.0] * WOUNDS_MAX, [0.0] * WOUNDS_MAX
        for index, (attacker, (x, z, left_s)) in enumerate(list(self._wounds.items())):
            bearing = compass.bearing_deg(x - view.position[0], z - view.position[2])
            heading = compass.heading_deg(camera.global_rotation.y)
            turns[index] = math.radians(compass.turn_deg(heading, bearing))
            strengths[index] = min(2 * left_s / HURT_S, 1)
            self._wounds[attacker] = x, z, left_s - delta
            if left_s <= delta:
                del self._wounds[attacker]
        self._uniforms.set(wound_turns=tuple(turns), wound_strengths=tuple(strengths))
