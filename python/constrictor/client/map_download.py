"""Receives a server's map file. It stays in memory until it is whole and matches its digest."""

import hashlib

from constrictor.client.timeout import Timeout
from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.wire.map_transfer import CHUNK_BYTES, MapChunk, MapReceipt, MapRequest
from constrictor.wire.messages import ProtocolError
from constrictor_kit.timed import SECOND_US

STALL_US = 60 * SECOND_US


class MapDownload:
    def __init__(self, digest: str, local_us: int) -> None:
        self.digest, self.file_bytes = digest, 0
        self.file: bytes | None = None
        self._received, self._stall = bytearray(), Timeout(STALL_US, local_us)

    def request(self, proof: bytes) -> MapRequest:
        """Ask for all that has not come yet."""
        return MapRequest(self.digest, proof, len(self._received) // CHUNK_BYTES)

    def receive(self, chunk: MapChunk, local_us: int) -> MapReceipt | None:
        """Return the answer to send, if one is due. Raises `ProtocolError`."""
        self.file_bytes = self.file_bytes or chunk.file_bytes
        if self.file_bytes > MAP_BYTES_MAX:
            raise ProtocolError(f"The map is over {MAP_BYTES_MAX // 10**6} MB, which is the limit.")
        self._received += chunk.data
        self._stall = Timeout(STALL_US, local_us)
        if len(self._received) >= self.file_bytes:
            if hashlib.sha256(self._received).hexdigest() != self.digest:
                raise ProtocolError("The map arrived damaged: it does not match its digest.")
            self.file = bytes(self._received)
        return MapReceipt(chunk.receipt) if chunk.receipt else None

    def has_stalled(self, local_us: int) -> bool:
        return self._stall.has_expired(local_us)

    @property
    def share(self) -> float:
        return len(self._received) / max(self.file_bytes, 1)
