"""Sends the map file to clients that lack it, in turns, at one bounded rate for them all."""

from collections import deque
from collections.abc import Callable, Container
from dataclasses import dataclass, field

from constrictor.core.ticks import TICKS_PER_SECOND
from constrictor.server.outbox import Channel, Outbox
from constrictor.wire.map_transfer import CHUNK_BYTES, RECEIPT_BYTES, MapChunk
from constrictor.wire.messages import ProtocolError

CHUNKS_PER_RECEIPT, RECEIPTS_DUE_MAX = 32, 4
"""So at most 120 kB wait in the socket's queue for one client, however slow or false it is."""
_RECEIPT_EVERY_BYTES = CHUNK_BYTES * CHUNKS_PER_RECEIPT


@dataclass
class _Upload:
    channel: Channel
    sent_bytes: int = 0
    receipts_due: deque[bytes] = field(default_factory=deque)


class MapUploads:
    def __init__(self, outbox: Outbox, entropy: Callable[[int], bytes]) -> None:
        self._outbox, self._entropy = outbox, entropy
        self.digest, self.file, self._bytes_per_tick, self._credit = "", b"", 0.0, 0.0
        self._uploads: dict[int, _Upload] = {}
        """By peer, with whoever is next first."""

    def offer(self, digest: str, file: bytes, kb_per_s: int) -> list[int]:
        """Serve this map from now on; a scene has no `file`. Returns the peers that are cut off."""
        cut_off = []
        if digest != self.digest:
            size, uploads, self._uploads = len(self.file), self._uploads, {}
            cut_off = [peer for peer, upload in uploads.items() if upload.sent_bytes < size]
        self.digest, self.file = digest, file
        self._bytes_per_tick = kb_per_s * 1000 / TICKS_PER_SECOND
        return cut_off

    def start(self, peer: int, channel: Channel, first_chunk: int) -> None:
        """Raises `ProtocolError`, with words fit for the player."""
        if not (self.file and self._bytes_per_tick):
            raise ProtocolError("You do not have this server's map, and it does not send it.")
        self._uploads.setdefault(peer, _Upload(channel, first_chunk * CHUNK_BYTES))

    def confirm(self, peer: int, receipt: bytes) -> bool:
        """Tell whether this is the receipt that was due."""
        upload = self._uploads.get(peer)
        if not (upload and upload.receipts_due and upload.receipts_due[0] == receipt):
            return False
        upload.receipts_due.popleft()
        return True

    def tick(self, peers: Container[int]) -> None:
        """Send one tick's share, to those of `peers` that are waiting."""
        if not self._uploads:
            return
        size = len(self.file)
        self._uploads = {
            peer: upload
            for peer, upload in self._uploads.items()
            if peer in peers and (upload.sent_bytes < size or upload.receipts_due)
        }
        self._credit = min(self._credit, CHUNK_BYTES) + self._bytes_per_tick
        turns = deque(self._uploads)
        while turns and self._credit >= CHUNK_BYTES:
            upload = self._uploads[peer := turns.popleft()]
            if upload.sent_bytes < size and len(upload.receipts_due) < RECEIPTS_DUE_MAX:
                self._send(peer, upload)
                self._uploads[peer] = self._uploads.pop(peer)
                turns.append(peer)

    def _send(self, peer: int, upload: _Upload) -> None:
        data, receipt = self.file[upload.sent_bytes : upload.sent_bytes + CHUNK_BYTES], b""
        upload.sent_bytes += len(data)
        self._credit -= len(data)
        if upload.sent_bytes % _RECEIPT_EVERY_BYTES == 0 or upload.sent_bytes == len(self.file):
            upload.receipts_due.append(receipt := self._entropy(RECEIPT_BYTES))
        self._outbox.send(peer, upload.channel, MapChunk(len(self.file), data, receipt))
