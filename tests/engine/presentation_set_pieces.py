"""Runs in the engine, for test_presentation.py."""

import time

import numpy as np

from constrictor.client.view import Effect
from constrictor.interface.settings import Settings
from constrictor.shared import body
from constrictor.shared.events import Standing
from constrictor.shared.timed import Flight, OpenHill
from constrictor.wire import packets
from constrictor.wire.messages import Status
from godot import AudioEffectCapture, AudioServer, exposed
from tests.support.presentation_set import PresentationSet

LISTEN_S, PATIENCE_S = 0.4, 20


@exposed
class PresentationSetPieces(PresentationSet):
    def play(self):
        yield from self.open("arena", drawn=False)
        self.view.body["stance"], self.view.position = body.ON_FOOT, self.world.layout.spawns[0]
        self.capture = AudioEffectCapture()
        self.capture.buffer_length = PATIENCE_S
        AudioServer.add_bus_effect(0, self.capture)
        found = {"hills": self.hills(), "flashes": self.flashes()}
        for name, places in {
            "right": [(8, 1.6, 0)],
            "left": [(-8, 1.6, 0)],
            "far": [(150, 1.6, 0)],
            "volley": [(1, 1.6, 0.1 * number) for number in range(40)],
        }.items():
            found[name] = yield from self.listen(places)
        self.presentation.configure(Settings(effects_volume=0))
        found["muted"] = yield from self.listen([(8, 1.6, 0)])
        found["plane"] = self.plane()
        yield from range(3)  # It quits with sounds playing, which must not be reported as a leak.
        return found

    def listen(self, places):
        """Return the peak of each ear, after all the buses."""
        self.presentation.begin(self.view, self.world)
        self.draw(delta=0)
        yield from self.record()
        self.draw(
            *(Effect(packets.HIDDEN_SHOT, None, 3, tuple(self.view.position + p)) for p in places),
            delta=0,
        )
        return np.abs((yield from self.record())).max(axis=0).tolist()

    def record(self):
        yield from range(2)  # A placed sound starts on the next physics step.
        deadline_s = time.monotonic() + PATIENCE_S
        heard = self.capture.get_frames_available()
        while self.capture.get_frames_available() < heard + LISTEN_S * AudioServer.get_mix_rate():
            assert time.monotonic() < deadline_s, "nothing is being mixed"
            time.sleep(0.01)
            yield
        return self.capture.get_buffer(self.capture.get_frames_available())

    def hills(self):
        view, looks = self.view, {}
        view.standings = {0: Standing(0, 4, 0, 0, 0, 0, 0)}
        view.hills = [OpenHill(0, 100, (1, 0, 2), 5), OpenHill(100, 100, (9, 0, 9), 4)]
        for name, ring, holder, contested in (
            ("open", "Hill", -1, False),
            ("ours", "Hill", 4, False),
            ("theirs", "Hill", 5, False),
            ("contested", "Hill", -1, True),
            ("next", "NextHill", 4, False),
        ):
            view.status = Status(2, 0, holder, contested)
            self.draw(delta=0)
            node = self.presentation.get_node(f"Objectives/{ring}")
            paints = [
                node.material_override.get_shader_parameter(key) for key in ("colour", "stripes")
            ]
            looks[name] = [
                node.visible,
                node.position.x,
                node.scale.x,
                *(list(p)[:3] for p in paints),
            ]
        return looks

    def flashes(self):
        """Return whether the muzzle flash shows before a shot, with it, and soon after."""
        self.view.body["weapons"][0], shown = 1, []
        for effects, frames in (
            ([], 2),
            ([Effect(packets.SHOT, self.view.subject, 1, (0, 0, -9))], 1),
            ([], 9),
        ):
            for _ in range(frames):
                self.draw(*effects)
            shown.append(self.presentation._hands._flash.is_visible_in_tree())
        return shown

    def plane(self):
        self.view.flight = Flight(1_000_000, 8_000_000, (0, 200, 0), (400, 200, 0))
        self.view.now_us = 3_000_000
        self.draw()
        plane = self.presentation.get_node("Plane")
        return [*plane.position, *-plane.basis.z]
