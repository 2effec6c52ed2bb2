"""The real headless client with a scripted pilot: `PILOT join ...`. It logs the avatar it draws."""

from benchmarks import marksmanship
from constrictor.client.session import CommandSource
from constrictor.client.view import View
from constrictor.config.command_line import parse
from constrictor.core.arrays import Records
from godot import OS, exposed
from scripts.client.headless import HeadlessClient
from scripts.system.process import monotonic_us


@exposed
class ScriptedClient(HeadlessClient):
    def _ready(self) -> None:
        pilot, *arguments = OS.get_cmdline_user_args()
        self._pilot: CommandSource = getattr(marksmanship, pilot)()
        self.options = parse(arguments)
        super()._ready()

    def command(self, view: View) -> Records:
        return self._pilot.command(view)

    def framed(self) -> None:
        view = self.client.view
        if len(view.avatars):
            line = {"event": "avatar", "position": view.avatars["position"][0].tolist()}
            self._visit.log.write([line], view.now_us, monotonic_us())
