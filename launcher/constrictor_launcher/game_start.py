"""From the game's command line to the engine's.

An export carries this one file as its start script, so it imports nothing of the launcher's.
"""

import argparse
import os
import shlex
import sys

from constrictor.config import command_line

BOT_MATCH = "server --bind 127.0.0.1 --port 0 --bots 15 --min-players 0 --matches 1 --fast"


def engine_arguments(
    options: argparse.Namespace, arguments: list[str], has_display: bool
) -> list[str]:
    windowed = command_line.needs_window(options)
    if windowed and not has_display:
        if options.command:
            cure = "--verify, --report or --csv" if options.command == "replay" else "--headless"
            sys.exit(f"constrictor: there is no display to open the game on. Add {cure}.")
        print("There is no display, so bots will play a match here.", file=sys.stderr, flush=True)
        windowed, arguments = False, BOT_MATCH.split()
    if options.command == "server":
        # Or glibc gives each thread a heap, and those creep upwards as maps come and go. The
        # engine has threads before any script runs, so it is too late to say so from one.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    if getattr(options, "mod", None) or getattr(options, "bot", None):
        os.environ.update(command_line.MOD_ENVIRONMENT)
    debug = [f"--python-debug={options.debug_port}"] if options.debug else []
    return [*([] if windowed else ["--headless"]), *debug, "--no-header", "--", *arguments]


def start(arguments: list[str], caller_folder: str, is_dedicated_server: bool) -> list[str]:
    """Return the engine's arguments in an exported build, or answer the user and exit."""
    os.environ["CONSTRICTOR_CWD"] = caller_folder
    is_linux = sys.platform == "linux"
    if is_dedicated_server and not arguments and not is_linux:
        arguments = ["server"]  # It was double-clicked.
    parser = command_line.build_parser()
    options = command_line.parse(arguments, parser)
    if is_dedicated_server and command_line.needs_window(options):
        parser.error("this is the server build, which opens no window. Try `constrictor server`")
    try:
        # Taken out, or the servers that the game starts would get them too.
        text = os.environ.pop("CONSTRICTOR_GODOT_FLAGS", "")
        flags = shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text)
    except ValueError as error:
        sys.exit(f"constrictor: cannot read CONSTRICTOR_GODOT_FLAGS: {error}.")
    has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return [*flags, *engine_arguments(options, arguments, has_display or not is_linux)]
