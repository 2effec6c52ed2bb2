"""A camera that circles a scene which has none."""

import functools

from godot import AABB, Camera3D, Node, Node3D, VisualInstance3D, exposed
from scripts.maps.node_search import find_all

_TURN_RAD_PER_S = 0.4


@exposed
class Turntable(Node3D):
    subject: Node

    def _ready(self) -> None:
        self.call_deferred("frame")  # The subject enters the tree after this does.

    def frame(self) -> None:
        parts = find_all(self.subject, VisualInstance3D)
        box = functools.reduce(AABB.merge, (p.global_transform * p.get_aabb() for p in parts))
        self.position, camera = box.get_center(), self.get_node_as("Camera", Camera3D)
        camera.position = camera.basis.z * max(box.size.length(), 0.1)

    def _process(self, delta: float) -> None:
        self.rotate_y(_TURN_RAD_PER_S * delta)
