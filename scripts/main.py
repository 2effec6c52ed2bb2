"""Reads the command line, and opens the scene that runs the command."""

from argparse import Namespace

from constrictor.config.command_line import needs_window, parse
from godot import OS, Node, PackedScene, TranslationServer, exposed, load
from scripts.system import mod_watchdog, output

WINDOW_SCENE = "res://scenes/app.tscn"
WORKER_SCENE = "res://scenes/tournament/worker.tscn"
HEADLESS_SCENES = {
    "server": "res://scenes/server.tscn",
    "servers": "res://scenes/servers.tscn",
    "join": "res://scenes/headless_client.tscn",
    "swarm": "res://scenes/swarm.tscn",
    "replay": "res://scenes/replay/checker.tscn",
    "tournament": "res://scenes/tournament/tournament.tscn",
    "bake": "res://scenes/maps/tools/bake.tscn",
    "pack": "res://scenes/maps/tools/bake.tscn",
}


@exposed
class Main(Node):
    def _ready(self) -> None:
        options = parse(_arguments())
        mod_watchdog.install()
        if options.command == "rules":
            from scripts.mechanics import print_rules  # No other command should wait for it.

            self.get_tree().quit(print_rules.run_command(options))
            return
        output.install()
        TranslationServer.set_locale("en")  # Or the computer's own would mirror the layout.
        command = load(_scene_for(options), PackedScene).instantiate()
        setattr(command, "options", options)  # noqa: B010 - each scene's script declares it
        self.add_child(command)


def _arguments() -> list[str]:
    """A double-click on a macOS app starts the engine itself, which no starter has told a thing."""
    return OS.get_cmdline_user_args() or (["server"] if OS.has_feature("dedicated_server") else [])


def _scene_for(options: Namespace) -> str:
    if options.command == "server" and options.tournament_worker:
        return WORKER_SCENE
    return WINDOW_SCENE if needs_window(options) else HEADLESS_SCENES[options.command]
