"""Loads the map that a server names, and first downloads it if it is a file that is not here."""

from collections.abc import Callable

from constrictor.client import handshake
from constrictor.client.map_download import MapDownload
from constrictor.maps.survey import MapError
from constrictor.wire.map_transfer import MapChunk
from constrictor.wire.messages import Challenge, ProtocolError
from scripts.maps import catalogue, map_files
from scripts.maps.map_files import Sought
from scripts.maps.map_world import MapWorld
from scripts.system.process import monotonic_us


class MapFetcher:
    """Everything but a download's own failure is reported by `world`'s signals."""

    def __init__(
        self, world: MapWorld, send: Callable[[object], None], fail: Callable[[str], None]
    ) -> None:
        self._world, self._send, self._fail = world, send, fail
        self._download: MapDownload | None = None
        self._source: catalogue.MapSource | None = None
        self._digest = ""
        self._is_new, self._has_asked, self._percent = False, False, -1
        world.loaded.connect(self.cancel)
        world.failed.connect(self._failed)

    @property
    def is_downloading(self) -> bool:
        return self._download is not None

    def load(self, challenge: Challenge, password: str, *, drawn: bool, navigation: bool) -> None:
        """What is already under way for this map goes on."""
        if self._source is None or self._digest != challenge.map_digest:
            self.cancel()
            self._digest, self._drawn, self._navigation = challenge.map_digest, drawn, navigation
            self._source = source = catalogue.source_for(challenge.map, challenge.map_digest)
            if isinstance(source, Sought) and map_files.find(source) is None:
                self._world.unload()
                self._download = MapDownload(source.digest, monotonic_us())
                self._world.progressed.emit(f"Asking for {catalogue.name_of(source)}")
            else:
                self._world.load_map(source, drawn=drawn, navigation=navigation)
        if self._download and not self._has_asked:
            self._has_asked = True
            self._send(self._download.request(handshake.proof_for(challenge, password)))

    def receive(self, chunk: MapChunk) -> None:
        if (download := self._download) is None or (source := self._source) is None:
            return
        try:
            if receipt := download.receive(chunk, monotonic_us()):
                self._send(receipt)
            self._report(download, catalogue.name_of(source))
            if download.file is None:
                return
            map_files.keep(download.file)
        except ProtocolError as fault:
            self._give_up(str(fault))
        except (OSError, MapError) as error:
            self._give_up(f"Cannot keep the map: {getattr(error, 'strerror', None) or error}.")
        else:
            self._download, self._is_new = None, True
            self._world.load_map(source, drawn=self._drawn, navigation=self._navigation)

    def poll(self) -> None:
        """Call once a frame."""
        if self._download and self._has_asked and self._download.has_stalled(monotonic_us()):
            self._give_up("The server has stopped sending its map.")

    def note_hang_up(self) -> None:
        """A load goes on, and a download waits for the next connection's `load`."""
        self._has_asked, self._percent = False, -1

    def cancel(self) -> None:
        self._download, self._source, self._is_new = None, None, False
        self.note_hang_up()

    def _report(self, download: MapDownload, name: str) -> None:
        if (percent := int(100 * download.share)) != self._percent:
            self._percent, size = percent, f"{download.file_bytes / 1e6:.1f} MB"
            self._world.progressed.emit(f"Downloading {name}: {percent}% of {size}")

    def _give_up(self, reason: str) -> None:
        self.cancel()
        self._fail(reason)

    def _failed(self, reason: str) -> None:
        if self._is_new and isinstance(self._source, Sought):
            map_files.forget(self._source.digest)
        self.cancel()
