"""The commands that suit any project on the binding. A project from `new` has only these."""

import argparse
import errno
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from . import cache, doctor, exporting, host, node_tests, packages, project
from .steps import DISK_CURE, SetupError, say

EXIT_INTERRUPTED = 130
FORWARDING_COMMANDS = ("editor", "godot")
"""All that follows one of these is for another program."""
_SUMMARIES = {
    "setup": "fetch and build whatever is missing, and start nothing",
    "doctor": "explain the state of the set-up",
    "editor": "open the project in the Godot editor",
    "godot": "run the engine on the project: godot -- ARGS",
}
COMMANDS = (*_SUMMARIES, *packages.COMMANDS, "export")


def main() -> int:
    return run_guarded(_dispatch)


def run_guarded(dispatch: Callable[[list[str]], int]) -> int:
    """Act on the command line, and turn what the user can put right into one message."""
    host.fill_closed_streams()
    try:
        # Absolute from here on: the tools that we start do not all stay in this folder.
        os.environ.update(CONSTRICTOR_CWD=os.getcwd(), CONSTRICTOR_CACHE=str(cache.folder()))
        if sys.argv[0].endswith(".py"):  # For messages that say what to type next.
            script = f'"{sys.argv[0]}"' if " " in sys.argv[0] else sys.argv[0]
            os.environ["CONSTRICTOR_COMMAND"] = f"{host.python_command()} {script}"
        return dispatch(sys.argv[1:])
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


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    for name, summary in _SUMMARIES.items():
        commands.add_parser(name, help=summary, description=summary)
    packages.add_commands(commands)
    exporting.add_command(commands)


def split(arguments: list[str], forwarding: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return our own arguments, and those for another program."""
    if arguments and arguments[0] in forwarding and arguments[1:] != ["--help"]:
        return arguments[:1], arguments[2 if arguments[1:2] == ["--"] else 1 :]
    return arguments, []


def run_command(root: Path, options: argparse.Namespace, forwarded: Sequence[str]) -> int:
    match options.command:
        case "setup":
            project.prepare(root)
            say("Set-up is complete.")
            return 0
        case "doctor":
            return doctor.report(root)
        case "export":
            exporting.export(root, options.out, options.platform, options.template, options.zip)
            return 0
        case "editor":
            if not host.has_display() and "--headless" not in forwarded:
                raise SetupError("the editor needs a display, and there is none.")
            start_engine(root, ["--editor", *forwarded])
        case "godot":
            start_engine(root, forwarded)
        case _:
            return packages.run_command(options.project or root, options)


def start_engine(root: Path, arguments: Sequence[str]) -> NoReturn:
    flags = host.words_of_variable("CONSTRICTOR_GODOT_FLAGS")
    godot = project.prepare(root)
    host.become([godot.executable, "--path", root, *flags, *arguments], godot.variables())


def _dispatch(arguments: list[str]) -> int:
    root = project.locate()
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        engines = [word for word in arguments if word == "--headless"]
        if not (engines or host.has_display()):
            raise SetupError("there is no display. To run without one, add `--headless`.")
        start_engine(root, [*engines, "--", *(word for word in arguments if word not in engines)])
    parser = argparse.ArgumentParser(
        description="Sets the project up. With no command, runs it, and passes it any flags."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    add_commands(commands)
    # Not among the shared commands, since Constrictor itself has a `test` of its own.
    commands.add_parser("test", help=node_tests.SUMMARY, description=node_tests.SUMMARY)
    own, forwarded = split(arguments, (*FORWARDING_COMMANDS, "test"))
    options = parser.parse_args(own)
    if options.command == "test":
        node_tests.run(root, forwarded)
    return run_command(root, options, forwarded)
