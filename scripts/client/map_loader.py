"""A client's `MapLoader`: it loads into a `MapWorld`, and keeps downloads in the cache."""

from constrictor.maps.survey import MapError
from scripts.maps import catalogue, map_files
from scripts.maps.map_files import Sought
from scripts.maps.map_world import MapWorld


class WorldLoader:
    drawn = navigation = False

    def __init__(self, world: MapWorld) -> None:
        self.digest = self.failure = ""
        self._world = world
        self._untried: Sought | None = None
        """A download is kept only if it loads."""
        world.loaded.connect(self._loaded)
        world.failed.connect(self._failed)

    def load(self, name: str, digest: str) -> bool:
        self.digest = self.failure = ""
        self._source, self._untried = catalogue.source_for(name, digest), None
        if isinstance(self._source, Sought) and map_files.find(self._source) is None:
            self._world.unload()
            return False
        self._world.load_map(self._source, drawn=self.drawn, navigation=self.navigation)
        return True

    def load_download(self, file: bytes) -> None:
        assert isinstance(self._source, Sought)
        try:
            map_files.keep(file)
        except (OSError, MapError) as error:
            self.failure = f"Cannot keep the map: {getattr(error, 'strerror', None) or error}."
        else:
            self._untried = self._source
            self._world.load_map(self._source, drawn=self.drawn, navigation=self.navigation)

    def unload(self) -> None:
        self._untried = None
        self._world.unload()

    def _loaded(self) -> None:
        self.digest, self._untried = self._world.layout.digest, None

    def _failed(self, reason: str) -> None:
        if self._untried:
            map_files.forget(self._untried.digest)
        self.failure, self._untried = reason, None
