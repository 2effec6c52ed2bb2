"""What the server wants sent, and logged. Whoever runs it empties this after each call."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import repeat
from typing import NamedTuple

from constrictor.match.match import Match
from constrictor.server.player_slots import PlayerSlot
from constrictor.shared.events import Event
from constrictor.wire import fragments, messages
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said, Started


class BotFailed(NamedTuple):
    """It raised or overran, and stands still for the rest of the match."""

    player: int
    name: str
    error: str


JournalEntry = Event | Match | Started | PlayerJoined | PlayerLeft | Said | BotFailed
"""What the log and the console are told. A `Started` and its `Match` are the start of one."""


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
        self.journal: list[JournalEntry] = []

    def send(self, peer: int, channel: Channel, message: object = None) -> None:
        codec = messages.GREETINGS if channel is Channel.GREETING else messages.SERVER_MESSAGES
        data = b"" if message is None else codec.encode(message)
        self.outgoing.append(Outgoing(peer, channel, data))

    def tell(self, slots: Iterable[PlayerSlot], message: messages.ServerMessage) -> None:
        """A client that is yet to be welcomed is passed over, and is caught up then."""
        if peers := [s.connection.peer for s in slots if s.connection and s.connection.is_welcomed]:
            data = messages.SERVER_MESSAGES.encode(message)
            self.outgoing += [Outgoing(peer, Channel.RELIABLE, data) for peer in peers]

    def notify(self, slots: Iterable[PlayerSlot], text: str) -> None:
        self.tell(slots, Said(None, text, team_only=False))

    def publish(self, slots: Iterable[PlayerSlot], entry: PlayerJoined | PlayerLeft | Said) -> None:
        self.journal.append(entry)
        self.tell(slots, entry)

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
    for peer, encoded in held.items():
        yield from _reliable_packets(peer, encoded)


def _reliable_packets(peer: int, encoded: list[bytes]) -> list[Outgoing]:
    return [Outgoing(peer, Channel.RELIABLE, packet) for packet in fragments.pack(encoded)]
