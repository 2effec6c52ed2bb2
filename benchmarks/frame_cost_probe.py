"""Runs in the engine, for frame_cost.py: the real app, with a stopwatch round each frame's scripts.

Drawing is off while it is timed, so that a computer with no graphics card still runs 60 frames a
second, each with a frame's usual share of packets. Some frames are then drawn, to count the calls.
"""

import json
import os
import time
from collections.abc import Callable

import numpy as np

from constrictor.config.command_line import parse
from constrictor.shared.commands import angles_of
from godot import (
    OS,
    Engine,
    Node,
    PackedScene,
    Performance,
    RenderingServer,
    ResourceLoader,
    exposed,
)
from scripts.app import App
from scripts.system.process import fail

PLAYERS_IN_VIEW = 30
TIMED_FRAMES, DRAWN_FRAMES = 600, 4
_DRAW_EVERY_FRAMES = 40
_WARM_UP_FRAMES, _FRAMES_MAX = 90, 6000


@exposed
class FrameCostProbe(Node):
    def _ready(self) -> None:
        scene = ResourceLoader.load("res://scenes/app.tscn")
        assert isinstance(scene, PackedScene)
        app = scene.instantiate()
        assert isinstance(app, App)
        app.options = parse(OS.get_cmdline_user_args())
        if character := os.environ.get("CONSTRICTOR_CHARACTER"):
            app.get_node("MatchScreen/Presentation/People").set(
                "characters", [ResourceLoader.load(character)]
            )
        # This comes before every node's _process, and `_stop` after them and their _draw.
        self.get_tree().process_frame.connect(self._start)
        self.add_child(app)
        app.client.left.connect(self._left)
        self._app, self._frames, self._started_s = app, 0, 0.0
        self._spent_s = {"presentation": 0.0, "hud": 0.0}
        self._rows: list[tuple[float, ...]] = []
        self._draw_calls: list[float] = []
        for owner, method, part in (
            (app.screen.presentation, "draw", "presentation"),
            (app.screen.hud, "present", "hud"),
        ):
            setattr(owner, method, self._timed(getattr(owner, method), part))
        RenderingServer.render_loop_enabled, Engine.max_fps = False, 60

    def _left(self, reason: str, is_error: bool) -> None:
        if is_error:
            fail(self, reason)

    def _timed(self, work: Callable[..., None], part: str) -> Callable[..., None]:
        def timed(*args: object) -> None:
            before_s = time.thread_time()
            work(*args)
            self._spent_s[part] = time.thread_time() - before_s

        return timed

    def _start(self) -> None:
        self._started_s = time.thread_time()

    def _process(self, delta: float) -> None:
        self.call_deferred("_stop")

    def _stop(self) -> None:
        spent_s, client = time.thread_time() - self._started_s, self._app.client
        if client.session is None or client.view.phase != "playing":
            return
        view, self._frames = client.view, self._frames + 1
        self._play()
        if self._frames % 300 == 0:
            print(f"{len(self._rows)} frames timed; {len(view.avatars)} players in view")
        if self._frames == _FRAMES_MAX:
            fail(self, f"{PLAYERS_IN_VIEW} players were too seldom in view")
        if len(view.avatars) < PLAYERS_IN_VIEW or self._frames < _WARM_UP_FRAMES:
            return
        if len(self._rows) < TIMED_FRAMES:
            self._rows.append(
                (spent_s, *self._spent_s.values(), len(view.avatars), self.get_process_delta_time())
            )
        elif self._frames % _DRAW_EVERY_FRAMES == 0 or not self._draw_calls:
            RenderingServer.force_draw()
            calls = Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)
            self._draw_calls.append(calls)
            if len(self._draw_calls) == DRAWN_FRAMES:
                self._report()

    def _play(self) -> None:
        """Head for the crowd, and fire in bursts."""
        view, sampler = self._app.client.view, self._app.screen.controls.sampler
        if len(view.avatars):
            yaw_rad, pitch_rad = angles_of(view.avatars["position"].mean(axis=0) - view.position)
            sampler.yaw_rad, sampler.pitch_rad = float(yaw_rad), max(float(pitch_rad), -0.4)
        sampler.hold("forward", 1)
        sampler.hold("fire", self._frames % 120 < 60)

    def _report(self) -> None:
        rows = np.array(self._rows)
        python_ms, presentation_ms, hud_ms = 1000 * rows[:, :3].T
        result = {
            "players_in_view": rows[:, 3].mean(),
            "frames_per_s": 1 / rows[:, 4].mean(),
            "python_ms": python_ms.mean(),
            "python_p95_ms": np.percentile(python_ms, 95),
            "presentation_ms": presentation_ms.mean(),
            "hud_ms": hud_ms.mean(),
            "draw_calls": max(self._draw_calls),
        }
        print("RESULT", json.dumps(result))
        self._app.quit()
