"""What `server --status FILE` keeps in that file, for a parent process such as the menu."""

import json
from dataclasses import dataclass
from typing import ClassVar

from constrictor.core import schema

FILE_BYTES_MAX = 64 * 1024
TEXT_CHARS_MAX = 1000


@dataclass(frozen=True)
class ServerStatus:
    OPEN: ClassVar[bool] = True

    stage: str = "starting"
    """Then lobby, playing, results, paused or loading; at last stopped or failed."""
    progress: str = ""
    """Of a map that is being loaded."""
    port: int = 0
    """0 until it listens."""
    mode: str = ""
    map: str = ""
    people: int = 0
    matches_played: int = 0
    problem: str = ""
    """Why it failed, or else the last change that could not be made."""
    problems: int = 0
    """A count, so that a repeat of the same one shows."""
    upnp: str = "off"
    """Or searching, mapped or failed."""
    upnp_problem: str = ""
    public_address: str = ""
    """The router's, once the port is mapped."""
    fingerprint: str = ""
    """Of the host's key."""
    invitation: str = ""
    """By way of the relay, while it is registered there."""
    relay_problem: str = ""
    """Why it is not registered. It keeps trying."""


def encode(status: ServerStatus) -> bytes:
    return json.dumps(schema.flatten(status, named=True), indent=1).encode() + b"\n"


def decode(data: bytes) -> ServerStatus | None:
    try:
        return schema.build(ServerStatus, schema.known_part(ServerStatus, json.loads(data)))
    except (ValueError, RecursionError):
        return None
