"""The servers that the Join page lists: nearby, favourite, recent, and the relay's public ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from constrictor.wire.lobby import ServerInfo
from constrictor.wire.messages import PROTOCOL
from constrictor_kit.address import Address
from constrictor_kit.timed import SECOND_US

NEARBY_MAX = 64
PER_HOST_MAX = 8
"""So that one computer cannot fill the list."""
CODES_PROBED_MAX = 4
"""A relay allows only so many lookups a minute, and a join must not find them spent."""
FORGET_US = 5 * SECOND_US


def place_of(address: Address) -> Address:
    """Two addresses with one place are one server, whichever key each expects of it."""
    return address._replace(host=address.host.lower(), fingerprint="")


@dataclass(frozen=True)
class Answer:
    """What came of asking a server. Without `info`, it gave only a version or a refusal."""

    info: ServerInfo | None = None
    ping_ms: int | None = None
    protocol: int = PROTOCOL
    refusal: str = ""


class ServerRow(NamedTuple):
    address: Address
    is_favourite: bool
    source: str
    name: str
    mode: str = ""
    map: str = ""
    players: str = ""
    ping: str = ""
    note: str = ""
    has_password: bool = False


class ServerList:
    def __init__(self) -> None:
        self.nearby: dict[Address, ServerInfo] = {}
        self.answers: dict[Address, Answer] = {}
        """By place."""
        self._unprobed: set[Address] = set()
        self._heard_us: dict[Address, int] = {}
        self._public: dict[Address, tuple[Address, Answer]] = {}

    def take_public(self, games: Iterable[tuple[Address, ServerInfo, int]]) -> None:
        """Take the relay's list in place of the last. The lowest ping comes first."""
        self._public = {
            place_of(address): (address, Answer(info, ping_ms))
            for address, info, ping_ms in sorted(games, key=lambda game: game[2])
        }

    def hear(self, address: Address, info: ServerInfo, now_us: int) -> None:
        """A server that is heard at several addresses is listed at the first."""
        if address not in self.nearby and (
            len(self.nearby) >= NEARBY_MAX
            or sum(known.host == address.host for known in self.nearby) >= PER_HOST_MAX
            or any(
                info.instance and other.instance == info.instance for other in self.nearby.values()
            )
        ):
            return
        self.nearby[address], self._heard_us[address] = info, now_us

    def forget_silent(self, now_us: int) -> None:
        for address, heard_us in list(self._heard_us.items()):
            if now_us - heard_us > FORGET_US:
                del self.nearby[address], self._heard_us[address]
                self.answers.pop(address, None)

    def rows(
        self, favourites: Sequence[Address] = (), recent: Sequence[Address] = ()
    ) -> list[ServerRow]:
        sources = dict.fromkeys(self.nearby, "Nearby")
        public = [address for address, _ in self._public.values()]
        for source, addresses in {
            "Favourite": favourites,
            "Recent": recent,
            "Public": public,
        }.items():
            sources |= {at: source for at in map(place_of, addresses) if at not in sources}
        keyed = {place_of(at): at for at in (*public, *favourites, *recent) if at.fingerprint}
        coded = [at for at in sources if at.code and at not in self._public]
        self._unprobed = set(coded[CODES_PROBED_MAX:])
        liked = set(map(place_of, favourites))
        return [self._row(keyed.get(at, at), at in liked, source) for at, source in sources.items()]

    def unasked(self, rows: Iterable[ServerRow]) -> list[Address]:
        """Return those to probe. A public game is not one: the player did not choose it."""
        known = self.answers.keys() | self._public.keys() | self._unprobed
        return [row.address for row in rows if place_of(row.address) not in known]

    def _row(self, address: Address, is_favourite: bool, source: str) -> ServerRow:
        listed = self._public.get(place := place_of(address))
        answer = listed[1] if listed else self.answers.get(place)
        info = self.nearby.get(place) or (answer and answer.info)
        protocol = info.protocol if info else answer.protocol if answer else PROTOCOL
        row = ServerRow(address, is_favourite, source, str(address))
        if answer and answer.ping_ms is not None:
            row = row._replace(ping=f"{'~' if listed else ''}{answer.ping_ms} ms")
        if info:
            bots = f" + {info.bots} bots" if info.bots > 1 else " + 1 bot" * info.bots
            row = row._replace(
                name=info.name or row.name,
                mode=info.mode,
                map=info.map,
                players=f"{info.people}/{info.players_max}{bots}",
                note="Password" * info.has_password,
                has_password=info.has_password,
            )
        if protocol != PROTOCOL:
            note = "Newer version" if protocol > PROTOCOL else "Older version"
            return row._replace(note=note)
        if answer and answer.refusal:
            return row._replace(note=answer.refusal)
        return row if info or answer or place in self._unprobed else row._replace(note="Asking")


def as_line(row: ServerRow) -> str:
    """With tabs between its fields, which no field can hold."""
    return "\t".join(
        (str(row.address), row.name, row.mode, row.map, row.players, row.note)
    ).rstrip()
