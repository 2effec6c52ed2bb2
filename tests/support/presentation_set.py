"""Runs in the engine: a Presentation on a real map, drawn from a View that a test fills in by hand.

A test's script subclasses PresentationSet and writes `play`, a generator.
`support.presentation_run` starts it.
"""

import json
import sys
from pathlib import Path

import numpy as np

from constrictor.client.view import View
from constrictor.config.rules_file import make_rules
from godot import OS, Node3D, ResourceLoader, Transform3D, Vector3
from scripts.maps.map_world import MapWorld


class PresentationSet(Node3D):
    def _ready(self):
        self.folder = Path(OS.get_cmdline_user_args()[0])
        self.world, self.is_loaded = MapWorld(), False
        self.presentation = ResourceLoader.load(
            "res://scenes/presentation/presentation.tscn"
        ).instantiate()
        self.prepare()
        self.add_child(self.world)
        self.add_child(self.presentation)
        self.world.loaded.connect(self.on_loaded)
        self.world.failed.connect(sys.exit)
        self.yaw_rad = self.pitch_rad = 0.0
        self.steps = self.play()

    def prepare(self):
        """Set what a maker would have set in the inspector."""

    def _process(self, delta):
        # Unpaced steps can starve the worker threads, until Jolt runs out of jobs and warns.
        OS.delay_msec(1)
        try:
            next(self.steps)
        except StopIteration as finished:
            (self.folder / "findings.json").write_text(json.dumps(finished.value))
            self.get_tree().quit()
        except Exception:
            self.get_tree().quit(1)
            raise

    def on_loaded(self):
        self.is_loaded = True

    def open(self, name, drawn=True):
        self.is_loaded = False
        self.world.load_map(name, drawn=drawn, navigation=False)
        while not self.is_loaded:
            yield
        self.view = View(self.world.layout, "royale", make_rules(), player=0)
        self.view.phase = "playing"
        self.presentation.begin(self.view, self.world)

    def draw(self, *events, delta=1 / 60):
        self.view.events = list(events)
        self.presentation.draw(self.view, self.yaw_rad, self.pitch_rad, delta)

    def look(self, eye, target):
        self.presentation.free_camera = (
            Transform3D().translated(Vector3(*eye)).looking_at(Vector3(*target))
        )

    def picture(self):
        """Return the last frame drawn, as (rows, columns, RGB)."""
        image = self.get_viewport().get_texture().get_image()
        pixels = np.frombuffer(image.get_data(), np.uint8)
        return pixels.reshape(image.get_height(), image.get_width(), -1)[..., :3].astype(int)
