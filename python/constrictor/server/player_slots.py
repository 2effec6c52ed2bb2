"""Who holds each player slot. A slot outlives its connection for a while, so it can be resumed."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass

from constrictor.bots.bot import Bot
from constrictor.server.connection import FETCHING_US, QUIET_US, Connection
from constrictor.server.names import is_numeric, skeleton, unique_name
from constrictor.wire.messages import PlayerJoined


@dataclass(frozen=True, eq=False)
class OwnBot:
    """One player for a bot that the host has named. Two of one class are still two."""

    bot: type[Bot]
    name: str
    party: str = ""


@dataclass(slots=True)
class PlayerSlot:
    player: int
    name: str
    party: str = ""
    token: bytes = b""
    """Empty for a bot."""
    connection: Connection | None = None
    address: str = ""
    lost_us: int | None = None
    watching: int | None = None
    watch_from_tick: int = 0
    """The dead see their own fall before they watch anyone else."""
    former_tokens: tuple[bytes, ...] = ()
    """Those that its player came with, which tell who has been here before."""
    team: int = 0
    """As picked in the lobby, from 1. It then replaces `party`, which waits in `own_party`."""
    own_party: str = ""
    is_ready: bool = False
    joined_us: int = 0
    look: int = 0
    is_changing_map: bool = False
    """The server has set it a map to load. The lobby and the idle kick take no client's word."""
    loading_since_us: int | None = None
    """It outlasts the connection and the load, so that saying so again buys a client no time."""
    own_bot: OwnBot | None = None

    @property
    def is_bot(self) -> bool:
        return not self.token

    @property
    def arrival(self) -> PlayerJoined:
        return PlayerJoined(self.player, self.name, self.is_bot, self.look)

    def begin_map_change(self) -> None:
        """Someone who has yet to load the last map gets no more time for the next."""
        if not self.is_changing_map:
            self.is_changing_map, self.loading_since_us = True, None

    def is_out_of_time(self, now_us: int) -> bool:
        """Tell whether it has had all the time that is allowed for loading a map."""
        return self.loading_since_us is not None and now_us - self.loading_since_us > FETCHING_US


class PlayerSlots:
    def __init__(self, players_max: int) -> None:
        self._slots: dict[int, PlayerSlot] = {}
        self._players_max = players_max
        self._vacated: dict[int, int] = {}

    def __iter__(self) -> Iterator[PlayerSlot]:
        return iter(self._slots.values())  # Safe to change meanwhile: the table is replaced whole.

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, player: int) -> PlayerSlot:
        return self._slots[player]

    def __contains__(self, player: object) -> bool:
        return player in self._slots

    @property
    def is_full(self) -> bool:
        return len(self._slots) >= self._players_max

    @property
    def people(self) -> int:
        return len([slot for slot in self._slots.values() if slot.token])

    def connected(self) -> list[tuple[PlayerSlot, Connection]]:
        return [(slot, slot.connection) for slot in self._slots.values() if slot.connection]

    def find(self, who: str) -> PlayerSlot | None:
        """By number or by name. No name is a number or an address, and no two look alike."""
        if is_numeric(who):
            return next((slot for slot in self if str(slot.player) == who), None)
        looks = skeleton(who)
        return next((slot for slot in self if skeleton(slot.name) == looks), None)

    def on_turn(self, tick: int, every_ticks: int) -> list[PlayerSlot]:
        """Share periodic work out over the ticks: return the slots whose turn this one is."""
        players, slots = range(-tick % every_ticks, self._players_max, every_ticks), self._slots
        return [slots[player] for player in players if player in slots]

    def add(self, name: str, party: str = "", token: bytes = b"") -> PlayerSlot:
        """Take the slot that has been free longest, so that a leaver's is not reused at once."""
        free = (player for player in range(self._players_max) if player not in self._slots)
        player = min(free, key=lambda player: self._vacated.get(player, -1))
        slot = PlayerSlot(
            player, unique_name(name, (other.name for other in self)), party.casefold(), token
        )
        self._slots = dict(sorted({**self._slots, player: slot}.items()))
        return slot

    def remove(self, player: int) -> None:
        self._slots = {other: slot for other, slot in self._slots.items() if other != player}
        self._vacated[player] = max(self._vacated.values(), default=0) + 1

    def resumable(
        self, tokens: tuple[bytes, ...], now_us: int, *, resuming: bool = False
    ) -> PlayerSlot | None:
        tokens = tokens[-1:] if resuming else tokens
        for slot in self._slots.values():
            is_held = slot.connection and now_us - slot.connection.heard_us <= QUIET_US
            is_own = slot.token and any(hmac.compare_digest(slot.token, t) for t in tokens)
            if is_own and (resuming or not is_held):
                return slot
        return None
