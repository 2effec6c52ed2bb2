"""Runs in the engine: takes the app through `itinerary`, drawing only the frames that it keeps."""

from collections.abc import Iterator
from pathlib import Path

from godot import OS, Engine, Node, RenderingServer, Vector2i, exposed
from scripts.app import App
from tools.tour.itinerary import Itinerary

_LAYOUT_FRAMES = 6


@exposed
class Photographer(Node):
    def _ready(self) -> None:
        folder, only, *self._sizes = OS.get_cmdline_user_args()
        self._wanted = set(only.removeprefix("only=").split(",")) - {""}
        self._folder, self._app = Path(folder), self.get_node_as("App", App)
        RenderingServer.render_loop_enabled = False
        self._steps = self._tour()

    def _process(self, delta: float) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self.get_tree().quit()
        except Exception:
            self.get_tree().quit(1)
            raise

    def _tour(self) -> Iterator[None]:
        missing = set(self._wanted)
        for name in Itinerary(self._app).frames():
            if name is None or (self._wanted and name not in missing):
                yield
                continue
            Engine.time_scale = 0
            for size in self._sizes:
                yield from self._take(self._folder / f"{name}_{size}.png", size)
            Engine.time_scale = 1
            if missing == {name}:
                return
            missing.discard(name)
        if missing:
            raise RuntimeError(f"the tour has no picture named {min(missing)}")

    def _take(self, path: Path, size: str) -> Iterator[None]:
        client = self._app.client
        self.get_window().size = Vector2i(*map(int, size.split("x")))
        for _ in range(_LAYOUT_FRAMES):
            yield
            if client.session is not None:
                client.view.events = []
                client.framed.emit()
        yield
        RenderingServer.force_draw()
        picture = self.get_viewport().get_texture().get_image()
        if (got := f"{picture.get_width()}x{picture.get_height()}") != size:
            raise RuntimeError(f"the window is {got}, not {size}; unset DISPLAY to use xvfb-run")
        path.write_bytes(picture.save_png_to_buffer())
        print(path)
