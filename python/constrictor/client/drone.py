"""The cheapest client that still plays, for load tests: it wanders, and fires at the nearest.

It predicts nothing and keeps no view, so that one process can hold hundreds.
"""

import math
import struct

import numpy as np

from constrictor.core.ticks import TICKS_PER_PACKET, tick_start_us
from constrictor.shared import body
from constrictor.shared.commands import FIRE, JUMP, Intent, angles_of
from constrictor.wire import packets
from constrictor.wire.grid import Grid
from constrictor.wire.packets import CommandPacket
from constrictor_kit.arrays import Floats, length

LEASH_M = 15.0
"""It strays about this far from where it was put, so that a load test's spread stays as set."""
_DECIDE_EVERY_PACKETS = 7
_VIEW_DELAY_US = 70_000
_VIEW = struct.Struct("<H")


class Drone:
    def __init__(self, grid: Grid, random: np.random.Generator) -> None:
        self._grid, self._random = grid, random
        self._snapshot: object = None
        self._tick = self.commands_sent = self._last_run = 0
        self._home: Floats = np.full(3, np.inf)
        self._heading = random.uniform(0, math.tau)
        self._command = Intent().command().tobytes()
        self._recent: list[bytes] = []
        self._packets = int(random.integers(_DECIDE_EVERY_PACKETS))

    def follow_on(self, commands_sent: int, *, is_resumed: bool) -> None:
        self.commands_sent = self._last_run = commands_sent

    def receive_message(self, data: object) -> None:
        """It has no use for any, and decoding them would be most of a swarm's work."""

    def receive_snapshot(self, data: object, local_us: int) -> None:
        if isinstance(data, bytes) and len(data) >= packets.SNAPSHOT_HEADER.itemsize:
            header = np.frombuffer(data, packets.SNAPSHOT_HEADER, 1).item()
            self._tick, self._last_run = header[:2]
            if header[4] & packets.HAS_BODY:
                self._snapshot = data

    def packet(self, local_us: int) -> bytes:
        """Make the next two Commands, and repeat older ones as a real client would."""
        self._packets += 1
        if self._packets % _DECIDE_EVERY_PACKETS == 0 and self._snapshot is not None:
            self._decide(packets.decode_snapshot(self._snapshot))
        view_ms = (tick_start_us(self._tick) - _VIEW_DELAY_US) // 1000 % 2**16
        command = self._command[: -_VIEW.size] + _VIEW.pack(view_ms)
        self.commands_sent += TICKS_PER_PACKET
        count = TICKS_PER_PACKET + packets.REDUNDANT_COMMANDS
        count = min(count, (self.commands_sent - self._last_run) % 2**16 or 1)
        self._recent = [*self._recent, *[command] * TICKS_PER_PACKET][-count:]
        return CommandPacket(
            self.commands_sent, local_us, self._tick, b"".join(self._recent)
        ).encode()

    def _decide(self, snapshot: packets.Snapshot) -> None:
        assert snapshot.body is not None
        eye, random = body.eyes(snapshot.body[0]), self._random
        if (strayed_m := math.dist(eye, self._home)) > 3 * LEASH_M:
            self._home = eye
        elif strayed_m > LEASH_M:
            self._heading = float(angles_of(self._home - eye)[0])
        self._heading += random.normal(0, 0.5)
        yaw, pitch = self._heading, 0.0
        if len(snapshot.poses):
            lines = self._grid.unpack(snapshot.poses["position"]) + np.array([0, 1.1, 0]) - eye
            yaw, pitch = map(float, angles_of(lines[length(lines).argmin()]))
        turn, buttons = self._heading - yaw, FIRE | JUMP * (random.random() < 0.05)
        self._command = (
            Intent(buttons, -math.sin(turn), math.cos(turn), yaw, pitch).command().tobytes()
        )
