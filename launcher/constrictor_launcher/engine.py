"""Find a Godot that is new enough, or fetch one."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import cache, debian, host
from .steps import CacheError, SetupError, say

VERSION_MIN = (4, 6)
OFFICIAL_TAG = "4.6.3-stable"
"""The version that is tested."""
RELEASES_URL = "https://github.com/godotengine/godot/releases/download"
MIRROR = "CONSTRICTOR_GODOT_URL"
NAMES_ON_PATH = ("godot", "godot4")
VERSION_WAIT_S = 30
_WANTED = "Godot {}.{} or a later 4.x".format(*VERSION_MIN)
_CURE = f"You can also install {_WANTED} yourself, and set GODOT to its executable."


@dataclass(frozen=True)
class Engine:
    executable: Path
    version: str
    origin: str

    @property
    def is_tested(self) -> bool:
        """Patch releases keep to what their minor version does."""
        return self.version.split(".")[:2] == OFFICIAL_TAG.split(".")[:2]

    def caveat(self) -> str:
        tested = OFFICIAL_TAG.partition("-")[0]
        notice = f"Godot {self.version} is in use, and this has been tested only with {tested}."
        return "" if self.is_tested else notice

    def variables(self) -> dict[str, str]:
        """Return what every run of this engine should have in its environment."""
        # Servers in containers run as root, and that warning would open every log.
        return {"GODOT_SILENCE_ROOT_WARNING": "1", **debian.font_variables(self.executable)}


@dataclass(frozen=True)
class _Download:
    entry: cache.CacheEntry
    executable: str
    origin: str

    def ensure(self) -> Engine:
        return examine(self.entry.ensure() / self.executable, self.origin)


def find() -> Engine | None:
    """Return the engine to use, if that takes no download."""
    if chosen := os.environ.get("GODOT"):
        path = Path(shutil.which(chosen) or chosen).expanduser().absolute()
        try:
            return examine(path, "GODOT")
        except SetupError as error:
            raise SetupError(f"{error}\nSet GODOT to {_WANTED}, or unset it.") from error
    if tested := next((engine for engine in _at_hand() if engine.is_tested), None):
        return tested
    return next(_at_hand(), None) if _settlement().exists() else None


def ensure() -> Engine:
    """An untested version is used only if the tested one cannot be had."""
    if engine := find():
        return engine
    lines: list[str] = []
    for download in _downloads():
        try:
            if (engine := download.ensure()).is_tested:
                return engine
        except CacheError:
            raise
        except SetupError as error:
            # With no network every route fails alike, and the cure is worth reading only once.
            latest = str(error).splitlines()
            lines = [line for line in lines if line not in latest] + latest
    if engine := next(_at_hand(), None):
        say("\n".join([f"Godot {OFFICIAL_TAG} could not be fetched.", *lines]))
        _settlement().parent.mkdir(parents=True, exist_ok=True)
        _settlement().touch()
        return engine
    reasons = lines or ["Godot publishes no build for this kind of computer."]
    raise SetupError("\n".join([*reasons, _CURE]))


def _at_hand() -> Iterator[Engine]:
    for found in filter(None, map(shutil.which, NAMES_ON_PATH)):
        with suppress(SetupError):  # Most likely a Godot 3, kept for other projects.
            yield examine(Path(found).absolute(), "PATH")
    for download in _downloads():
        if download.entry.is_complete():
            try:
                yield download.ensure()
            except SetupError as error:
                cure = f"Delete {download.entry.path}, and it will be fetched again."
                raise SetupError(f"{error}\n{cure}") from error


def _settlement() -> Path:
    """There once the tested version could not be fetched, so that not every start tries again."""
    return cache.folder() / f"without-godot-{OFFICIAL_TAG}"


def examine(executable: Path, origin: str) -> Engine:
    executable = host.without_console_wrapper(executable)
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


def release_url(tag: str) -> str:
    return os.environ.get(MIRROR, "").rstrip("/") or f"{RELEASES_URL}/{tag}"


def _downloads() -> list[_Download]:
    """List the ways to fetch an engine for this computer, the best first."""
    downloads = []
    if host.debian_codename() and not os.environ.get(MIRROR):
        downloads.append(_from_debian())
    if build := host.official_build(OFFICIAL_TAG):
        downloads.append(_from_release(release_url(OFFICIAL_TAG), build))
    return downloads


def _from_debian() -> _Download:
    executable, origin = "bin/godot", "Debian's packages"

    def make(folder: Path) -> None:
        debian.unpack_godot(folder)
        examine(folder / executable, origin)

    title = f"fetching Godot from {origin}"
    depends_on = (debian.GODOT_SUITE, debian.LAYOUT, VERSION_MIN)
    entry = cache.CacheEntry("godot-debian", depends_on, title, 1200, make)
    return _Download(entry, executable, origin)


def _from_release(url: str, build: host.OfficialBuild) -> _Download:
    origin = "the official release"

    def make(folder: Path) -> None:
        from . import official  # Its HTTP and TLS imports would slow every warm start.

        official.unpack(url, build.archive, folder)
        executable = folder / build.executable
        if not executable.is_file():
            raise SetupError(f"{build.archive} holds no {build.executable}.")
        executable.chmod(0o755)
        examine(executable, origin)

    title = f"downloading Godot {OFFICIAL_TAG}"
    entry = cache.CacheEntry("godot-official", (build.archive,), title, 600, make)
    return _Download(entry, build.executable, origin)
