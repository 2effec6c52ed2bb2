"""The server's side of the two frequent packets: every client's, in one loop each."""

from collections.abc import Callable
from typing import Any

from constrictor.core.ticks import TICKS_PER_PACKET, tick_start_us
from constrictor.loops import loop
from constrictor.loops.rows import row_in
from constrictor.server import command_buffer
from constrictor.server.command_buffer import CommandRing, Stamp
from constrictor.server.connection import Connection
from constrictor.server.outbox import Channel, Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.validator import commands_fault
from constrictor.shared.commands import Command
from constrictor.wire import packets
from constrictor.wire.packets import COMMANDS_HEADER_BYTES, CommandsHeader, Stamps
from constrictor_kit.input_buffer import Queue
from constrictor_kit.rows import Span

Arrival = tuple[int, Any, int]
"""A peer, whatever it sent as commands, and when."""


@loop
def receive(
    arrivals: list[Arrival],
    connections: dict[int, Connection],
    queues: Span[Queue],
    commands: Span[Command],
    stamps: Span[Stamp],
) -> list[tuple[int, str, int]]:
    """Queue what the validator passes. Return the peer, fault and time of each packet refused."""
    refused = []
    for peer, data, arrived in arrivals:
        connection, now_us = connections.get(peer), int(arrived)
        if connection is None or connection.player is None:
            continue
        if fault := commands_fault(connection, data, now_us):
            refused.append((peer, fault, arrived))
            continue
        header, row = row_in(CommandsHeader, data, 0), int(connection.player)
        command_buffer.put(
            queues[row],
            commands,
            stamps,
            row,
            header.newest,
            data,
            COMMANDS_HEADER_BYTES,
            now_us,
            connection.round_trip_us,
        )
        connection.heard_us, connection.seen_tick = arrived, header.seen_tick
        connection.uplinks_us.append(now_us - header.sent_us)
    return refused


def send_snapshots(
    slots: PlayerSlots,
    ring: CommandRing,
    outbox: Outbox,
    tick: int,
    now_us: int,
    build: Callable[[list[Stamps], list[PlayerSlot]], list[bytes]] | None = None,
) -> None:
    """Call on every tick, though not all send. Without `build`, they hold only their stamps."""
    if tick % TICKS_PER_PACKET:
        return
    after = min(max(now_us - tick_start_us(tick), 0) // packets.SENT_AFTER_UNIT_US, 2**16 - 1)
    due, peers, stamps = _stamp(list(slots), ring.queues, tick, after)
    if build:
        built = build(stamps, due)
    else:
        built = list(map(packets.encode_snapshot, stamps, (slot.player for slot in due)))
    outbox.send_each(peers, Channel.SNAPSHOT, built)


@loop
def _stamp(
    slots: list[PlayerSlot], queues: Span[Queue], tick: int, sent_after: int
) -> tuple[list[PlayerSlot], list[int], list[Stamps]]:
    """List the slots that are due a snapshot, their peers and the stamps. An uplink goes once."""
    connected, peers, stamps = [], [], []
    for slot in slots:
        connection, queue = slot.connection, queues[int(slot.player)]
        if connection is not None and connection.is_welcomed and not connection.welcomes_unanswered:
            connected.append(slot)
            peers.append(connection.peer)
            uplink_us = connection.uplinks_us.popleft() if connection.uplinks_us else None
            stamps.append((tick, queue.newest - queue.depth, sent_after, uplink_us))
    return connected, peers, stamps
