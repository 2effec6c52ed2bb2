"""Read the command line, and do what it says."""

import argparse
import errno
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from constrictor import command_line

from . import cache, checks, doctor, environments, host, project
from .steps import DISK_CURE, SetupError, say

BOT_MATCH = shlex.split("server --bind 127.0.0.1 --port 0 --bots 15 --min-players 0 --matches 1")
EXIT_INTERRUPTED = 130
_OWN_COMMANDS = {
    "setup": "fetch and build whatever is missing, and start nothing",
    "doctor": "explain the state of the set-up",
    "editor": "open the project in the Godot editor",
    "godot": "run the engine on the project: godot -- ARGS",
    "test": "run every check; with ARGS, only pytest ARGS",
}
_FORWARDING_COMMANDS = ("editor", "godot", "test")
"""All that follows one of these is for another program."""
_PRINT_RULES = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from constrictor.rules_file import print_rules
sys.exit(print_rules(pathlib.Path(sys.argv[2]) if sys.argv[2] else None))
"""


def main() -> int:
    try:
        return _dispatch(sys.argv[1:])
    except SetupError as error:
        say(f"constrictor: {error}")
    except BrokenPipeError:
        pass  # Whoever was reading, such as `head`, has had enough.
    except OSError as error:
        say(f"constrictor: {error}")
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            say(DISK_CURE)
        elif error.errno in (errno.EACCES, errno.EROFS):
            say("Set-up writes inside the project. Use a clone that belongs to you.")
    except KeyboardInterrupt:
        say("constrictor: interrupted. It is safe to run the command again.")
        return EXIT_INTERRUPTED
    return 1


def _add_own_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    for name, summary in _OWN_COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)


def _dispatch(arguments: list[str]) -> int:
    # Absolute from here on: the tools that we start do not all stay in this folder.
    os.environ.update(CONSTRICTOR_CWD=os.getcwd(), CONSTRICTOR_CACHE=str(cache.folder()))
    forwarded: list[str] = []
    if arguments and arguments[0] in _FORWARDING_COMMANDS and arguments[1:] != ["--help"]:
        arguments, forwarded = arguments[:1], arguments[2 if arguments[1:2] == ["--"] else 1 :]
    options = command_line.parse(arguments, command_line.build_parser(_add_own_commands))
    root = project.locate()

    match options.command:
        case "setup":
            project.prepare(root)
            say("Set-up is complete.")
            return 0
        case "doctor":
            return doctor.report(root)
        case "test":
            return checks.run_pytest(root, forwarded) if forwarded else checks.run_all(root)
        case "rules":
            python = environments.ensure(root, "game")
            host.become([python, "-Ic", _PRINT_RULES, root / "python", options.config or ""], {})
        case "editor":
            if not host.has_display() and "--headless" not in forwarded:
                raise SetupError("the editor needs a display, and there is none.")
            _start_engine(root, ["--editor", *forwarded])
        case "godot":
            _start_engine(root, forwarded)
        case _:
            _start_game(root, options, arguments)


def _start_game(root: Path, options: argparse.Namespace, arguments: list[str]) -> NoReturn:
    windowed = command_line.needs_window(options)
    if windowed and not host.has_display():
        if options.command:
            raise SetupError("there is no display to open the game on. Add --headless.")
        say("There is no display, so bots will play a match here in the terminal.")
        windowed, arguments = False, [*BOT_MATCH, "--fast"]
    _start_engine(root, [*([] if windowed else ["--headless"]), "--no-header", "--", *arguments])


def _start_engine(root: Path, arguments: Sequence[str]) -> NoReturn:
    flags = host.words_of_variable("CONSTRICTOR_GODOT_FLAGS")
    godot = project.prepare(root)
    host.become([godot.executable, "--path", root, *flags, *arguments], godot.variables())
