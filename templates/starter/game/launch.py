"""Acts on the command line as the game starts."""

import argparse

from game import rules
from game.connection import EVERY_ADDRESS, Connection
from game.ui.menu import Menu

from addons.constrictor_kit.network_debugger import NetworkDebugger
from godot import OS, DisplayServer, Engine, Node, export, exposed

DENSE_SCREEN_HEIGHT_PX = 1200


@exposed
class Launch(Node):
    connection = export(Connection)
    menu = export(Menu)
    debugger = export(NetworkDebugger)

    async def _ready(self) -> None:
        await self.get_parent().ready  # The game is ready only after its children.
        flags = self.read_flags()
        self.connection.port = flags.port
        self.connection.relay = self.menu.relay_field.text = flags.relay
        self.connection.relay_only |= flags.relay_only
        self.debugger.lag_ms = flags.lag
        self.debugger.jitter_ms = flags.jitter
        self.debugger.loss = flags.loss
        self.menu.name_field.text = rules.clean_name(flags.name)
        self.fit_window()
        if flags.host and DisplayServer.get_name() == "headless":
            self.serve(flags.host)
        elif flags.host:
            self.menu.host(flags.host)
        elif flags.join:
            self.menu.address_field.text = flags.join
            self.menu.join()

    def read_flags(self) -> argparse.Namespace:
        """The defaults are what the inspector shows."""
        parser = argparse.ArgumentParser(prog="game")
        parser.add_argument("--host", nargs="?", const=EVERY_ADDRESS, metavar="ADDRESS")
        parser.add_argument("--join", metavar="ADDRESS|CODE|INVITATION")
        parser.add_argument("--port", type=int, default=self.connection.port)
        parser.add_argument("--relay", default=self.connection.relay, metavar="HOST:PORT")
        parser.add_argument("--relay-only", action="store_true")
        parser.add_argument("--name", default=rules.DEFAULT_NAME)
        parser.add_argument("--lag", type=float, default=self.debugger.lag_ms, metavar="MS")
        parser.add_argument("--jitter", type=float, default=self.debugger.jitter_ms, metavar="MS")
        parser.add_argument("--loss", type=float, default=self.debugger.loss, metavar="SHARE")
        return parser.parse_args(OS.get_cmdline_user_args())

    def serve(self, address: str) -> None:
        """Be a dedicated server. It draws nothing, so one frame a tick is enough."""
        Engine.max_fps = Engine.physics_ticks_per_second
        if not self.connection.host(address, own_name=None):
            self.get_tree().quit(1)

    def fit_window(self) -> None:
        screen = DisplayServer.screen_get_size()
        if screen.y > DENSE_SCREEN_HEIGHT_PX and not Engine.is_embedded_in_editor():
            self.get_window().size = screen * 2 / 3
            self.get_window().move_to_center()
