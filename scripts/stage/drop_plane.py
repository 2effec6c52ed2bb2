"""The drop plane, placed from its flight's timestamps."""

import math

from constrictor.client.view import View
from constrictor.ticks import SECOND_US
from godot import AudioStreamPlayer3D, Node3D, Vector3, exposed

_LEAVING_US = 30 * SECOND_US
"""It flies on past the end of its line for this long, climbing away."""
_CLIMB_M_PER_S2 = 0.5


@exposed
class DropPlane(Node3D):
    """Its model is whatever is under it, nose to -z. Nodes named Propeller... turn about z."""

    def _ready(self) -> None:
        self._engines = self.get_node_as("Engines", AudioStreamPlayer3D)
        found = self.find_children("Propeller*", "Node3D", True, False)
        self._propellers = [node for node in found if isinstance(node, Node3D)]

    def land(self) -> None:
        self.hide()
        self._engines.stop()

    def _exit_tree(self) -> None:
        self._engines.stop()

    def draw(self, view: View) -> None:
        flight = view.flight
        if flight is None or view.now_us > flight.end_us + _LEAVING_US:
            if self.visible:
                self.land()
            return
        if not self.visible:
            self.show()
            self._engines.play()
        origin = Vector3(*flight.origin)
        course = Vector3(*flight.target) - origin
        flown_us = max(view.now_us - flight.start_us, 0)
        flown_s, beyond_s = flown_us / SECOND_US, max(view.now_us - flight.end_us, 0) / SECOND_US
        climb = Vector3.UP * (_CLIMB_M_PER_S2 * beyond_s**2)
        self.position = origin + course * (flown_us / max(flight.duration_us, 1)) + climb
        self.rotation = Vector3(
            0, math.atan2(-course.x, -course.z), 0.035 * math.sin(0.8 * flown_s)
        )
        for number, propeller in enumerate(self._propellers):
            propeller.rotation = Vector3(0, 0, (23 * flown_s + number) % math.tau)
