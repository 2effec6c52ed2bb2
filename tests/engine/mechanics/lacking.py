"""Starts the server's scene with one of its nodes deleted."""

from constrictor.config.command_line import parse
from godot import OS, SceneTree, exposed, load


@exposed
class Lacking(SceneTree):
    def _initialize(self):
        server = load("res://scenes/server.tscn").instantiate()
        server.get_node(OS.get_cmdline_user_args()[0]).free()
        server.options = parse(["server", "--bind", "127.0.0.1", "--port", "0", "--map", "arena"])
        self.root.add_child(server)
