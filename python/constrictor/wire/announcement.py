"""How a server announces itself: in a datagram to the local network, and in a relay's list."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from constrictor.core import schema
from constrictor.core.text import plain_line
from constrictor.wire.lobby import SERVER_NAME_CHARS_MAX, ServerInfo
from constrictor.wire.messages import Codec, ProtocolError

PORT = 27459
GAME = "Constrictor"
"""The name of our list at a relay."""
MARK = b"Constrictor\0"
"""It never changes, and nor does the message's id."""
_CODEC = Codec([Annotated[ServerInfo, 0]], bytes_max=1000)
BYTES_MAX = len(MARK) + _CODEC.bytes_max


def encode(info: ServerInfo) -> bytes:
    return MARK + _CODEC.encode(info)


def decode(data: bytes) -> ServerInfo | None:
    """Return None for anything but an announcement."""
    try:
        return tidied(_CODEC.decode(data[len(MARK) :])) if data.startswith(MARK) else None
    except ProtocolError:
        return None


def as_listing(info: ServerInfo) -> dict[str, Any]:
    return {name: value for name, value in asdict(info).items() if name != "instance"}


def from_listing(listing: dict[str, Any]) -> ServerInfo | None:
    try:
        return tidied(schema.build(ServerInfo, schema.known_part(ServerInfo, listing)))
    except ValueError:
        return None


def tidied(info: ServerInfo) -> ServerInfo:
    """Make a stranger's words safe to show on one line."""
    name, mode, map_name = (
        plain_line(text, SERVER_NAME_CHARS_MAX) for text in (info.name, info.mode, info.map)
    )
    return replace(info, name=name, mode=mode, map=map_name)
