"""Zone generation: nested circles, each announced once and followed by timestamp."""

import functools
from typing import Any, Literal

import numpy as np

from addons.constrictor_kit.announcer import Announcement, Announcer
from addons.constrictor_kit.editing import grey_out, rest_in_editor
from addons.constrictor_kit.probe import can_raycast
from addons.constrictor_kit.rays import Rays, places_of
from addons.constrictor_kit.zone_phase import ZonePhase
from addons.constrictor_kit.zone_preview import Recipe, ZonePreview
from constrictor_kit import zones
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.timed import SECOND_US, Shrink
from godot import (
    PROPERTY_HINT_LAYERS_3D_PHYSICS,
    Engine,
    Marker3D,
    Node3D,
    Vector3,
    export,
    export_group,
    export_tool_button,
    exposed,
    push_error,
    signal,
)

_DEFAULT_PHASES = ((0.6, 20, 20, 2), (0.3, 15, 15, 5), (0.12, 10, 10, 10), (0, 10, 15, 20))
_COLLIDER_FRAMES = 2
"""CSG builds its collider at the end of a frame, and physics takes it in on its next step."""


@exposed(global_name=True, icon="icons/shrinking_zone.svg", tool=True)
class ShrinkingZone(Announcer):
    """A battle royale's safe zone. Its first circle is centred on this node.

    The authority draws every circle at `start()`, and reveals one a phase. Give the node the same
    path on each computer.
    """

    phase_announced = signal(phase=int)
    """The next circle is known. Phases count from 0. A late joiner gets the current one."""
    stopped = signal()
    hurt = signal(node=Node3D, damage=float)
    """On the authority only, for each node of `target_group` that is outside, and not paused.

    For a player given to `hurt_players`, it is a Marker3D where they stand, whose metadata
    `player` is their number.
    """

    autostart = export(bool, default=False)
    """Start as soon as the scene does."""

    export_group("Circles")
    radius_m = export(float, default=100.0, range=(1, 1000, 0.5, "or_greater", "suffix:m"))
    """Of the first circle."""
    phases = export(list[ZonePhase], default=[ZonePhase.of(*row) for row in _DEFAULT_PHASES])
    """In order. After the last, the circle stays as it is and goes on hurting."""
    placement = export(Literal["rim", "disc"])
    """rim: each circle touches the last one's edge. disc: it lies anywhere inside."""
    seed = export(int, default=0, range=(0, 1000, 1, "or_greater"))
    """0 draws new circles each time. Any other repeats them, so players could foresee them."""

    export_group("Ground")
    ground_mask = export(int, default=0, hint=PROPERTY_HINT_LAYERS_3D_PHYSICS)
    """With any layers chosen, the zone closes only on level colliders in them."""
    lowest_ground_m = export(float, default=-1000.0, range=(-1000, 1000, 0.1, "suffix:m"))
    """Ground below this height does not count. Set it to the water's level."""

    export_group("Damage")
    target_group = export(str, default="players")
    """The group of Node3Ds that `hurt` is emitted for."""
    hurt_interval_s = export(float, default=0.5, range=(0.05, 5, 0.05, "suffix:s"))
    """How often it is emitted. The damage per second stays the same."""

    export_group("Preview")
    preview = export(Literal["both", "circles", "heat_map", "off"])
    """Draws a sample of circles and, while selected, a heat map of where 1,000 zones end."""

    @export_tool_button("Draw another", icon="Reload")
    def draw_another(self) -> None:
        if self._preview:
            self._preview.draw_another()

    shrink: Shrink | None = None
    """The phase in force, for Python."""
    pace = 1.0
    """Scales every wait and shrink of the next start."""
    ground: Ground | None = None
    """Where a driven zone may close. Its own look at the ground would take a varying time."""
    _preview: ZonePreview | None = None

    def __init__(self) -> None:
        super().__init__()
        self._run = zones.ZoneRun()
        self._markers: dict[int, Marker3D] = {}
        self._entered_frame = 0

    def stop(self) -> None:
        """End the zone everywhere. It does nothing on a client."""
        if self.is_inside_tree() and self._decides():
            self._forget_plans()
            self._announce([])

    def damage_due(self) -> float:
        """Return what being outside costs at this `advance`. It is 0 between two intervals."""
        return self._run.damage

    def hurt_players(self, players: Ints, positions: Floats) -> list[int]:
        """Return which of these players take `damage_due()`, and emit `hurt` for each.

        It is for players who are no nodes: give their numbers, and their (n, 3) positions.
        """
        rows = self.circle().outsiders(positions) if self.damage_due() else []
        outside: list[int] = players[rows].tolist()
        self.emit_hurt(outside, positions[rows], self.damage_due())
        return outside

    def emit_hurt(self, players: list[int], places: Floats, damage: float) -> None:
        """Tell the listeners whom `hurt_players` has found. A subclass may tell others too."""
        if self.has_connections("hurt"):
            for player, place in zip(players, places, strict=True):
                self.hurt.emit(self._mark(player, place), damage)

    def is_running(self) -> bool:
        return self.shrink is not None

    def get_circle(self) -> Vector3:
        """Return the circle at this moment, as (x, z, radius). Until it starts, the first."""
        return Vector3(*self.circle())

    def get_next_circle(self) -> Vector3:
        """Return the circle that this phase ends on."""
        return Vector3(*(self.shrink.target if self.shrink else self.first_circle()))

    def contains(self, point: Vector3) -> bool:
        """Tell whether a global position is inside, at any height."""
        return bool(self.circle().contains(np.array(tuple(point))))

    def get_phase(self) -> int:
        """Count from 0. It is -1 while the zone is not running."""
        return self.shrink.phase if self.shrink else -1

    def is_shrinking(self) -> bool:
        return self.shrink is not None and self.shrink.is_under_way(self.now_us())

    def time_left(self) -> float:
        """Return the seconds until the circle starts to move, or, if it is moving, stops."""
        if self.shrink is None:
            return 0.0
        now_us, shrink = self.now_us(), self.shrink
        due_us = shrink.start_us if now_us < shrink.start_us else shrink.end_us
        return max(due_us - now_us, 0) / SECOND_US

    def circle(self) -> Circle:
        return self.shrink.at(self.now_us()) if self.shrink else self.first_circle()

    def first_circle(self) -> Circle:
        x, _, z = self.global_position if self.is_inside_tree() else self.position
        return Circle(x, z, self.radius_m)

    def find_ground(self) -> Ground | None:
        """Return where the zone may close. None is anywhere."""
        if self.driven:
            return self.ground
        if not self.ground_mask:
            return None
        self.rays.aim(self.ground_mask)
        return self.rays.survey(self.first_circle(), self.lowest_ground_m)

    def find_mistakes(self) -> list[str]:
        """List what would keep it from starting."""
        return zones.find_mistakes(self.radius_m, self.phases)

    @functools.cached_property
    def rays(self) -> Rays:
        return Rays(self)

    def _mark(self, player: int, place: Floats) -> Marker3D:
        if not (marker := self._markers.get(player)):
            marker = self._markers[player] = Marker3D()
            marker.set_meta("player", player)
            self.add_child(marker, False, self.INTERNAL_MODE_BACK)
        marker.global_position = Vector3(*place.tolist())
        return marker

    def _enter_tree(self) -> None:
        super()._enter_tree()
        self._entered_frame = Engine.get_physics_frames()

    def _ready(self) -> None:
        if rest_in_editor(self):
            self._preview = ZonePreview(self, self._recipe, self.find_ground)
        elif self.autostart and not self.driven and self._decides():
            self._is_starting = True  # On the first frame, when listeners have connected.

    def _keep_up(self) -> None:
        if not (self.carried or self._decides()):  # A carried client simply has no plans.
            return
        if self._is_starting and not (self.can_process() or self.get_tree().paused):
            # Its level is loaded but disabled, which also takes the ground out of the world.
            self._entered_frame = Engine.get_physics_frames()
            return
        self._announce_what_is_due()
        self._run.pulse(self.now_us(), self.hurt_interval_s)
        if self.damage_due() and self.is_inside_tree():
            self._hurt_group()

    def _can_draw(self) -> bool:
        if self.driven or not self.ground_mask:
            return True
        if can_raycast():
            return Engine.get_physics_frames() >= self._entered_frame + _COLLIDER_FRAMES
        if not (next_frame := self.get_tree().physics_frame).is_connected(self._on_physics_frame):
            next_frame.connect(self._on_physics_frame, self.CONNECT_ONE_SHOT)
        return False

    def _on_physics_frame(self) -> None:
        if self.is_inside_tree() and self._decides():
            self._announce_what_is_due()

    def _announce_what_is_due(self) -> None:
        if self._is_starting and self._has_time() and self._can_draw():
            self._is_starting = False
            try:
                self._begin_run()
            except zones.ZoneError as error:
                push_error(f"{self.name} cannot start: {error}")
        for shrink in self._run.announce(self.now_us()):
            self._announce(shrink.as_numbers())

    def _begin_run(self) -> None:
        if mistakes := self.find_mistakes():
            raise zones.ZoneError(" ".join(mistakes))
        secret = secret_from_seed(abs(self.seed)) if self.seed else self._draw_secret()
        circles, now_us = self._recipe().nest.draw(self.find_ground(), secret), self.now_us()
        plan = zones.schedule(self.phases, circles, now_us, self.pace)
        self._run.begin(plan, now_us, self.hurt_interval_s if self.driven else 0.0)

    def _recipe(self) -> Recipe:
        phases = [] if self.find_mistakes() else self.phases
        nest = zones.Nest.of(self.first_circle(), phases, self.placement)
        return Recipe(nest, abs(self.seed), self.preview, (self.ground_mask, self.lowest_ground_m))

    def _hurt_group(self) -> None:
        group = self.get_tree().get_nodes_in_group(self.target_group)
        nodes = [node for node in group if isinstance(node, Node3D) and self._can_hurt(node)]
        for row in self.circle().outsiders(places_of(nodes)):
            # A listener may have stopped the zone, or freed or removed this node.
            if self.damage_due() and self._can_hurt(nodes[row]):
                self.hurt.emit(nodes[row], self.damage_due())

    def _can_hurt(self, node: Node3D) -> bool:
        """One tree can hold both a server and a client."""
        is_ours = node and node.is_inside_tree() and node.multiplayer == self.multiplayer
        return bool(is_ours) and (self.can_process() or node.can_process())

    def _take(self, announcement: Announcement) -> None:
        self.shrink = Shrink.from_numbers(announcement) if announcement else None
        if self.shrink:
            self.phase_announced.emit(self.shrink.phase)
        else:
            self.stopped.emit()

    def _forget_plans(self) -> None:
        super()._forget_plans()
        self._run.stop()

    def _validate_property(self, info: dict[str, Any]) -> None:
        super()._validate_property(info)
        if self.driven:
            grey_out(info, "autostart", "ground_mask", "lowest_ground_m")

    def _get_configuration_warnings(self) -> list[str]:
        faults = [self._preview.fault] if self._preview and self._preview.fault else []
        return [*self._clock_faults(), *self.find_mistakes(), *faults]
