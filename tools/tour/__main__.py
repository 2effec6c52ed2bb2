"""Regenerates the tour of screenshots: `python3 tools/tour FOLDER`.

It plays the real game's scenes, with default settings. With no display it runs under xvfb-run.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
SIZES = ("1280x720", "2560x1080")
TIMEOUT_S = 1800


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 tools/tour", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write NAME_WIDTHxHEIGHT.png")
    parser.add_argument("--size", choices=SIZES, help="take only this size")
    parser.add_argument("--only", metavar="NAME,...", default="", help="take only these pictures")
    options = parser.parse_args()
    command = [sys.executable, str(ROOT / "run.py"), "godot", "--", "--no-header"]
    command += ["--audio-driver", "Dummy", "--fixed-fps", "60", "res://tools/tour/tour.tscn", "--"]
    command += [
        str(options.folder.resolve()),
        f"only={options.only}",
        *([options.size] if options.size else SIZES),
    ]
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        if not shutil.which("xvfb-run"):
            parser.error("there is no display; install xvfb and xauth")
        command = ["xvfb-run", "-a", "-s", f"-screen 0 {SIZES[-1]}x24", *command]
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {options.folder}: {error.strerror}")
    with TemporaryDirectory() as settings:
        variables = os.environ | {"XDG_DATA_HOME": settings, "APPDATA": settings}
        return subprocess.run(command, env=variables, timeout=TIMEOUT_S).returncode


if __name__ == "__main__":
    sys.exit(main())
