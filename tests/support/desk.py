"""A person at a game's window: real key presses and mouse moves, and a look at the screen."""

import ctypes
import io
import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.processes import read_log
from support.processes import TIMEOUT_S, Game, until

GOLD = (255, 204, 51)
"""Of the one main button on each page of the menus."""
FRAMES_TO_ANSWER = 3
"""One may have begun before an input, one reads it, and one shows what that deferred."""
_MARK = 0x01FE03


def logged(path: Path, event: str, **fields) -> list[dict]:
    return [line for line in read_log(path, event) if line.items() >= fields.items()]


def living_processes(group: int) -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = status.read_text().rpartition(")")[2].split()[:3]
            found += [int(status.parent.name)] if int(its_group) == group and state != "Z" else []
    return found


@contextmanager
def _connect(display: str):
    x11 = ctypes.CDLL("libX11.so.6")
    for function in (x11.XOpenDisplay, x11.XDefaultGC, x11.XGetImage):
        function.restype = ctypes.c_void_p
    server = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    assert server, f"cannot open {display}"
    try:
        yield x11, server
    finally:
        x11.XCloseDisplay(server)


class Desk(Game):
    """A game with a small window at the screen's corner, and settings of its own in `home`."""

    def __init__(self, *args, display: str, home: Path, size=(640, 360), **options) -> None:
        self.display, self.size = display, size
        self.settings_path = home / "constrictor/settings.toml"
        if not self.settings_path.exists():
            self.settings_path.parent.mkdir(parents=True, exist_ok=True)
            self.settings_path.write_text('quality = "low"\nframe_cap = 15\n')
        flags = f"--audio-driver Dummy --position 0,0 --resolution {size[0]}x{size[1]}"
        env = {"DISPLAY": display, "XDG_DATA_HOME": home, "CONSTRICTOR_GODOT_FLAGS": flags}
        # The engine looks these up as it starts, and counts on a window manager to have made them.
        with _connect(display) as (x11, server):
            names = b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"
            self._close_atoms = [x11.XInternAtom(server, name, 0) for name in names]
        super().__init__(*args, env=env, **options)

    def do(self, *words: object) -> str:
        """Run xdotool."""
        return self._run("xdotool", *words).decode()

    def act(self, *words: object) -> None:
        """Run xdotool, and wait until the game has answered, however slowly it is running."""
        self.do(*words)
        self.wait_for_frames(FRAMES_TO_ANSWER)

    def press(self, *keys: str) -> None:
        """One at a time: a key that comes while a list opens would go to the wrong control."""
        for key in keys:
            self.act("key", key)

    def wait_for_frames(self, count: int) -> None:
        """Mark a pixel of the window, and wait for the game to draw over it."""
        long, pointer, z_pixmap = ctypes.c_long, ctypes.c_void_p, 2
        with _connect(self.display) as (x11, server):
            window, pen = long(int(self.window)), pointer(x11.XDefaultGC(server, 0))
            x11.XSetForeground(server, pen, long(_MARK))

            def is_drawn_over():
                image = pointer(x11.XGetImage(server, window, 0, 0, 1, 1, long(-1), z_pixmap))
                colour = x11.XGetPixel(image, 0, 0) & 0xFFFFFF
                x11.XDestroyImage(image)
                return colour != _MARK

            for _ in range(count):
                x11.XDrawPoint(server, window, pen, 0, 0)
                until(is_drawn_over, "a frame")

    def take_focus(self) -> None:
        """With no window manager, nobody else would give it."""
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(self.process.pid)]
        options = {"env": {**os.environ, "DISPLAY": self.display}, "timeout": TIMEOUT_S}
        # Not with --sync: a search fails if any window closes under it, as the engine's probes do.
        self.window = until(
            lambda: subprocess.run(
                search, capture_output=True, text=True, **options
            ).stdout.split(),
            "a window",
        )[0]
        self.do("mousemove", 1, 1, "windowfocus", "--sync", self.window)

    def close_window(self) -> None:
        """Send what a window manager's close button does. Debian's xdotool cannot."""
        client_message, window, long = 33, int(self.window), ctypes.c_long
        kind, wish = self._close_atoms
        event = (long * 24)(client_message, 0, 0, 0, window, kind, 32, wish)
        with _connect(self.display) as (x11, server):
            x11.XSendEvent(server, long(window), 0, long(0), event)

    def look(self) -> np.ndarray:
        crop = ("-crop", f"{self.size[0]}x{self.size[1]}+0+0")
        # Pillow would decode the default 16 bits a channel in Python, which takes seconds.
        picture = self._run("import", "-silent", "-window", "root", *crop, "-depth", 8, "ppm:-")
        return np.array(Image.open(io.BytesIO(picture)).convert("RGB"), int)

    def find(self, colour, area=(0, 0, 1, 1), pixels_min=150) -> tuple[int, int] | None:
        """Return the middle of a patch of colour within (left, top, right, bottom), as shares."""
        rows, columns = np.nonzero(np.abs(self.look() - colour).max(axis=2) < 12)
        x, y = columns / self.size[0], rows / self.size[1]
        inside = (x >= area[0]) & (y >= area[1]) & (x < area[2]) & (y < area[3])
        if inside.sum() < pixels_min:
            return None
        return int(np.median(columns[inside])), int(np.median(rows[inside]))

    def click_main_button(self, area, what: str) -> None:
        self.do("mousemove", *until(lambda: self.find(GOLD, area, 300), what), "click", 1)

    def wait_for_title(self) -> tuple[int, int]:
        """Return where Play is."""
        return until(lambda: self.find(GOLD, (0, 0.3, 0.3, 0.7), 1000), "the title page")

    def _run(self, *words: object) -> bytes:
        command, env = [str(word) for word in words], {**os.environ, "DISPLAY": self.display}
        done = subprocess.run(command, env=env, capture_output=True, timeout=TIMEOUT_S)
        assert done.returncode == 0, f"{command}: {done.stderr.decode()}"
        return done.stdout


def sit_down(name: str, computer, display: str, program, folder: Path, relay: str = "") -> Desk:
    """Start a game on a computer of a made-up network, with its home under `folder`."""
    (own := folder / name / "constrictor").mkdir(parents=True, exist_ok=True)
    settings = f'name = "{name}"\nquality = "low"\nframe_cap = 6\nrelay = "{relay}"\n'
    (own / "settings.toml").write_text(settings)
    return Desk(display=display, home=folder / name, program=computer.inside(*program))
