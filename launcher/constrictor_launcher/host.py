"""Everything that differs between Linux, Windows and macOS. No other module asks which it is."""

import os
import platform
import re
import shlex
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, NoReturn

from .steps import Command, SetupError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


class OfficialBuild(NamedTuple):
    archive: str
    executable: str
    """Its path inside the archive."""


def default_cache_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home(), "constrictor", "Cache")
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/constrictor"
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "constrictor"


def debian_codename() -> str | None:
    """Return the release's name on Debian itself: its derivatives have other archives."""
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return None
    return (release.get("VERSION_CODENAME") or "sid") if release["ID"] == "debian" else None


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def system() -> str:
    return {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def machine() -> str:
    """Name the processor that this Python was built for, which the engine must share.

    On Arm Windows, `platform.machine()` says ARM64 even to an emulated x64 Python.
    """
    if sys.platform == "win32":
        return {"win-amd64": "x86_64", "win-arm64": "arm64"}.get(sysconfig.get_platform(), "x86")
    return {"aarch64": "arm64"}.get(platform.machine(), platform.machine())


def godot_data_folder() -> Path:
    """Where the user's own editor keeps export templates."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home(), "Godot")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Godot"
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".local/share") / "godot"


def without_console_wrapper(godot: Path) -> Path:
    """Ctrl-C kills Windows's wrapper, which takes the engine along before it can stop in order."""
    engine = godot.with_name(re.sub(r"(?i)[._ ]?console\.exe$", ".exe", godot.name))
    return engine if engine.is_file() else godot


def environment_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def python_command() -> str:
    """What people here type to start Python."""
    return "py" if sys.platform == "win32" else "python3"


def compiler_names() -> tuple[str, ...]:
    """Name the compilers that take GCC's options. Microsoft's does not, so Zig stands in."""
    return ("gcc", "clang") if sys.platform == "win32" else ("cc", "gcc", "clang")


def words_of_variable(name: str) -> list[str]:
    """Split an environment variable into words, as this system's shell would."""
    text = os.environ.get(name, "")
    try:
        return shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text)
    except ValueError as error:
        raise SetupError(f"cannot read {name}, which is {text!r}: {error}.") from error


def user_path(text: str) -> Path:
    """Read a path from the command line. Windows's shells leave `~` to the program."""
    return Path(os.path.expanduser(text)).absolute()


def join_words(command: list[str]) -> str:
    """Quote a command as this system's shell would need it."""
    return subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)


def libpython_candidates() -> list[Path]:
    setting = sysconfig.get_config_var
    major, minor = sys.version_info[:2]
    if sys.platform == "win32":
        return [Path(sys.base_prefix, f"python{major}{minor}.dll")]
    if sys.platform == "darwin":
        name = f"libpython{setting('LDVERSION')}.dylib"
        return [Path(sys.base_prefix, "lib", name), Path(sys.base_prefix, "Python")]
    # Not INSTSONAME: that is the static library where, as on Conda, the interpreter links that.
    name = f"libpython{setting('LDVERSION')}.so.1.0"
    folders = [Path(setting("LIBDIR")), Path(sys.base_prefix, "lib")]
    return [folder / part / name for folder in folders for part in ("", setting("MULTIARCH") or "")]


def python_cure() -> str:
    """Say how to get a Python with pip, headers and a shared library."""
    if Path(sys.base_prefix, "conda-meta").is_dir():
        package = f"libpython={sysconfig.get_python_version()}"  # Or conda may pick another's.
        return f'Add its libpython package: conda install -p "{sys.base_prefix}" {package}'
    if sys.platform in ("win32", "darwin"):
        return "Install Python from python.org, and start run.py with that."
    return (
        "On Ubuntu: sudo apt install python3-venv python3-dev. "
        "On Fedora: sudo dnf install python3-devel. "
        "If you built Python yourself, configure it with --enable-shared."
    )


def official_build(tag: str) -> OfficialBuild | None:
    """Name Godot's download for this computer, if it has one."""
    stem, processor = f"Godot_v{tag}", machine()
    if processor not in ("x86_64", "arm64"):
        return None
    if sys.platform == "darwin":
        return OfficialBuild(f"{stem}_macos.universal.zip", "Godot.app/Contents/MacOS/Godot")
    if sys.platform == "win32":
        name = f"{stem}_{'windows_arm64' if processor == 'arm64' else 'win64'}"
        return OfficialBuild(f"{name}.exe.zip", f"{name}.exe")
    name = f"{stem}_linux.{processor}"
    return OfficialBuild(f"{name}.zip", name) if sys.platform == "linux" else None


def private_editor_variables(folder: Path) -> dict[str, str]:
    """Return variables that keep a run of the editor away from the user's own editor settings."""
    if sys.platform == "win32":
        names = ["APPDATA", "LOCALAPPDATA"]
    elif sys.platform == "darwin":
        names = ["HOME"]
    else:
        names = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"]
    return dict.fromkeys(names, str(folder))


def try_lock(descriptor: int) -> bool:
    """Lock a file until it is closed or its holders die. Return False if another process has it."""
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.set_inheritable(descriptor, True)
    except (BlockingIOError, PermissionError):
        return False
    return True


def fill_closed_streams() -> None:
    """Or the first files that the game opens would take their places, and be printed into."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            setattr(sys, name, stream := open(os.devnull, "w" if descriptor else "r"))  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)


def become(command: Command, variables: Mapping[str, str]) -> NoReturn:
    """Hand this process over to `command`, so that signals and the exit code are its own."""
    environment = {**os.environ, **variables}
    sys.stdout.flush()
    if sys.platform == "win32":
        # Windows has no exec. Ctrl-C reaches the whole console, so the child gets its own.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        # The engine is a windowed program, which gets only the streams that it is handed.
        sys.exit(subprocess.call(command, env=environment, stdin=0, stdout=1, stderr=2))
    os.execve(command[0], tuple(command), environment)
