"""Runs in the engine: sets what is drawn of a walled-in cloud beside what the rules hide by it."""

import os

import numpy as np

from constrictor.shared import smoke
from constrictor.shared.entities import Entity
from godot import Vector2, exposed
from tests.support.presentation_set import PresentationSet


@exposed
class SmokeSet(PresentationSet):
    def play(self):
        os.environ["CONSTRICTOR_CACHE"] = str(self.folder / "cache")
        yield from self.open(self.folder / "hut.glb")
        view, eye = self.view, np.array([11, 2.5, 7])
        view.now_us = 9_000_000
        self.look(eye, (0, 1.5, 2))
        clouds = [
            Entity(smoke.KIND, centre, radius_m=7, display="object")
            for centre in ((90, 1, 90), (0.5, 1, 0))
        ]
        pictures = []
        for entities in ([], clouds):
            view.entities = dict(enumerate(entities))
            for _ in range(3):
                self.draw()
                yield
            pictures.append(self.picture())
        self.get_viewport().get_texture().get_image().save_png(str(self.folder / "smoke.png"))

        rows, columns = np.indices(pictures[0].shape[:2])[:, 2::4, 2::4].reshape(2, -1)
        scale = self.get_viewport().get_visible_rect().size.y / len(pictures[0])
        spots = (np.column_stack([columns, rows]) + 0.5) * scale
        ways = np.array(
            [tuple(self.presentation.camera.project_ray_normal(Vector2(*s))) for s in spots]
        )
        starts = np.tile(eye, (len(ways), 1))
        ends = (
            starts + ways * 40 * self.world.cast_rays(starts, starts + ways * 40).fraction[:, None]
        )
        hidden = smoke.are_obscured(smoke.clouds_of(self.world, clouds, view.now_us), starts, ends)
        clear, smoky = (picture[rows, columns] for picture in pictures)
        return {"hidden": hidden.tolist(), "clear": clear.tolist(), "smoky": smoky.tolist()}
