"""What a server measures. A list in the result has an item for each slot."""

from typing import Any

import numpy as np

from benchmarks.kit.player import SPEED
from benchmarks.kit.waiting import wait
from benchmarks.meter import Meter
from godot import Engine

_LAST_SHOT_S = 3
"""A client begins later than the server, and its last shot has still to arrive."""


async def nothing(game: Any, seconds: float) -> dict[str, Any]:
    return {}


async def cost(game: Any, seconds: float) -> dict[str, Any]:
    """`game` is ours or the stock one."""
    meter, first = Meter(game.peer, len(game.players)), Engine.get_physics_frames()
    await wait(game, seconds)
    return meter.read(Engine.get_physics_frames() - first)


async def hits(game: Any, seconds: float) -> dict[str, Any]:
    await wait(game, seconds + _LAST_SHOT_S)
    return {"head_hits": [player.head_hits for _, player in sorted(game.players.items())]}


async def gains(game: Any, seconds: float) -> dict[str, Any]:
    """Compare the ground that each player covers with what the server's ticks allow."""
    players, places = [player for _, player in sorted(game.players.items())], []
    for _ in range(round(seconds * Engine.physics_ticks_per_second)):
        await game.get_tree().physics_frame
        places.append([(player.position.x, player.position.z) for player in players])
    run_s = np.linalg.norm(np.diff(places, axis=0), axis=2) / SPEED
    ahead_s = np.cumsum(run_s - 1 / Engine.physics_ticks_per_second, axis=0)
    best_s = (ahead_s - np.minimum.accumulate(np.minimum(ahead_s, 0))).max(axis=0)
    return {"net_s": ahead_s[-1].tolist(), "best_s": best_s.tolist()}
