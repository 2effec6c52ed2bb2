"""A Windows computer under Wine 10, unpacked from Debian 13 into the cache."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from constrictor_launcher import cache, debian, pythons
from support.desk import GOLD
from support.processes import until

ENGINE = "CONSTRICTOR_WINDOWS_GODOT"
TEMPLATE = "CONSTRICTOR_WINDOWS_TEMPLATE"
SUITE = "trixie"
"""Debian 12's Wine 8 crashes in Python's `platform` module."""
SLOW_S = 1800
"""An unoptimised engine under Wine can take this long over a step."""
# Windows's own C library: Wine's lacks functions that numpy needs.
UCRT = {
    "win-64/ucrt-10.0.26100.0-h57928b3_0.conda": (
        "3005729dce6f3d3f5ec91dfc49fc75a0095f9cd23bab49efb899657297ac91a5"
    )
}
LOOK_EVERY_S = 10
CERTIFICATES = "Z:/etc/ssl/certs/ca-certificates.crt"
# Gives a program a console, and presses Ctrl-C in it once a line comes in.
_CONSOLE = """
import ctypes, os, subprocess, sys, threading
streams = {"stdin": subprocess.PIPE, "stdout": 1, "stderr": 2}
child = subprocess.Popen(sys.argv[1:], creationflags=subprocess.CREATE_NO_WINDOW, **streams)
def press():
    os.read(0, 1)
    kernel32 = ctypes.windll.kernel32
    kernel32.FreeConsole()
    assert kernel32.AttachConsole(child.pid)
    kernel32.SetConsoleCtrlHandler(None, True)
    assert kernel32.GenerateConsoleCtrlEvent(0, 0)
threading.Thread(target=press, daemon=True).start()
os._exit(child.wait())
"""


def _unpack(folder: Path) -> None:
    debian.unpack_with_libraries(SUITE, ["wine", "wine64"], folder)
    programs = [folder / "usr/lib/wine" / name for name in ("wine64", "wineserver64")]
    debian.tie_to_libraries(programs, folder)
    (folder / "usr/share/wine/wine").symlink_to(".")  # Where the server looks, from its own place.
    (folder / "usr/lib/wine/wineserver").unlink()  # A script, which names the system's folders.
    (folder / "usr/lib/wine/wineserver").symlink_to("wineserver64")
    # As the package's own installation script does.
    zlib = bytearray((folder / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    zlib[0x40:0x60] = b"Wine builtin DLL".ljust(32, b"\0")
    (folder / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll").write_bytes(zlib)
    (folder / "ucrt").mkdir()
    pythons.unpack(UCRT, folder / "ucrt")


class Windows:
    """One prefix. `python` is an installation as conda-forge makes it, in C:\\Python."""

    def __init__(self, prefix: Path) -> None:
        self._root = cache.CacheEntry(
            "wine", (SUITE, UCRT), "fetching Wine", 1500, _unpack
        ).ensure()
        self.wine = self._root / "usr/lib/wine/wine64"
        self.drive = prefix / "drive_c"
        self.python = self.drive / "Python/python.exe"
        self.variables = {
            "WINEPREFIX": str(prefix),
            "WINELOADER": str(self.wine),
            "WINESERVER": str(self.wine.with_name("wineserver64")),
            "WINEDEBUG": "-all",
            # No offers to download .NET or a browser, no crash dialogs and no menu entries.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b",
            "LC_ALL": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(prefix),
            "PIP_CERT": CERTIFICATES,
        }

    def boot(self) -> None:
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        self._run(self.variables["WINESERVER"], "--persistent=60")
        self._run(self.wine, "wineboot", "--init")
        if not self.python.exists():
            library = self.drive / "windows/system32/ucrtbase.dll"
            library.unlink()
            shutil.copyfile(self._root / "ucrt/ucrtbase.dll", library)
            shutil.copytree(pythons.pinned()["win-64"].ensure(), self.drive / "Python")

    def command(self, program: Path, *arguments: object) -> list[object]:
        """For a `Game`'s `program`. Its folders are this computer's own, not the test's."""
        hidden = [f"--unset={name}" for name in ("APPDATA", "CONSTRICTOR_CACHE", "PIP_FIND_LINKS")]
        settings = [f"{name}={value}" for name, value in self.variables.items()]
        return ["env", *hidden, *settings, self.wine, self.path(program), *arguments]

    def in_a_console(self, program: Path, *arguments: object) -> list[object]:
        """Such a `Game` can be given to `press_ctrl_c`."""
        return self.command(self.python, "-c", _CONSOLE, self.path(program), *arguments)

    @property
    def app_data(self) -> Path:
        return next(self.drive.glob("users/*/AppData/Roaming"))

    def shut_down(self) -> None:
        """Ends the processes of this prefix, and no others."""
        self._run(self.variables["WINESERVER"], "--kill", check=False)
        self._run(self.variables["WINESERVER"], "--wait")

    def path(self, path: Path) -> str:
        is_on_c = path.is_relative_to(self.drive)
        name = f"C:/{path.relative_to(self.drive)}" if is_on_c else f"Z:{path}"
        return name.replace("/", "\\")

    def _run(self, *command: object, check: bool = True) -> None:
        """With no pipes, which Wine's services would hold open."""
        env = {**os.environ, **self.variables, "DISPLAY": ""}
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=env, timeout=SLOW_S, check=check, **quiet)


def press_ctrl_c(game) -> None:
    game.process.stdin.write("\n")
    game.process.stdin.flush()


def click_play(desk) -> None:
    def find_play():
        assert desk.process.poll() is None, "the game has ended"
        time.sleep(LOOK_EVERY_S)
        return desk.find(GOLD, (0, 0.3, 0.3, 0.7), 1000)

    place = until(find_play, "the title page", SLOW_S)
    desk.do("mousemove", *place, "sleep", 1, "click", 1)
