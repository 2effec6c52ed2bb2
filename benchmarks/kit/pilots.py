"""Scripted players. Each steers one client's body, and measures what that client sees."""

import math
import random
import struct
import time
from contextlib import suppress
from typing import Any
from unittest.mock import patch

import numpy as np

from addons.constrictor_kit.netcode.replication import replication_of
from benchmarks.kit.game import KitGame
from benchmarks.kit.player import SPEED
from benchmarks.kit.waiting import frames, wait
from constrictor_kit.snapshot_stream import Subscriber
from godot import Engine, Input, Node3D, Vector2, Vector3, wrapf

Figures = dict[str, float]
_FORWARD = Vector2(0, -1)
_LEASH_M = 15.0
_TURN_PER_TICK = 0.19 / math.sqrt(2)
"""The stock client turns by 0.19 every second tick."""
_STRAFE_M = 3.0
_UNEVEN = 0.2
_WRONG: tuple[object, ...] = (
    *(None, True, -1, 2**62, 1e30, math.inf, math.nan, "fast", b"", b"\xff" * 7, [1, [2]], {1: 2}),
    *(Vector2(0, -1e30), Vector2(math.nan, -math.inf), Vector3(0, 0, -9)),
)
_MARK = -0.987
"""An input's value that is easy to find in a packet."""


class Pilot:
    """It stands still."""

    def __init__(self, game: KitGame, slot: int) -> None:
        self.game, self.player = game, game.players[slot]
        self.player.reads_keys = False
        self.home: Vector3 = self.player.get_position()

    def steer(self) -> None:
        """Called before each tick."""

    async def measure(self, seconds: float) -> Figures:
        return {}


class KeyPresser(Pilot):
    async def measure(self, seconds: float) -> Figures:
        """A key that moves the body in the first tick after it is 0 ticks late."""
        player, tree, late = self.player, self.game.get_tree(), []
        player.reads_keys, end_s = True, time.monotonic() + seconds
        while time.monotonic() < end_s:
            await wait(player, random.uniform(0.2, 0.4))
            before = player.position.z
            Input.action_press("forward")
            await tree.physics_frame  # It is emitted before the tick.
            for ticks in range(Engine.physics_ticks_per_second):  # noqa: B007
                await tree.physics_frame
                if player.position.z != before:
                    break
            Input.action_release("forward")
            late.append(ticks)
        return {"ticks_late": max(late), "presses": len(late)}


class Wanderer(Pilot):
    """It moves as the client of stock/game.gd does, and looks up and down too."""

    jumps_per_tick = 0.0035

    def steer(self) -> None:
        player = self.player
        back = self.home - player.position
        if math.hypot(back.x, back.z) > _LEASH_M:
            player.yaw = math.atan2(-back.x, -back.z)
        else:
            player.yaw = wrapf(player.yaw + random.gauss(0, _TURN_PER_TICK), -math.pi, math.pi)
        player.pitch = player.pitch * 0.98 + random.gauss(0, 0.02)
        player.walk, player.jump = _FORWARD, random.random() < self.jumps_per_tick

    async def measure(self, seconds: float) -> Figures:
        replication = replication_of(self.game)
        before = replication.corrections
        await wait(self.game, seconds)
        return {"corrections": replication.corrections - before}


class Jumper(Wanderer):
    jumps_per_tick = 0.03


class Sidestepper(Pilot):
    _turn_s, _side = 0.0, 1.0

    def steer(self) -> None:
        if time.monotonic() > self._turn_s:
            astray_m = self.player.position.x - self.home.x
            is_far = astray_m * self._side < -_STRAFE_M
            self._side *= -1
            self._turn_s = time.monotonic() + (0.2 if is_far else random.uniform(0.2, 0.6))
        self.player.walk = Vector2(self._side, 0)
        self.player.jump = random.random() < 0.02


class Shooter(Pilot):
    """Each frame it aims from its drawn eye at the drawn head of the first player."""

    async def measure(self, seconds: float) -> Figures:
        player, target = self.player, self.game.players[0]
        async for _ in frames(player, seconds):
            line = target.head.global_position - player.head.global_position
            player.yaw = math.atan2(-line.x, -line.z)
            player.pitch = math.atan2(line.y, math.hypot(line.x, line.z))
            player.fire = True
        player.fire = False
        return {"shots": player.shots}


class SidesteppingShooter(Sidestepper, Shooter):
    pass


class Watcher(Pilot):
    """Each frame it notes where the first player is drawn."""

    async def measure(self, seconds: float) -> Figures:
        drawn = self.game.players[0].get_node_as("Drawn", Node3D)
        rows = [
            (delta, time.perf_counter(), *drawn.global_position)
            async for delta in frames(drawn, seconds)
        ]
        deltas, steps = np.array(rows)[1:, 0], np.diff(rows, axis=0)
        due_s = np.linalg.norm(steps[:, 2:], axis=1) / SPEED
        return {
            "uneven": float(np.mean(abs(due_s / deltas - 1) > _UNEVEN)),
            "uneven_by_wall": float(np.mean(abs(due_s / steps[:, 1] - 1) > _UNEVEN)),
        }


class Runner(Pilot):
    def steer(self) -> None:
        self.player.walk = _FORWARD


class WatchingRunner(Runner, Watcher):
    pass


class SpeedCheat(Runner):
    async def measure(self, seconds: float) -> Figures:
        """Each tick keeps its delta, so this client does run at twice the speed."""
        await wait(self.game, 1)  # Until the server is surely measuring.
        Engine.physics_ticks_per_second *= 2
        Engine.time_scale = 2
        await wait(self.game, seconds * Engine.time_scale)
        return {}


class Forger(Pilot):
    """The kit mends inputs before it sends them, so this one also alters its own packets."""

    _forged = 0

    def steer(self) -> None:
        player = self.player
        player.walk, player.yaw, player.pitch = Vector2(0, _MARK), 0.0, _MARK
        player.jump = player.fire = False
        if random.random() < 0.05:
            name = random.choice(("walk", "yaw", "pitch", "jump", "fire"))
            with suppress(TypeError):  # A typed variable refuses some.
                setattr(player, name, random.choice(_WRONG))

    async def measure(self, seconds: float) -> Figures:
        replication, write = replication_of(self.game), Subscriber.write

        def forge(*arguments: Any) -> bytes:
            packet, mark = write(*arguments), struct.pack("<f", _MARK)
            self._forged += mark in packet
            value = random.choice((-2, -1000, -3e38, -math.inf, math.inf, math.nan))
            return packet.replace(mark, struct.pack("<f", value))

        with patch.object(Subscriber, "write", forge):
            async for _ in frames(self.game, seconds * 0.9):
                replication.rpc_id(1, "_inputs", random.choice(_WRONG))
        # Last, since noise that passes for a header cuts this client off from its snapshots.
        async for _ in frames(self.game, seconds * 0.1):
            replication.rpc_id(1, "_inputs", random.randbytes(random.randrange(200)))
        if not self._forged:
            raise RuntimeError("no input was found in a packet, so none was forged")
        return {}
