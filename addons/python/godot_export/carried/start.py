"""Runs first in an exported build: works out the engine's arguments, then becomes the engine.

A Linux build may carry a C library. Its engine then names its loader by a relative path: started in
runtime/system it gets the build's, and started in / it gets the computer's own.
"""

import json
import os
import runpy
import site
import sys
from pathlib import Path

RUNTIME = Path(__file__).resolve().parent
SETTINGS = json.loads((RUNTIME / "start.json").read_bytes())
ENGINE = RUNTIME.parent / SETTINGS["engine"]
# The loader reads $ORIGIN as the running program's folder, so other programs are not affected.
OWN_LIBRARIES = "$ORIGIN/runtime/libraries"
SYSTEM_LIBRARIES = "$ORIGIN/runtime/system"


def main() -> None:
    caller, *arguments = sys.argv[1:]
    if sys.platform == "win32":
        os.add_dll_directory(sys.base_prefix)  # Python's libraries are not beside the starter.
        windows = runpy.run_path(str(RUNTIME / "start_on_windows.py"))
        windows["start"](ENGINE, arguments, lambda: engine_arguments(arguments, caller))
    arguments = engine_arguments(arguments, caller)
    environment = choose_libraries(arguments) if SETTINGS["glibc"] else dict(os.environ)
    sys.stdout.flush()
    os.execve(ENGINE, [str(ENGINE), *arguments], environment)


def engine_arguments(arguments: list[str], caller: str) -> list[str]:
    os.environ["GODOT_SILENCE_ROOT_WARNING"] = "1"  # Servers in containers often run as root.
    if (hook := RUNTIME / "project_start.py").exists():
        site.addsitedir(str(RUNTIME / "packages"))
        start = runpy.run_path(str(hook))["start"]
        started: list[str] = start(arguments, caller, SETTINGS["is_dedicated_server"])
        return started
    return with_user_arguments(arguments)


def with_user_arguments(arguments: list[str]) -> list[str]:
    """Repeat after `--` what the engine does not know, which is where `run.py` puts a flag."""
    end = next((at for at, word in enumerate(arguments) if word in ("--", "++")), len(arguments))
    words, unknown = iter(arguments[:end]), []
    for word in words:
        takes_value = SETTINGS["engine_flags"].get(word.partition("=")[0])
        if takes_value is None:
            unknown.append(word)
        elif takes_value:
            next(words, None)
    return [*arguments[:end], "--", *unknown, *arguments[end + 1 :]] if unknown else arguments


def choose_libraries(arguments: list[str]) -> dict[str, str]:
    """Return the engine's environment."""
    if not os.path.exists("/etc/fonts/fonts.conf"):
        os.environ.setdefault("FONTCONFIG_FILE", str(RUNTIME / "fonts.conf"))
    draws = "--headless" not in arguments and not SETTINGS["is_dedicated_server"]
    if draws and system_is_newer():
        os.chdir("/")
        return with_libraries(OWN_LIBRARIES)
    return with_libraries(OWN_LIBRARIES, SYSTEM_LIBRARIES)


def with_libraries(*folders: str) -> dict[str, str]:
    inherited = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    return {**os.environ, "LD_LIBRARY_PATH": ":".join(dict.fromkeys([*folders, *inherited]))}


def system_is_newer() -> bool:
    """Graphics drivers are the computer's own, and need libraries at least as new as it has.

    So the newer set must win: ours on an older computer, and its own on a newer one.
    """
    import subprocess  # Slow to import, and a server never needs it.

    try:
        answer = subprocess.run(["getconf", "GNU_LIBC_VERSION"], capture_output=True, text=True)
        if [int(part) for part in answer.stdout.split()[1].split(".")[:2]] < SETTINGS["glibc"]:
            return False
        trial = [str(ENGINE), "--version"]
        environment = with_libraries(OWN_LIBRARIES)
        return not subprocess.run(trial, cwd="/", env=environment, capture_output=True).returncode
    except (OSError, ValueError, IndexError):
        return False


if __name__ == "__main__":
    main()
