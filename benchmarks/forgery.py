"""Alters a recording as a cheat would: with care, so that every checksum in it still holds."""

import dataclasses
import io
from collections.abc import Callable
from typing import Any

from constrictor.replay import aim
from constrictor.replay.contents import Block
from constrictor.replay.recording import Recording
from constrictor.replay.writing import Writer


def read(data: bytes) -> Recording:
    return Recording(io.BytesIO(data))


def rewritten(data: bytes, edit: Callable[[Block], None] | None = None, **header: Any) -> bytes:
    """Return the file with these header fields, and with each block as `edit` leaves it."""
    recording = read(data)
    writer = Writer(dataclasses.replace(recording.header, **header))
    parts = [writer.opening]
    for block in map(recording.block, range(recording.blocks)):
        if edit:
            edit(block)
        parts.append(writer.pack(block))
    return b"".join(parts)


def with_a_turned_command(data: bytes, tick: int, player: int) -> bytes:
    def edit(block: Block) -> None:
        table = block.input["commands"]
        yaw, pitch = aim.join_aim(table)
        yaw[(table["tick"] == tick) & (table["player"] == player)] += 1
        for name, column in aim.split_aim(table["player"], yaw, pitch).items():
            table[name] = column

    return rewritten(data, edit)


def with_a_moved_zone(data: bytes, phase: int) -> bytes:
    def edit(block: Block) -> None:
        zones = block.story["zones"]
        zones["to_x_mm"][zones["phase"] == phase] += 500

    return rewritten(data, edit)
