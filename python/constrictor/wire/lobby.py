"""The messages of the lobby, and what a server says of itself to lists of servers."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.schema import Within
from constrictor.shared.events import Player

TEAMS_MAX = 16
"""That people can pick. A match may have more."""
SERVER_NAME_CHARS_MAX = 48

Team = Annotated[int, Within(0, TEAMS_MAX)]
"""From 1; 0 leaves it to the server."""
Count = Annotated[int, Within(0, PLAYERS_MAX)]
Label = Annotated[str, Within(0, SERVER_NAME_CHARS_MAX)]


@dataclass(frozen=True)
class Member:
    player: Player
    team: Team
    is_ready: bool


@dataclass(frozen=True)
class Roster:
    """The people in the lobby. Bots fill the places that they leave."""

    members: Annotated[tuple[Member, ...], Within(0, PLAYERS_MAX)] = ()
    teams: Team = 0
    """How many there are to pick from. None if everyone plays alone."""
    team_size: Count = 1
    waits_for_start: bool = False
    """The host starts each match."""


@dataclass(frozen=True)
class PickTeam:
    team: Team


@dataclass(frozen=True)
class SetReady:
    is_ready: bool


@dataclass(frozen=True)
class AskInfo:
    """Sent in place of a Hello, for a `ServerInfo` in return."""


@dataclass(frozen=True)
class ServerInfo:
    """It travels by name, so that games of every version can list each other."""

    OPEN: ClassVar[bool] = True

    protocol: Annotated[int, Within(0, 127)]
    port: Annotated[int, Within(1, 65535)]
    instance: Annotated[bytes, Within(0, 16)] = b""
    """Random, to recognise one server that is heard at two addresses."""
    name: Label = ""
    mode: Label = ""
    map: Label = ""
    people: Count = 0
    bots: Count = 0
    players_max: Count = 0
    has_password: bool = False
