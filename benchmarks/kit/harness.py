"""One process of `bench kit_netcode`: `PLAN serve`, or `PLAN PILOT FIRST_SLOT PORT ...`.

It is a client for each port. It waits for every player, lets the links settle, prints what it has
measured, and plays on until it is ended.
"""

import json
import sys
import time
from collections import Counter
from typing import Any
from unittest.mock import patch

from benchmarks.kit import levels, pilots, referees
from benchmarks.kit.plan import STOCK, Plan
from benchmarks.kit.waiting import wait
from benchmarks.on_map import RESULT
from constrictor_kit.deltas import DeltaReceiver
from godot import OS, Engine, Node3D, PackedScene, exposed, load, start_coroutine

_SETTLE_S = 4.0
_JOINING_S_MAX = 180
_PLAYER_FPS, _SERVER_FPS = 144, 60
"""A load has the server's."""


@exposed
class KitHarness(Node3D):
    async def _ready(self) -> None:
        fields, role, *numbers = OS.get_cmdline_user_args()
        self._plan = plan = Plan(*json.loads(fields))
        limit = self.get_tree().create_timer(_JOINING_S_MAX + plan.seconds, ignore_time_scale=True)
        limit.timeout.connect(lambda: sys.exit(1))
        places = getattr(levels, plan.level)(self, plan.players)
        if role == "serve":
            figures = await self._serve(places)
        else:
            slot, *ports = map(int, numbers)
            figures = await self._play(role, dict(enumerate(ports, slot)))
        print(RESULT + json.dumps(figures))

    async def _serve(self, places: list[Any]) -> dict[str, Any]:
        Engine.max_fps, game = _SERVER_FPS, self._add_game()
        print(f"Listening on 127.0.0.1:{game.serve(places)}")
        await self._gather([game])
        await wait(self, _SETTLE_S)
        figures = await getattr(referees, self._plan.referee)(game, self._plan.seconds)
        return {**figures, "clients_left": len(game.multiplayer.get_peers())}

    async def _play(self, role: str, ports: dict[int, int]) -> dict[str, float]:
        """`ports` are by slot. The figures of several clients are added up."""
        is_load, is_stock = len(ports) > 1, self._plan.language == STOCK
        Engine.max_fps = _SERVER_FPS if is_load else _PLAYER_FPS
        if is_load:  # One core cannot decode everyone for everyone, and the server cannot tell.
            patch.object(DeltaReceiver, "read", lambda *_: []).start()
        games = {slot: self._add_game() for slot in ports}
        for slot, game in games.items():
            if is_stock:
                game.join(ports[slot])
            else:
                game.holds_others = not is_load
                game.join(ports[slot], slot)
        await self._gather(list(games.values()))
        crew = [] if is_stock else [getattr(pilots, role)(games[slot], slot) for slot in games]
        for pilot in crew:
            self.get_tree().physics_frame.connect(pilot.steer)
        await wait(self, _SETTLE_S)
        began_s, ticks = time.monotonic(), Engine.get_physics_frames()
        frames, figures = Engine.get_process_frames(), Counter[str]()
        tasks = [start_coroutine(pilot.measure(self._plan.seconds)) for pilot in crew]
        await wait(self, self._plan.seconds)
        for task in tasks:
            figures.update(await task)
        seconds = time.monotonic() - began_s
        return dict(figures) | {
            "ticks_per_s": (Engine.get_physics_frames() - ticks) / seconds,
            "frames_per_s": (Engine.get_process_frames() - frames) / seconds,
        }

    def _add_game(self) -> Any:
        folder = "stock" if self._plan.language == STOCK else "kit"
        game = load(f"res://benchmarks/{folder}/game.tscn", PackedScene).instantiate()
        game.set("language", self._plan.language)
        self.add_child(game, True)
        return game

    async def _gather(self, games: list[Any]) -> None:
        while any(len(game.players) < self._plan.players for game in games):
            await wait(self, 0.1)
