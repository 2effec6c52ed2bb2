"""Runs in the engine: photographs each panel of a map file, square on."""

import os

from godot import Camera3D, Vector3, exposed
from tests.support.presentation_set import PresentationSet


@exposed
class LevelTexturesSet(PresentationSet):
    def play(self):
        os.environ["CONSTRICTOR_CACHE"] = str(self.folder / "cache")
        yield from self.open(self.folder / "panels.glb")
        self.add_child(camera := Camera3D())
        camera.set_orthogonal(2, 0.1, 9)
        camera.make_current()
        for panel, name in enumerate((self.folder / "panels.txt").read_text().splitlines()):
            camera.position = Vector3(3 * panel, 5, 1)
            yield
            yield
            self.get_viewport().get_texture().get_image().save_png(str(self.folder / f"{name}.png"))
