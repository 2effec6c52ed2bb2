"""Runs in the engine: serves a MapWorld to the test whose loopback port is its one argument."""

import os
import pickle
import socket

from godot import OS, Camera3D, Node3D, Performance, Vector3, exposed
from scripts.maps import catalogue
from scripts.maps.map_world import MapWorld
from scripts.maps.marker import MapMarker
from scripts.maps.node_search import find_all


@exposed
class MapProbe(Node3D):
    def _ready(self):
        port = int(OS.get_cmdline_user_args()[0])
        self.link = socket.create_connection(("127.0.0.1", port)).makefile("rwb")
        self.world, self.camera = MapWorld(), Camera3D()
        self.add_child(self.world)
        self.add_child(self.camera)
        self.progress, self.outcome = [], None
        self.world.progressed.connect(self.on_progressed)
        self.world.loaded.connect(self.on_loaded)
        self.world.failed.connect(self.on_failed)
        self.steps = self.serve()

    def _process(self, delta):
        if next(self.steps, "ended") == "ended":
            self.link.close()
            self.get_tree().quit()

    def on_progressed(self, text):
        self.progress.append(text)

    def on_loaded(self):
        self.outcome = ""

    def on_failed(self, reason):
        self.outcome = reason

    def serve(self):
        while self.link.peek(1):
            request, args = pickle.load(self.link)
            if request in ("load", "look"):
                answer = yield from getattr(self, request)(*args)
            else:
                answer = getattr(self if hasattr(MapProbe, request) else self.world, request)(*args)
            pickle.dump(answer, self.link)
            self.link.flush()

    def load(self, name, drawn, navigation, until):
        self.progress, self.outcome = [], None
        self.world.load_map(name, drawn=drawn, navigation=navigation)
        while self.outcome is None and not (until and until in "".join(self.progress)):
            yield
        made = (self.world.layout, self.world.minimap) if self.outcome == "" else (None, None)
        return self.outcome, self.progress, *made

    def look(self, eye, target):
        """Return the draw calls and the picture, as PNG."""
        self.camera.look_at_from_position(Vector3(*eye), Vector3(*target))
        yield from range(2)
        calls = Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)
        return calls, self.get_viewport().get_texture().get_image().save_png_to_buffer()

    def use_cache(self, folder):
        """The launcher would take this variable as a reason to set everything up again."""
        os.environ["CONSTRICTOR_CACHE"] = str(folder)

    def sight_rays(self, starts, ends):
        rays = self.world.sight_rays()
        return rays.cast_rays(starts, ends), rays.are_clear(starts, ends)

    def map_names(self):
        return catalogue.map_names()

    def warnings(self):
        """Return each marker's name, its class and what the editor would warn of."""
        return [
            (marker.name, type(marker).__name__, marker._get_configuration_warnings())
            for marker in find_all(self.world, MapMarker)
        ]
