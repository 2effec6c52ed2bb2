"""The server's side of the two frequent packets: every client's, in one loop each."""

from typing import Any

from constrictor.core.ticks import TICKS_PER_PACKET
from constrictor.loops import loop
from constrictor.loops.rows import Span, row_in
from constrictor.server import command_buffer
from constrictor.server.command_buffer import Queue, Stamp
from constrictor.server.player_slots import PlayerSlot
from constrictor.server.validator import Connection, commands_fault
from constrictor.shared.commands import Command
from constrictor.wire.packets import COMMANDS_HEADER_BYTES, CommandsHeader, Stamps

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
        # A snapshot tells of one packet. Always the first, last or fastest would skew their mean.
        if connection.uplink_us is None or header.newest // TICKS_PER_PACKET % 2:
            connection.uplink_us = now_us - header.sent_us
    return refused


@loop
def stamp(
    slots: list[PlayerSlot], queues: Span[Queue], tick: int, sent_after: int
) -> tuple[list[PlayerSlot], list[int], list[Stamps]]:
    """List the slots that are due a snapshot, their peers and the stamps. An uplink goes once."""
    connected, peers, stamps = [], [], []
    for slot in slots:
        connection, queue = slot.connection, queues[int(slot.player)]
        if connection is None or connection.is_loading:
            continue
        if not connection.welcomes_unanswered:
            connected.append(slot)
            peers.append(connection.peer)
            stamps.append((tick, queue.newest - queue.depth, sent_after, connection.uplink_us))
            connection.uplink_us = None
    return connected, peers, stamps
