"""Turns clients' queued Commands into a tick's batches, and bounds how far each may be rewound."""

from collections.abc import Sequence

import numpy as np

from constrictor.arrays import Ints, Records
from constrictor.match.match import Batch
from constrictor.play.commands import COMMAND
from constrictor.server.inbox import Queued
from constrictor.server.seats import Seat
from constrictor.ticks import tick_start_us
from constrictor.wire.packets import INTERPOLATION_MAX_US

REWIND_SLACK_US = tick_start_us(2)
_NEUTRAL = bytes(COMMAND.itemsize)
_IS_NEUTRAL = -1

_Row = tuple[int, bytes, int]
"""A player, a command, and how old a view the server's own measurements can account for."""


def admit(
    seats: Sequence[Seat],
    bot_commands: dict[int, bytes],
    bodies: Records,
    now_us: int,
    rewind_max_us: int,
) -> list[Batch]:
    """Take what each seat may run this tick. The second batch is of those catching up."""
    rounds: tuple[list[_Row], list[_Row]] = ([], [])
    for seat in seats:
        if seat.player in bot_commands:
            rounds[0].append((seat.player, bot_commands[seat.player], 0))
            continue
        guest = seat.guest
        taken: list[Queued | None] = guest.inbox.take() if guest else [None]
        for rows, queued in zip(rounds, taken, strict=False):
            if guest is None or queued is None:
                rows.append((seat.player, _NEUTRAL, _IS_NEUTRAL))
            else:
                age_us = guest.round_trip_us + max(now_us - queued.arrived_us, 0)
                age_us += INTERPOLATION_MAX_US + REWIND_SLACK_US
                rows.append((seat.player, queued.command, min(age_us, rewind_max_us)))
    return [_batch(rows, bodies, now_us) for rows in rounds if rows]


def _batch(rows: list[_Row], bodies: Records, now_us: int) -> Batch:
    slots, raw, allowed = zip(*rows, strict=True)
    players, allowed_us = np.array(slots), np.array(allowed)
    commands = np.frombuffer(bytearray(b"".join(raw)), COMMAND)
    neutral = allowed_us == _IS_NEUTRAL
    if neutral.any():
        for angle in ("yaw", "pitch"):
            commands[angle][neutral] = bodies[angle][players[neutral]]
    return Batch(players, commands, _views_us(commands["view_ms"], now_us, allowed_us))


def _views_us(claimed_ms: Ints, now_us: int, allowed_us: Ints) -> Ints:
    ages_ms = (np.uint16(now_us // 1000 % 2**16) - claimed_ms).astype(np.int16)
    ages_us = ages_ms.astype(np.int64) * 1000 + now_us % 1000
    return now_us - np.maximum(np.minimum(ages_us, allowed_us), 0)
