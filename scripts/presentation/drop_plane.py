"""The drop plane, placed from its flight's timestamps."""

import math

from addons.constrictor_kit.drop_route import DropRoute
from constrictor.client.view import View
from constrictor_kit.timed import SECOND_US
from godot import AudioStreamPlayer3D, Node3D, Vector3, exposed, onready

_LEAVING_US = 30 * SECOND_US
"""It flies on past the end of its line for this long, climbing away."""
_CLIMB_M_PER_S2 = 0.5


@exposed
class DropPlane(DropRoute):
    """Its model is whatever is under it, nose to -z. Nodes named Propeller... turn about z."""

    driven = True
    carried = True

    _engines = onready("Engines", AudioStreamPlayer3D)

    def _ready(self) -> None:
        super()._ready()
        found = self.find_children("Propeller*", "Node3D", True, False)
        self._propellers = [node for node in found if isinstance(node, Node3D)]

    def land(self) -> None:
        self.receive([])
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
        if view.now_us < self.now_us():  # A replay has gone back, perhaps to before the arrival.
            self.receive([])
        self.advance(view.now_us)
        self.receive(flight.as_numbers())
        if not self.is_flying():
            self.place_on(flight, view.now_us)
        flown_s = max(view.now_us - flight.start_us, 0) / SECOND_US
        if (beyond_s := (view.now_us - flight.end_us) / SECOND_US) > 0:
            onward = Vector3(*flight.velocity()) + Vector3.UP * (_CLIMB_M_PER_S2 * beyond_s)
            self.position += onward * beyond_s
        self.rotate_object_local(Vector3.BACK, 0.035 * math.sin(0.8 * flown_s))
        for number, propeller in enumerate(self._propellers):
            propeller.rotation = Vector3(0, 0, (23 * flown_s + number) % math.tau)
