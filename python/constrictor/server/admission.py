"""Turns clients' queued Commands into a tick's batches, and bounds how far each may be rewound."""

from collections.abc import Iterable

import numpy as np

from constrictor.arrays import Ints, Records
from constrictor.match.match import Batch
from constrictor.server.command_buffer import QUEUED, STAMP
from constrictor.server.player_slots import PlayerSlot
from constrictor.shared.commands import COMMAND
from constrictor.ticks import tick_start_us
from constrictor.wire.packets import INTERPOLATION_MAX_US

REWIND_SLACK_US = tick_start_us(2)
_NO_REWIND = STAMP.pack(2**62, -(2**62))
_NEUTRAL = bytes(COMMAND.itemsize) + _NO_REWIND


def admit(
    seats: Iterable[PlayerSlot],
    bot_commands: dict[int, bytes],
    bodies: Records,
    now_us: int,
    rewind_max_us: int,
) -> list[Batch]:
    """Take what each seat may run this tick. The second batch is of those catching up."""
    first: dict[int, bytes | None] = {}
    second: dict[int, bytes | None] = {}
    for seat in seats:
        if seat.connection is None:
            command = bot_commands.get(seat.player) if seat.is_bot else None
            first[seat.player] = command and command + _NO_REWIND
        elif taken := seat.connection.command_buffer.take():
            first[seat.player] = taken[0]
            if len(taken) > 1:
                second[seat.player] = taken[1]
    return [_batch(taken, bodies, now_us, rewind_max_us) for taken in (first, second) if taken]


def _batch(
    taken: dict[int, bytes | None], bodies: Records, now_us: int, rewind_max_us: int
) -> Batch:
    players = np.fromiter(taken, np.int64, len(taken))
    queued = np.frombuffer(b"".join([entry or _NEUTRAL for entry in taken.values()]), QUEUED)
    commands = queued["command"].copy().view(COMMAND)
    if not all(taken.values()):
        neutral = [row for row, entry in enumerate(taken.values()) if entry is None]
        for angle in ("yaw", "pitch"):
            commands[angle][neutral] = bodies[angle][players[neutral]]
    # How old a view the server's own measurements can account for.
    measured_us = queued["round_trip_us"] + np.maximum(now_us - queued["arrived_us"], 0)
    allowed_us = np.minimum(measured_us + (INTERPOLATION_MAX_US + REWIND_SLACK_US), rewind_max_us)
    return Batch(players, commands, _views_us(commands["view_ms"], now_us, allowed_us))


def _views_us(claimed_ms: Ints, now_us: int, allowed_us: Ints) -> Ints:
    ages_ms = (now_us // 1000 % 2**16 - claimed_ms.copy()).view(np.int16)
    ages_us = ages_ms.astype(np.int64) * 1000 + now_us % 1000
    return now_us - np.maximum(np.minimum(ages_us, allowed_us), 0)
