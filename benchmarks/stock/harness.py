"""Runs the stock game: `serve STAGING CLIENTS SECONDS`, or `join PORT CLIENTS`.

Python only loads the island and reads the meter. The game itself is game.gd and player.gd.
"""

import json
import sys
from collections.abc import Callable

from benchmarks.meter import Meter
from benchmarks.on_map import RESULT
from benchmarks.staged_server import places
from constrictor_kit.arrays import UP
from godot import OS, Engine, Node, PackedScene, PackedVector3Array, ResourceLoader, exposed
from scripts.maps.map_world import MapWorld
from scripts.system.process import fail

_SETTLE_S = 4.0
_LOAD_S_MAX = 600


@exposed
class StockHarness(MapWorld):
    def _ready(self) -> None:
        super()._ready()
        Engine.max_fps = 60  # A dedicated server has no use for frames between its ticks.
        role, *self._arguments = OS.get_cmdline_user_args()
        self._after(_LOAD_S_MAX, lambda: sys.exit(1))
        if role == "serve":
            self.failed.connect(lambda reason: fail(self, reason))
            self.loaded.connect(self._serve)
            self.load_map("island", drawn=False, navigation=False)
        else:
            for _ in range(int(self._arguments[1])):
                self._add_game().call("join", int(self._arguments[0]))

    def _after(self, seconds: float, then: Callable[[], object]) -> None:
        self.get_tree().create_timer(seconds).timeout.connect(then)

    def _add_game(self) -> Node:
        scene = ResourceLoader.load("res://benchmarks/stock/game.tscn")
        assert isinstance(scene, PackedScene)
        self.add_child(game := scene.instantiate(), True)
        return game

    def _serve(self) -> None:
        self._game, self._clients = self._add_game(), int(self._arguments[1])
        points = places(self.layout, self._arguments[0], self._clients) + UP * 0.1
        print(f"Listening on 127.0.0.1:{self._game.call('serve', PackedVector3Array(points))}")
        self._wait_for_clients()

    def _wait_for_clients(self) -> None:
        full = len(self._game.multiplayer.get_peers()) == self._clients
        self._after(_SETTLE_S if full else 0.5, self._measure if full else self._wait_for_clients)

    def _measure(self) -> None:
        meter, first = Meter(self._game.get("peer"), self._clients), Engine.get_physics_frames()

        def report() -> None:
            result = meter.read(Engine.get_physics_frames() - first)
            result["clients_left"] = len(self._game.multiplayer.get_peers())
            print(RESULT + json.dumps(result))

        self._after(float(self._arguments[2]), report)
