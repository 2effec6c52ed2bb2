"""The drop plane's flight: a random line over the zone, followed by timestamp."""

import numpy as np

from addons.constrictor_kit.announcer import Announcement, Announcer
from addons.constrictor_kit.editing import rest_in_editor
from addons.constrictor_kit.shrinking_zone import ShrinkingZone
from constrictor_kit.flight import plan_route
from constrictor_kit.timed import Travel
from godot import Basis, Node, Vector3, export, export_group, exposed, push_error, signal

_BEFORE_PASSENGERS = -50


@exposed(global_name=True, icon="icons/drop_route.svg", tool=True)
class DropRoute(Announcer):
    """Flies itself, and so its children, along a random line over a zone, with -Z forward.

    The line is sent once. Give the node the same path on each computer.
    """

    departed = signal()
    """A late joiner gets it too, unless the flight is over."""
    arrived = signal()

    zone = export(ShrinkingZone)
    """The line crosses this zone's circle, and ends well inside it."""

    export_group("Flight")
    height_m = export(float, default=60.0, range=(0, 1000, 0.5, "or_greater", "suffix:m"))
    """Above the zone's node."""
    speed_m_per_s = export(float, default=20.0, range=(0.5, 200, 0.5, "or_greater", "suffix:m/s"))
    """How fast it flies."""

    _route: Travel | None = None
    _is_flying = False

    def is_flying(self) -> bool:
        return self._is_flying

    def progress(self) -> float:
        """Return how much of the line is behind it, from 0 to 1."""
        return self._route.progress(self.now_us()) if self._route else 0.0

    def get_velocity(self) -> Vector3:
        """Give it to whoever jumps out."""
        return Vector3(*self._route.velocity()) if self._route and self._is_flying else Vector3()

    def place_on(self, route: Travel, now_us: int) -> None:
        """Move to where a flight is at a moment, facing along it."""
        self.global_position = Vector3(*route.at(now_us))
        if (course := Vector3(*route.target) - Vector3(*route.origin)).length() > 0:
            size = self.global_basis.get_scale().abs()
            self.global_basis = Basis.looking_at(course) * Basis.from_scale(size)

    def _ready(self) -> None:
        if not rest_in_editor(self):
            self.process_priority = self.process_priority or _BEFORE_PASSENGERS
            self.process_physics_priority = self.process_physics_priority or _BEFORE_PASSENGERS
            self.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF

    def _keep_up(self) -> None:
        if self.carried or self._decides():  # A carried client simply has no plans.
            self._announce_what_is_due()
        self._fly()

    def _physics_process(self, delta: float) -> None:
        if self.driven:
            self.set_physics_process(False)
        else:
            self._fly()

    def _announce_what_is_due(self) -> None:
        if not (self._is_starting and self._has_time()):
            return
        if self.zone and self.zone.is_running() and self.zone.is_starting():
            return  # Its circle is still the last round's.
        self._is_starting = False
        if mistakes := self._mistakes():
            push_error(f"{self.name} cannot start: {' '.join(mistakes)}")
            return
        area, height_m = self.zone.circle(), self.zone.global_position.y + self.height_m
        random = np.random.default_rng(int.from_bytes(self._draw_secret(), "little"))
        route = plan_route(area, height_m, self.speed_m_per_s, self.now_us(), random)
        self._announce(route.as_numbers())

    def _fly(self) -> None:
        if self._route and self._is_flying:
            self.place_on(self._route, now_us := self.now_us())
            if now_us >= self._route.end_us:
                self._is_flying = False
                self.arrived.emit()

    def _take(self, announcement: Announcement) -> None:
        self._route = route = Travel.from_numbers(announcement) if announcement else None
        self._is_flying = False
        if route:
            self.place_on(route, now_us := self.now_us())
            self._is_flying = now_us < route.end_us or not (self._leader or self._is_following)
        if self._is_flying:
            self.departed.emit()

    def _mistakes(self) -> list[str]:
        found = [] if self.zone else ["It has no zone to fly over. Assign a ShrinkingZone."]
        if self.zone and self.is_ancestor_of(self.zone):
            found.append("Its zone would fly along with it. Move the zone out from under it.")
        return found if self.speed_m_per_s > 0 else [*found, "speed_m_per_s must be above 0."]

    def _get_configuration_warnings(self) -> list[str]:
        return [*self._clock_faults(), *self._mistakes()]
