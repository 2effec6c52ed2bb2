"""The real swarm, with no encryption: `swarm ...`."""

from benchmarks.plain_peer import stop_encrypting
from constrictor.config.command_line import parse
from godot import OS, exposed
from scripts.client.swarm import Swarm


@exposed
class PlainSwarm(Swarm):
    def _ready(self) -> None:
        stop_encrypting()
        self.options = parse(OS.get_cmdline_user_args())
        super()._ready()
