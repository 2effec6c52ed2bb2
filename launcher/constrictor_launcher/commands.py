"""Read the `constrictor` command line, and do what it says."""

import argparse
import os

from constrictor.config import command_line

from . import (
    addon,
    checks,
    doctor,
    environments,
    game_start,
    host,
    inspector,
    installed,
    new_project,
    packages,
    project,
    project_commands,
    relay,
)
from .steps import SetupError, say

_OWN_COMMANDS = {
    "bench": "run benchmarks: bench [NAME ...]; with no name, our server against a stock one",
    "test": "run every check; with ARGS, only pytest ARGS",
}
_FORWARDING_COMMANDS = (*project_commands.FORWARDING_COMMANDS, *_OWN_COMMANDS)
_CLONE_COMMANDS = ("editor", "test", "bench", *packages.COMMANDS)
"""A wheel has no tests, and work saved in its copy of the project would go with the cache."""
_PRINT_RULES = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from constrictor.config.print_rules import print_rules
config, *mods = (pathlib.Path(path) if path else None for path in sys.argv[2:])
sys.exit(print_rules(config, mods))
"""
_EXPORT_CSV = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from constrictor.replay.csv_export import export_csv
sys.exit(export_csv(*map(pathlib.Path, sys.argv[2:])))
"""


def main() -> int:
    return project_commands.run_guarded(_dispatch)


def _add_own_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    new_project.add_command(commands)
    addon.add_command(commands)
    commands.add_parser("relay", help=relay.SUMMARY)
    project_commands.add_commands(commands)
    for name, summary in _OWN_COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary)


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["relay"]:
        relay.start(arguments[1:])  # It reads its own flags.
    arguments, forwarded = project_commands.split(arguments, _FORWARDING_COMMANDS)
    options = command_line.parse(arguments, command_line.build_parser(_add_own_commands))
    if options.command in packages.COMMANDS and options.project:
        return packages.run_command(options.project, options)
    if installed.is_wheel() and options.command in _CLONE_COMMANDS:
        raise SetupError(f"`{options.command}` is for working on the game. Run it in a clone.")
    if installed.is_wheel() and options.command == "doctor":
        copy = installed.project_copy()
        return doctor.report(copy.path if copy.is_complete() else installed.BUNDLE)
    if options.debug and options.command not in (None, *command_line.GAME_COMMANDS):
        raise SetupError(f"--debug is for the game's commands, and not for `{options.command}`.")
    root = project.locate()

    match options.command:
        case "setup":
            project.prepare(root, with_maps=True)
            say("Set-up is complete.")
            return 0
        case "addon":
            addon.pack(root, options.out, options.platform)
            return 0
        case "new":
            new_project.create(root, options.folder)
            return 0
        case "test":
            return checks.run_pytest(root, forwarded) if forwarded else checks.run_all(root)
        case "bench":
            project.prepare(root)
            search_path = os.pathsep.join(map(str, (root, root / "python")))
            python = environments.ensure(root, "game")
            host.become([python, "-m", "benchmarks", *forwarded], {"PYTHONPATH": search_path})
        case "rules" if not options.map and inspector.is_untouched(root):
            python = environments.ensure(root, "game")
            files = [options.config or "", *options.mod]
            host.become([python, "-Ic", _PRINT_RULES, root / "python", *files], {})
        case "replay" if options.csv and not (options.verify or options.report):
            python, files = environments.ensure(root, "game"), [options.file, options.csv]
            host.become([python, "-Ic", _EXPORT_CSV, root / "python", *files], {})
        case command if command in project_commands.COMMANDS:
            return project_commands.run_command(root, options, forwarded)
        case _:
            for_engine = game_start.engine_arguments(options, arguments, host.has_display())
            project_commands.start_engine(root, for_engine)
