"""Takes the menus' picture again: `python3 run.py godot -- res://tools/backdrop/backdrop.tscn`."""

import sys

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.client.view import View
from constrictor.config.rules_file import make_rules
from constrictor.interface.settings import Settings
from constrictor.shared import body
from constrictor.shared.events import point
from constrictor.shared.timed import Flight
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Shrink
from godot import RenderingServer, SubViewport, Transform3D, Vector3, exposed
from scripts.maps.map_world import MapWorld
from scripts.presentation.presentation import Presentation

PICTURE = "res://scenes/interface/menus/backdrop.webp"
EYE, TARGET = Vector3(78, 50, 168), Vector3(-8, 30, 70)
JUMPERS = ((4.4, -2.3, -10), (3, 1, -44), (11, -11, -40), (-3, -15, -70), (-8, 11, -85))
"""From the camera: right, up and back. The left is where the menu stands."""
PLANE = (14, 37, -115), (-100, 8, -70)
ZONE = Circle(-40, 40, 330)


@exposed
class Backdrop(SubViewport):
    def _ready(self) -> None:
        self._world = self.get_node_as("World", MapWorld)
        self._world.failed.connect(sys.exit)
        self._world.loaded.connect(self._take)
        self._world.load_map("island", drawn=True, navigation=False)

    def _take(self) -> None:
        presentation, camera = (
            self.get_node_as("Presentation", Presentation),
            Transform3D().translated(EYE),
        )
        camera = presentation.free_camera = camera.looking_at(TARGET)
        view = View(self._world.layout, "royale", make_rules(), player=None)
        view.phase, view.now_us, view.drawn_us = "playing", 1, 1
        view.zones = [Shrink(0, SECOND_US, 0, ZONE, ZONE, 0)]
        origin, target = (point(np.array(tuple(camera * Vector3(*end)))) for end in PLANE)
        view.flight = Flight(0, 60 * SECOND_US, origin, target)
        view.avatars = np.zeros(len(JUMPERS), AVATAR)
        view.avatars["player"] = np.arange(len(JUMPERS)) + 1
        view.avatars["position"] = [tuple(camera * Vector3(*place)) for place in JUMPERS]
        view.avatars["stance"], view.avatars["yaw_rad"] = body.PARACHUTING, 2.9
        presentation.configure(Settings(field_of_view_deg=50))
        presentation.begin(view, self._world)
        for _ in range(10):
            presentation.draw(view, 0, 0, 0.1)
        self.render_target_update_mode = SubViewport.UPDATE_ALWAYS
        self.get_tree().process_frame.connect(self._save)

    def _save(self) -> None:
        self.get_tree().process_frame.disconnect(self._save)
        RenderingServer.force_draw()
        self.get_tree().quit(self.get_texture().get_image().save_webp(PICTURE, True, 0.9))
