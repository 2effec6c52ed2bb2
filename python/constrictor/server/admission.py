"""Turns clients' queued Commands into a tick's batches, and bounds how far each may be rewound."""

from collections.abc import Iterable

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us
from constrictor.loops import loop
from constrictor.loops.rows import row_in
from constrictor.match.match import Batch
from constrictor.server import command_buffer
from constrictor.server.command_buffer import CommandRing, Stamp
from constrictor.server.player_slots import PlayerSlot
from constrictor.shared.body import Body
from constrictor.shared.commands import COMMAND, Command
from constrictor_kit.input_buffer import NEUTRAL, Queue
from constrictor_kit.interpolation_clock import INTERPOLATION_MAX_US
from constrictor_kit.rows import Span
from constrictor_kit.timed import unwrap

REWIND_SLACK_US = tick_start_us(2)
_BLANK = bytes(COMMAND.itemsize)


def admit(
    slots: Iterable[PlayerSlot],
    ring: CommandRing,
    bot_commands: dict[int, bytes],
    bodies: Records,
    now_us: int,
    rewind_max_us: int,
) -> list[Batch]:
    """Take what each slot may run this tick. The second batch is of those catching up."""
    slots = list(slots)
    room = 2 * len(slots)
    both = Batch(np.empty(room, np.int64), np.empty(room, COMMAND), np.empty(room, np.int64))
    ends = _admit(slots, bot_commands, bodies, *ring, now_us, rewind_max_us, *both)
    return [
        Batch(both.players[start:end], both.commands[start:end], both.views_us[start:end])
        for start, end in ((0, ends[0]), (len(slots), ends[1]))
        if end > start
    ]


@loop
def _admit(
    slots: list[PlayerSlot],
    bot_commands: dict[int, bytes],
    bodies: Span[Body],
    queues: Span[Queue],
    queued: Span[Command],
    stamps: Span[Stamp],
    now_us: int,
    rewind_max_us: int,
    players: Span[int],
    commands: Span[Command],
    views_us: Span[int],
) -> tuple[int, int]:
    """Fill the last three: one batch from their start, one from their middle. Return the ends."""
    first_end, second_end = 0, len(slots)
    for slot in slots:
        player, given = int(slot.player), None
        count, first, second = 1, NEUTRAL, NEUTRAL
        if slot.connection is not None:
            count, first, second = command_buffer.take(queues[player], player)
        elif not slot.token:  # A bot. Its property would be a call into Python.
            given = bot_commands.get(player)
        for turn in range(count):
            at, place = second_end if turn else first_end, second if turn else first
            players[at], views_us[at] = player, now_us
            if place != NEUTRAL:
                commands[at] = queued[place]
                views_us[at] -= _rewind_us(queued[place], stamps[place], now_us, rewind_max_us)
            elif given:
                commands[at] = row_in(Command, given, 0)
            else:
                commands[at] = row_in(Command, _BLANK, 0)
                commands[at].yaw, commands[at].pitch = bodies[player].yaw, bodies[player].pitch
        first_end, second_end = first_end + (count > 0), second_end + (count > 1)
    return first_end, second_end


def _rewind_us(command: Command, stamp: Stamp, now_us: int, rewind_max_us: int) -> int:
    """Grant the age of view that is claimed, as far as the server's measurements bear it out."""
    claimed_us = now_us - unwrap(command.view_ms, 16, now_us // 1000 + 1) * 1000
    measured_us = stamp.round_trip_us + max(now_us - stamp.arrived_us, 0)
    return max(
        min(claimed_us, measured_us + INTERPOLATION_MAX_US + REWIND_SLACK_US, rewind_max_us), 0
    )
