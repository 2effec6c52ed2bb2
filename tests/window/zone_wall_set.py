"""Runs in the engine, for test_zone_wall.py."""

import numpy as np

from constrictor.interface.settings import Settings
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from godot import RenderingServer, exposed
from tests.support.presentation_set import PresentationSet

RADIUS_M, GAP_M = 105.0, 2.0


@exposed
class ZoneWallSet(PresentationSet):
    def play(self):
        RenderingServer.render_loop_enabled = False
        self.presentation.configure(Settings(quality="low"))
        yield from self.open("island")
        ground, found = self.view.layout.ground.points(), []
        for feet in (ground[ground[:, 1].argmin()], ground[ground[:, 1].argmax()]):
            eye = feet + np.array([0, 1.62, 0])
            for side in (1, -1):
                # Half way from 140 m to 70 m, with the rim 2 m to the east of the eye.
                x = eye[0] + GAP_M - side * RADIUS_M
                circles = Circle(x - 20, eye[2], 140), Circle(x + 20, eye[2], 70)
                self.view.zones, self.view.now_us = (
                    [Shrink(0, 60_000_000, 0, *circles, 1)],
                    30_000_000,
                )
                found.append(
                    {
                        "inside": bool(self.view.circle.contains(eye)),
                        **(yield from self.survey(eye)),
                    }
                )
        return found

    def survey(self, eye):
        """Find what share of the view the wall changes, with the far plane each side of the rim."""
        shares, wall, lens = (
            {},
            self.presentation.get_node("ZoneWall"),
            self.presentation.get_node("Overlay/Lens"),
        )
        self.look(eye, eye + np.array([1, 0, 0]))
        for name, far_m in (("all", 4000), ("short", GAP_M - 0.25), ("beyond", GAP_M + 0.25)):
            self.presentation.camera.far = far_m
            self.draw(delta=1)
            shares["tinted"] = lens.visible
            lens.hide()
            with_wall = yield from self.take()
            wall.hide()
            without = yield from self.take()
            shares[name] = float((np.abs(with_wall - without).sum(axis=2) > 30).mean())
        return shares

    def take(self):
        yield
        RenderingServer.force_draw(False)
        return self.picture()
