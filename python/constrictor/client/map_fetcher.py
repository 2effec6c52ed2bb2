"""Gets the map that a server names: has it loaded, and first downloads a file that is not here."""

import hashlib
from collections.abc import Callable
from typing import Protocol

from constrictor.client import handshake
from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.core.text import plain_line
from constrictor.wire.map_transfer import CHUNK_BYTES, MapChunk, MapReceipt, MapRequest
from constrictor.wire.messages import Challenge
from constrictor_kit.timed import SECOND_US

STALL_US = 60 * SECOND_US

Sender = Callable[[MapRequest | MapReceipt], None]


class MapLoader(Protocol):
    digest: str
    """Of this computer's copy of the map, once that has loaded. Until then it is empty."""
    failure: str
    """Why it did not load, in words fit for the player."""

    def load(self, name: str, digest: str) -> bool:
        """Begin to replace any map by this one. Return False if its file is not here."""
        ...

    def load_download(self, file: bytes) -> None:
        """Keep the file that `load` lacked, and begin to load it."""


class MapFetcher:
    """A load or a download outlasts a lost link. Connections may share one: the first downloads.

    A file stays in memory until it is whole and matches its digest.
    """

    def __init__(self, loader: MapLoader) -> None:
        self._loader = loader
        self._wanted: Challenge | None = None
        self._download: bytearray | None = None
        self._downloader: Sender | None = None
        self._failure = ""

    @property
    def is_busy(self) -> bool:
        return self._wanted is not None and not self._loader.digest

    @property
    def failure(self) -> str:
        return self._failure or self._loader.failure

    def holds(self, challenge: Challenge) -> bool:
        return self._wants(challenge) and not self.is_busy

    def is_downloading(self, send: Sender) -> bool:
        """Tell whether the connection that sends this way has asked for a file, and lacks some."""
        return self._download is not None and self._downloader == send

    def begin(self, challenge: Challenge) -> str:
        """What is already under way for this map goes on. Return any words of progress."""
        if self._wants(challenge):
            return ""
        self._wanted, self._downloader, self._failure = challenge, None, ""
        self._name = plain_line(challenge.map, 80)
        self._file_bytes = 0
        is_here = self._loader.load(challenge.map, challenge.map_digest)
        self._download = None if is_here else bytearray()
        return "" if is_here else f"Asking for {self._name}"

    def poll(
        self, challenge: Challenge, identity: handshake.Identity, send: Sender, now_us: int
    ) -> str:
        """Call once a frame after `begin`, until it returns the digest to answer with."""
        if not self._wants(challenge):
            return challenge.map_digest  # Another connection knows that the server has moved on.
        if self._download is not None and self._downloader is None:
            self._downloader, self._stall_us, self._percent = send, now_us + STALL_US, -1
            proof = handshake.proof_for(challenge, identity)
            send(MapRequest(challenge.map_digest, proof, len(self._download) // CHUNK_BYTES))
        elif self.is_downloading(send) and now_us > self._stall_us:
            self._fail("The server has stopped sending its map.")
        return self._loader.digest

    def receive(self, chunk: MapChunk, send: Sender, now_us: int) -> str:
        """Return any words of progress."""
        if (file := self._download) is None or self._wanted is None or self._downloader != send:
            return ""
        self._file_bytes = self._file_bytes or chunk.file_bytes
        self._stall_us = now_us + STALL_US
        file += chunk.data
        if chunk.receipt:
            send(MapReceipt(chunk.receipt))
        if self._file_bytes > MAP_BYTES_MAX:
            self._fail(f"The map is over {MAP_BYTES_MAX // 10**6} MB, which is the limit.")
        elif len(file) >= self._file_bytes:
            self._finish(bytes(file), self._wanted.map_digest)
        before, self._percent = self._percent, 100 * len(file) // self._file_bytes
        if self._percent == before or self._failure:
            return ""
        return f"Downloading {self._name}: {self._percent}% of {self._file_bytes / 1e6:.1f} MB"

    def note_hang_up(self, send: Sender) -> None:
        if self._downloader == send:
            self._downloader = None

    def _wants(self, challenge: Challenge) -> bool:
        return self._wanted is not None and self._wanted.map_digest == challenge.map_digest

    def _finish(self, file: bytes, digest: str) -> None:
        if hashlib.sha256(file).hexdigest() == digest:
            self._download = None
            self._loader.load_download(file)
        else:
            self._fail("The map arrived damaged: it does not match its digest.")

    def _fail(self, reason: str) -> None:
        self._download, self._failure = None, reason
