"""The rare messages, sent reliably: an id byte, then the fields in order as MessagePack.

Each direction has its own ids, so a client cannot speak as a server. `decode` returns a
checked, frozen message or raises `ProtocolError`, whatever the bytes are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias, get_args

import msgpack

from constrictor.config.rules import RARITIES, Rules
from constrictor.core import schema
from constrictor.core.limits import LOOK_MAX, PLAYERS_MAX
from constrictor.core.schema import Within
from constrictor.core.text import CHAT_CHARS_MAX, NAME_CHARS_MAX
from constrictor.shared.entities import EntityChanged
from constrictor.shared.events import Casualty, Corpse, Ended, Player, Recap, Revived, Standing
from constrictor.shared.match_id import MATCH_NUMBER_MAX
from constrictor.shared.mode_info import ModeInfo
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.shared.traits import MAX_HEALTH, TraitsChanged
from constrictor.wire.lobby import AskInfo, PickTeam, Roster, ServerInfo, SetReady
from constrictor.wire.map_transfer import MapChunk, MapReceipt, MapRequest
from constrictor_kit.timed import Shrink

PROTOCOL = 3
"""Raised with any change to a message, a packet or the code that prediction shares."""
_AS_GREETING = b"\x07\x00"
"""What the engine puts before a message of the handshake."""
BANNER = _AS_GREETING + bytes([0, 0x91, PROTOCOL])
"""All that a server says in the clear. Every release reads it as the start of a `Challenge`."""
ID_MAX = 0xFC
"""The bytes above it begin fragments, and lists of messages."""
TOKEN_BYTES = 16
TOKENS_MAX = 4

Look = Annotated[int, Within(0, LOOK_MAX)]
Name = Annotated[str, Within(0, NAME_CHARS_MAX)]
Line = Annotated[str, Within(0, CHAT_CHARS_MAX)]
Sentence = Annotated[str, Within(0, 400)]
Blob = Annotated[bytes, Within(0, 64)]
Coordinate = Annotated[float, Within(-100_000, 100_000)]
Position = tuple[Coordinate, Coordinate, Coordinate]
MarkKind = Literal["place", "enemy", "loot"]
_Byte = Annotated[int, Within(0, 255)]
_Tier = Annotated[int, Within(0, len(RARITIES))]


class ProtocolError(Exception):
    """The peer's mistake, not ours."""


@dataclass(frozen=True)
class Challenge:
    """The server speaks first. Its kind and its first field never change."""

    protocol: int
    map: Annotated[str, Within(1, 100)]
    map_digest: Annotated[str, Within(0, 64)]
    salt: Blob
    """Empty if there is no password."""
    nonce: Blob


@dataclass(frozen=True)
class Hello:
    protocol: int
    map_digest: Annotated[str, Within(0, 64)] | None
    """None claims a slot first, to be sent a `MapChange`. Only a client that is resuming may."""
    name: Name
    party: Name
    proof: Blob
    tokens: Annotated[tuple[Blob, ...], Within(0, TOKENS_MAX)]
    resuming: bool = False
    """The last token is of this very game's lost connection, which may not yet seem quiet."""
    look: Look = 0


@dataclass(frozen=True)
class Accepted:
    """Only now may a client end the engine's handshake: after that it could not be told why not."""

    token: Blob
    """Of the slot that it will have, which the link may not last until a `Welcome` names."""


@dataclass(frozen=True)
class Disconnect:
    """A connection that ends without one is lost, and the client tries to resume it."""

    reason: Sentence
    is_error: bool


@dataclass(frozen=True)
class Welcome:
    player: Player
    token: Blob
    mode: Name
    rules: Rules
    """Sent by name. A client skips any setting that it has never heard of."""
    info: ModeInfo | None = None


@dataclass(frozen=True)
class PlayerJoined:
    player: Player
    name: Name
    is_bot: bool
    look: Look = 0


@dataclass(frozen=True)
class PlayerLeft:
    player: Player
    reason: Sentence


@dataclass(frozen=True)
class Lobby:
    starts_us: int | None
    """None while players are missing."""
    missing: int


@dataclass(frozen=True)
class Started:
    tick: int
    zone_commitment: Blob
    match_number: Annotated[int, Within(0, MATCH_NUMBER_MAX)] = 0


@dataclass(frozen=True)
class Scores:
    changed: Annotated[tuple[Standing, ...], Within(0, PLAYERS_MAX)]


@dataclass(frozen=True)
class Status:
    """The match at a glance, sent when it changes."""

    in_play: int
    deadline_us: int
    hill_holder: int
    hill_contested: bool


@dataclass(frozen=True)
class Returning:
    """To a player who has died and will respawn."""

    time_us: int


@dataclass(frozen=True)
class ItemsChanged:
    rows: bytes
    """Of `packets.ITEM_CHANGE`."""


@dataclass(frozen=True)
class Said:
    player: Player | None
    """None for the server."""
    text: Line
    team_only: bool


@dataclass(frozen=True)
class Marked:
    player: Player
    position: Position
    made_us: int | None = None
    """On the server's clock. None is now."""
    kind: MarkKind = "place"
    item: _Byte = 0
    tier: _Tier = 0


@dataclass(frozen=True)
class Vitals:
    """Of a member of one's squad."""

    player: Player
    health: Annotated[int, Within(0, MAX_HEALTH.high)]
    armour: _Byte


@dataclass(frozen=True)
class Say:
    text: Line
    team_only: bool


@dataclass(frozen=True)
class Mark:
    """Ping a place for one's team. What is there is only the sender's word."""

    position: Position
    kind: MarkKind = "place"
    item: _Byte = 0
    tier: _Tier = 0


@dataclass(frozen=True)
class WatchNext:
    step: Annotated[int, Within(-1, 1)]


@dataclass(frozen=True)
class Leave:
    pass


@dataclass(frozen=True)
class MapChange:
    """The session is over, but not the connection. A `Welcome` follows the client's `MapLoaded`."""

    challenge: Challenge | None
    """None while the server is itself loading."""


@dataclass(frozen=True)
class MapLoaded:
    nonce: Blob
    """Of the challenge that it answers."""
    map_digest: Annotated[str, Within(0, 64)]


@dataclass(frozen=True)
class WelcomeReceived:
    """Answers each Welcome. Snapshots, which could overtake it, are sent only after this."""


@dataclass(frozen=True)
class StillLoading:
    """A keepalive, sent in place of Commands: in the handshake, a change of map or a pause."""


@dataclass(frozen=True)
class StillHere:
    """Answers `StillLoading`."""


@dataclass(frozen=True)
class Paused:
    """The server's clock has stopped, or runs again from where it did."""

    is_paused: bool


class Codec:
    def __init__(self, kinds: Sequence[object], bytes_max: int) -> None:
        """Each of `kinds` is `Annotated[its class, its id]`."""
        self.by_id: dict[int, type] = {number: kind for kind, number in map(get_args, kinds)}
        self.kinds, self.bytes_max = tuple(self.by_id.values()), bytes_max
        self._ids = {kind: number for number, kind in self.by_id.items()}
        if len(self._ids) < len(kinds) or not all(0 <= n <= ID_MAX for n in self.by_id):
            raise ValueError(f"each message needs one id, from 0 to {ID_MAX}")

    def id_of(self, kind: type) -> int:
        return self._ids[kind]

    def encode(self, message: object) -> bytes:
        fields: bytes = msgpack.packb(schema.flatten(message, named=False))
        return bytes([self.id_of(type(message))]) + fields

    def decode(self, data: object) -> Any:
        if not isinstance(data, bytes) or not 1 < len(data) <= self.bytes_max:
            raise ProtocolError("a message of the wrong type or size")
        if (kind := self.by_id.get(data[0])) is None:
            raise ProtocolError("a message of an unknown kind")
        try:
            return schema.build(kind, schema.known_part(kind, msgpack.unpackb(data[1:])))
        except (ValueError, msgpack.UnpackException) as error:
            raise ProtocolError(f"a malformed {kind.__name__} message") from error


def protocol_of(greeting: object) -> int | None:
    """Read the version from a Challenge or Hello of any release, whatever else it holds."""
    if isinstance(greeting, bytes) and len(greeting) >= 3 and greeting[0] == 0:
        is_short_list, is_small_number = greeting[1] & 0xF0 == 0x90, greeting[2] < 0x80
        if is_short_list and is_small_number:
            return greeting[2]
    return None


def protocol_in_banner(packet: bytes) -> int | None:
    return protocol_of(packet[len(_AS_GREETING) :]) if packet.startswith(_AS_GREETING) else None


def version_mismatch(*, server: int | None, client: int | None) -> str:
    return (
        f"The server speaks protocol {server} and this game speaks {client}. "
        "Both need the same version of Constrictor."
    )


# Each number is a message's id. One that has been released is never reused.
Greeting: TypeAlias = (
    Annotated[Challenge, 0]
    | Annotated[Disconnect, 1]
    | Annotated[Accepted, 2]
    | Annotated[MapChunk, 3]
    | Annotated[StillHere, 4]
    | Annotated[ServerInfo, 20]
)
HandshakeRequest: TypeAlias = (
    Annotated[Hello, 0]
    | Annotated[MapRequest, 3]
    | Annotated[MapReceipt, 4]
    | Annotated[StillLoading, 5]
    | Annotated[AskInfo, 20]
)
Request: TypeAlias = (
    Annotated[Say, 0]
    | Annotated[Mark, 1]
    | Annotated[WatchNext, 2]
    | Annotated[Leave, 3]
    | Annotated[PickTeam, 10]
    | Annotated[SetReady, 11]
    | Annotated[MapLoaded, 12]
    | Annotated[StillLoading, 13]
    | Annotated[WelcomeReceived, 17]
    | Annotated[MapRequest, 15]
    | Annotated[MapReceipt, 16]
)
ServerMessage: TypeAlias = (
    Annotated[Welcome, 0]
    | Annotated[Disconnect, 1]
    | Annotated[PlayerJoined, 2]
    | Annotated[PlayerLeft, 3]
    | Annotated[Lobby, 4]
    | Annotated[Started, 5]
    | Annotated[Ended, 6]
    | Annotated[Scores, 7]
    | Annotated[Status, 8]
    | Annotated[Returning, 9]
    | Annotated[Shrink, 10]
    | Annotated[Flight, 11]
    | Annotated[Airdrop, 12]
    | Annotated[OpenHill, 13]
    | Annotated[Casualty, 14]
    | Annotated[Corpse, 15]
    | Annotated[Revived, 16]
    | Annotated[ItemsChanged, 17]
    | Annotated[Said, 18]
    | Annotated[Marked, 19]
    | Annotated[EntityChanged, 20]
    | Annotated[Roster, 40]
    | Annotated[MapChange, 41]
    | Annotated[Paused, 42]
    | Annotated[Recap, 21]
    | Annotated[Vitals, 22]
    | Annotated[TraitsChanged, 23]
    | Annotated[MapChunk, 50]
    | Annotated[StillHere, 43]
)

GREETINGS = Codec(get_args(Greeting), bytes_max=2048)
HELLOS = Codec(get_args(HandshakeRequest), bytes_max=1024)
REQUESTS = Codec(get_args(Request), bytes_max=1024)
SERVER_MESSAGES = Codec(get_args(ServerMessage), bytes_max=32 * 1024)
