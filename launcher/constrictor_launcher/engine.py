"""Find a Godot that is new enough, or fetch one."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import cache, debian, host
from .steps import CacheError, SetupError

VERSION_MIN = (4, 6)
OFFICIAL_TAG = "4.6.3-stable"
OFFICIAL_URL = f"https://github.com/godotengine/godot/releases/download/{OFFICIAL_TAG}"
NAMES_ON_PATH = ("godot", "godot4")
VERSION_WAIT_S = 30
_WANTED = "Godot {}.{} or a later 4.x".format(*VERSION_MIN)
_CURE = f"You can also install {_WANTED} yourself, and set GODOT to its executable."


@dataclass(frozen=True)
class Engine:
    executable: Path
    version: str
    origin: str

    def variables(self) -> dict[str, str]:
        """Return what every run of this engine should have in its environment."""
        # Servers in containers run as root, and that warning would open every log.
        return {"GODOT_SILENCE_ROOT_WARNING": "1", **debian.font_variables(self.executable)}


@dataclass(frozen=True)
class _Download:
    entry: cache.Entry
    executable: str
    origin: str

    def ensure(self) -> Engine:
        return _examine(self.entry.ensure() / self.executable, self.origin)


def find() -> Engine | None:
    """Return the engine to use, if that takes no download."""
    if chosen := os.environ.get("GODOT"):
        path = Path(shutil.which(chosen) or chosen).expanduser().absolute()
        try:
            return _examine(path, "GODOT")
        except SetupError as error:
            raise SetupError(f"{error}\nSet GODOT to {_WANTED}, or unset it.") from error
    for found in filter(None, map(shutil.which, NAMES_ON_PATH)):
        try:
            return _examine(Path(found).absolute(), "PATH")
        except SetupError:
            continue  # Most likely a Godot 3, kept for other projects.
    for download in _downloads():
        if download.entry.is_complete():
            try:
                return download.ensure()
            except SetupError as error:
                cure = f"Delete {download.entry.path}, and it will be fetched again."
                raise SetupError(f"{error}\n{cure}") from error
    return None


def ensure() -> Engine:
    if engine := find():
        return engine
    lines: list[str] = []
    for download in _downloads():
        try:
            return download.ensure()
        except CacheError:
            raise
        except SetupError as error:
            # With no network every route fails alike, and the cure is worth reading only once.
            latest = str(error).splitlines()
            lines = [line for line in lines if line not in latest] + latest
    reasons = lines or ["Godot publishes no build for this kind of computer."]
    raise SetupError("\n".join([*reasons, _CURE]))


def _examine(executable: Path, origin: str) -> Engine:
    try:
        answer = subprocess.run(
            [executable, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=VERSION_WAIT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = getattr(error, "strerror", "it does not answer")
        raise SetupError(f"cannot start {executable}: {reason}.") from error
    version = re.search(r"^(\d+)\.(\d+)\.\S+", answer.stdout, re.MULTILINE)
    if not version:
        said = (answer.stderr or answer.stdout).strip()[:200]
        raise SetupError(f"{executable} does not report a Godot version; it says {said!r}.")
    if not VERSION_MIN <= (int(version[1]), int(version[2])) < (5, 0):
        raise SetupError(f"{executable} is Godot {version[0]}.")
    return Engine(executable, version[0], origin)


def _downloads() -> list[_Download]:
    """List the ways to fetch an engine for this computer, the best first."""
    mirror = os.environ.get("CONSTRICTOR_GODOT_URL", "").rstrip("/")
    downloads = []
    if debian.is_available() and not mirror:
        downloads.append(_from_debian())
    if build := host.own_official_build(OFFICIAL_TAG):
        downloads.append(_from_release(mirror or OFFICIAL_URL, build))
    return downloads


def _from_debian() -> _Download:
    executable, origin = "bin/godot", "Debian's packages"

    def make(folder: Path) -> None:
        debian.unpack_godot(folder)
        _examine(folder / executable, origin)

    title = f"fetching Godot from {origin}"
    depends_on = (debian.GODOT_SUITE, debian.LAYOUT, VERSION_MIN)
    return _Download(cache.Entry("godot-debian", depends_on, title, 1200, make), executable, origin)


def _from_release(url: str, build: host.OfficialBuild) -> _Download:
    origin = "the official release"

    def make(folder: Path) -> None:
        from . import official  # Its HTTP and TLS imports would slow every warm start.

        official.unpack(url, build.archive, folder)
        executable = folder / build.executable
        if not executable.is_file():
            raise SetupError(f"{build.archive} holds no {build.executable}.")
        executable.chmod(0o755)
        _examine(executable, origin)

    title = f"downloading Godot {OFFICIAL_TAG}"
    entry = cache.Entry("godot-official", (build.archive,), title, 600, make)
    return _Download(entry, build.executable, origin)
