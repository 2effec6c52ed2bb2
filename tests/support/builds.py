"""One export for all the tests that need one, and a computer with nothing else on it."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from constrictor_launcher import cache, engine, exporting, host, targets, templates
from support.processes import run_game

EXPORT_TIMEOUT_S = 900
"""A first export also fetches a Python, and has Zig build that system's C library."""
BUILDS_THERE = "/my gämes: 1"
HOME_THERE = "/home/a player"

# Mounts are private to the namespace, and go with it.
_ENTER = f"""
set -e
root=$1 builds=$2; shift 2
mount --rbind /dev "$root/dev"
mount --rbind /proc "$root/proc"
mount --bind "$builds" "$root{BUILDS_THERE}"
mount -o remount,bind,ro "$root{BUILDS_THERE}"
exec env -i HOME="{HOME_THERE}" "$(command -v unshare)" --root="$root" --wd="{HOME_THERE}" "$@"
"""


def own_templates() -> dict[str, object]:
    """Variables with which a `Game` finds the user's templates, fetched first if need be."""
    template = templates.ensure(engine.find(), targets.own())
    return {"XDG_DATA_HOME": host.godot_data_folder().parent, exporting.TEMPLATE_VARIABLE: template}


@contextmanager
def shared_folder(tmp_path_factory: pytest.TempPathFactory, name: str) -> Iterator[Path]:
    """Give a path that is the same for all of a run's workers, to one of them at a time."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if own.name.startswith("popen-gw") else own) / name
    with cache.locked(folder.with_suffix(".lock")):
        yield folder


def shared_export(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Return the folder with game/ and server/. The first worker to ask makes it."""
    with shared_folder(tmp_path_factory, "the builds") as out:
        if not (out / "server").exists():
            how = {"cwd": out.parent, "timeout": EXPORT_TIMEOUT_S, "env": own_templates()}
            export = run_game("export", "--out", out.name, **how)
            assert export.wait() == 0, export.output
            assert "WARNING" not in export.output and "none was found" not in export.output
    return out


class BareComputer:
    """A file system with a shell and the builds, read-only: no Python, Godot, checkout or cache."""

    def __init__(self, root: Path, builds: Path) -> None:
        self.home = Path(f"{root}{HOME_THERE}")
        self._enter = [
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            _ENTER,
            "sh",
            root,
            builds,
        ]
        for folder in ("/dev", "/proc", "/tmp", BUILDS_THERE, HOME_THERE):
            Path(f"{root}{folder}").mkdir(parents=True)
        listing = subprocess.run(["ldd", "/bin/sh"], capture_output=True, text=True, check=True)
        for file in ("/bin/sh", *re.findall(r"/\S+", listing.stdout)):
            Path(f"{root}{file}").parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, f"{root}{file}")

    def program(self, build: str) -> list[object]:
        return [*self._enter, f"{BUILDS_THERE}/{build}/constrictor"]

    def python(self, build: str) -> list[object]:
        """The build's own interpreter with its packages, ready for `-c`."""
        runtime = f"{BUILDS_THERE}/{build}/runtime"
        loader = "./lib*/ld-linux* --library-path .:../libraries"
        start = f'cd "$0/system"; PYTHONPATH=../packages exec {loader} ../python/bin/* "$@"'
        return [*self.shell(), start, runtime]

    def shell(self) -> list[object]:
        return [*self._enter, "/bin/sh", "-c"]
