"""How a map file travels: in the handshake, or as reliable messages between two matches."""

from dataclasses import dataclass
from typing import Annotated

from constrictor.core.schema import Within

CHUNK_BYTES = 960
"""With its fields it is still one fragment, and two never share a datagram."""
RECEIPT_BYTES = 4


@dataclass(frozen=True)
class MapRequest:
    map_digest: Annotated[str, Within(0, 64)]
    proof: Annotated[bytes, Within(0, 64)]
    """Of the password, as in a Hello: a private server's map is private too."""
    first_chunk: Annotated[int, Within(0, 2**31)] = 0
    """Where to go on from, after a lost connection."""


@dataclass(frozen=True)
class MapChunk:
    file_bytes: Annotated[int, Within(1, 2**40)]
    data: Annotated[bytes, Within(1, CHUNK_BYTES)]
    receipt: Annotated[bytes, Within(0, RECEIPT_BYTES)]
    """Random, and in only some chunks. Echoing it is the only way to be sent more."""


@dataclass(frozen=True)
class MapReceipt:
    receipt: Annotated[bytes, Within(0, RECEIPT_BYTES)]
