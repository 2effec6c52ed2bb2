"""Read the command line, and do what it says."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from constrictor import command_line

from . import (
    cache,
    checks,
    doctor,
    environments,
    exporting,
    game_start,
    host,
    installed,
    packages,
    project,
)
from .steps import DISK_CURE, SetupError, say

EXIT_INTERRUPTED = 130
_OWN_COMMANDS = {
    "setup": "fetch and build whatever is missing, and start nothing",
    "doctor": "explain the state of the set-up",
    "editor": "open the project in the Godot editor",
    "godot": "run the engine on the project: godot -- ARGS",
    "bench": "run benchmarks: bench [NAME ...]; with no name, our server against a stock one",
    "test": "run every check; with ARGS, only pytest ARGS",
}
_FORWARDING_COMMANDS = ("editor", "godot", "test", "bench")
"""All that follows one of these is for another program."""
_CLONE_COMMANDS = ("editor", "test", "bench", *packages.COMMANDS)
"""A wheel has no tests, and work saved in its copy of the project would go with the cache."""
_PRINT_RULES = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from constrictor.rules_file import print_rules
config, *mods = (pathlib.Path(path) if path else None for path in sys.argv[2:])
sys.exit(print_rules(config, mods))
"""


def main() -> int:
    host.fill_closed_streams()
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
    packages.add_commands(commands)
    exporting.add_command(commands)


def _dispatch(arguments: list[str]) -> int:
    # Absolute from here on: the tools that we start do not all stay in this folder.
    os.environ.update(CONSTRICTOR_CWD=os.getcwd(), CONSTRICTOR_CACHE=str(cache.folder()))
    forwarded: list[str] = []
    if arguments and arguments[0] in _FORWARDING_COMMANDS and arguments[1:] != ["--help"]:
        arguments, forwarded = arguments[:1], arguments[2 if arguments[1:2] == ["--"] else 1 :]
    options = command_line.parse(arguments, command_line.build_parser(_add_own_commands))
    if options.command in packages.COMMANDS and options.project:
        return packages.run_command(options.project, options)
    if installed.is_wheel() and options.command in _CLONE_COMMANDS:
        raise SetupError(f"`{options.command}` is for working on the game. Run it in a clone.")
    if installed.is_wheel() and options.command == "doctor":
        copy = installed.project_copy()
        return doctor.report(copy.path if copy.is_complete() else installed.BUNDLE)
    root = project.locate()

    match options.command:
        case "setup":
            project.prepare(root, with_maps=True)
            say("Set-up is complete.")
            return 0
        case "doctor":
            return doctor.report(root)
        case "test":
            return checks.run_pytest(root, forwarded) if forwarded else checks.run_all(root)
        case "bench":
            project.prepare(root)
            search_path = os.pathsep.join(map(str, (root, root / "python")))
            python = environments.ensure(root, "game")
            host.become([python, "-m", "benchmarks", *forwarded], {"PYTHONPATH": search_path})
        case "add" | "remove" | "lock":
            return packages.run_command(root, options)
        case "export":
            return exporting.run_command(root, options)
        case "rules":
            python = environments.ensure(root, "game")
            files = [options.config or "", *options.mod]
            host.become([python, "-Ic", _PRINT_RULES, root / "python", *files], {})
        case "editor":
            if not host.has_display() and "--headless" not in forwarded:
                raise SetupError("the editor needs a display, and there is none.")
            _start_engine(root, ["--editor", *forwarded])
        case "godot":
            _start_engine(root, forwarded)
        case _:
            _start_engine(root, game_start.engine_arguments(options, arguments, host.has_display()))


def _start_engine(root: Path, arguments: Sequence[str]) -> NoReturn:
    flags = host.words_of_variable("CONSTRICTOR_GODOT_FLAGS")
    godot = project.prepare(root)
    host.become([godot.executable, "--path", root, *flags, *arguments], godot.variables())
