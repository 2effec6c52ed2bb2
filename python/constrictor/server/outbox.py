"""What the server wants sent. Whoever owns the sockets empties this after each call."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import repeat
from typing import NamedTuple

from constrictor.server.player_slots import PlayerSlot
from constrictor.wire import fragments
from constrictor.wire.messages import SERVER_MESSAGES, ServerMessage


class Channel(Enum):
    GREETING = auto()
    """Part of the handshake."""
    ADMIT = auto()
    """Complete the handshake. No data."""
    RELIABLE = auto()
    SNAPSHOT = auto()
    LOADING = auto()
    """The peer may stall for long, until LOADED. Neither has data."""
    LOADED = auto()
    HANG_UP = auto()
    """Close the connection once what came before is sent. No data."""


class Outgoing(NamedTuple):
    peer: int
    channel: Channel
    data: bytes = b""


class Outbox:
    def __init__(self) -> None:
        self.outgoing: list[Outgoing] = []

    def tell(self, slots: Iterable[PlayerSlot], message: ServerMessage) -> None:
        if peers := [slot.connection.peer for slot in slots if slot.connection]:
            data = SERVER_MESSAGES.encode(message)
            self.outgoing += [Outgoing(peer, Channel.RELIABLE, data) for peer in peers]

    def send_each(self, peers: list[int], channel: Channel, data: list[bytes]) -> None:
        # As `Outgoing._make` does, less a Python call for each.
        self.outgoing += map(tuple.__new__, repeat(Outgoing), zip(peers, repeat(channel), data))

    def take(self) -> list[Outgoing]:
        outgoing, self.outgoing = self.outgoing, []
        return outgoing


def as_packets(outgoing: Iterable[Outgoing]) -> Iterator[Outgoing]:
    """Fit each peer's reliable messages to as few packets as keep all that it is sent in order."""
    held: dict[int, list[bytes]] = {}
    for entry in outgoing:
        peer, channel, data = entry
        if channel is Channel.RELIABLE:
            held.setdefault(peer, []).append(data)
            continue
        if peer in held:
            yield from _reliable_packets(peer, held.pop(peer))
        yield entry
    for peer, messages in held.items():
        yield from _reliable_packets(peer, messages)


def _reliable_packets(peer: int, messages: list[bytes]) -> list[Outgoing]:
    return [Outgoing(peer, Channel.RELIABLE, packet) for packet in fragments.pack(messages)]
