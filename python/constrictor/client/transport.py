"""What a client needs of the network: one link to a server, which carries packets unread."""

from enum import Enum, auto
from typing import Protocol


class PacketKind(Enum):
    GREETING = auto()
    """Part of the handshake. Reliable."""
    ENTER = auto()
    """Sent, empty, to end the handshake. Only then do the next two kinds pass."""
    RELIABLE = auto()
    UNRELIABLE = auto()


class LinkEvent(Enum):
    BLOCKED = auto()
    """This computer has refused to send. The transport keeps dialling."""
    REACHED = auto()
    """The server has answered, and keys are being agreed."""
    CONNECTED = auto()
    """It comes with the fingerprint of the server's key."""
    OTHER_VERSION = auto()
    """It comes with the server's protocol number, in place of `CLOSED`."""
    CLOSED = auto()
    """It comes with the reason, as text."""


Received = tuple[PacketKind | LinkEvent, object, int]
"""A kind, what came with it, which a server may make anything, and when it was read, in µs."""


class Transport(Protocol):
    """It dials from when it is made, and is never used again once it has closed."""

    def poll(self) -> list[Received]:
        """Return what has happened since the last call, in order."""
        ...

    def send(self, kind: PacketKind, data: bytes) -> None: ...

    def finds_port_closed(self) -> bool:
        """Tell whether the server's computer has said that nothing listens on the port."""
        return False

    def close(self) -> None:
        """Hang up at once."""
