"""`join --headless`: a client with no window, which exits when its connection ends."""

from argparse import Namespace

from constrictor.client.view import View
from constrictor.core.arrays import Records
from constrictor.mods.faults import ModError
from constrictor.shared.commands import Intent
from constrictor.shared.events import Ended
from godot import Engine, Node, exposed
from scripts.client.client import Client
from scripts.client.join_options import visit_from
from scripts.system.process import fail, on_stop_signal, pace_by_hand

DEFAULT_FPS = 60


@exposed
class HeadlessClient(Node):
    options: Namespace

    def _ready(self) -> None:
        self._stopping = False
        on_stop_signal(self._stop)
        self.client = self.get_node_as("Client", Client)
        try:
            self._visit = visit_from(self.options, self)
        except OSError as error:
            fail(self, f"cannot write {error.filename}: {error.strerror}")
            return
        except (ValueError, ModError) as error:
            fail(self, str(error), 2)
            return
        self.client.progressed.connect(print)
        self.client.interrupted.connect(print)
        self.client.joined.connect(self._joined)
        self.client.framed.connect(self.framed)
        self.client.left.connect(self._left)
        self.client.join(self._visit)

    def command(self, view: View) -> Records:
        """Without --autopilot, stand still."""
        return Intent().command()

    def framed(self) -> None:
        view = self.client.view
        for result in view.events:
            if isinstance(result, Ended):
                winners = ", ".join(view.name_of(player) for player in result.winners)
                print(f"Winner: {winners}" if winners else "The match ended with no winner")

    def _process(self, delta: float) -> None:
        if self._stopping:
            self.client.leave()

    def _stop(self) -> None:
        self._stopping = True

    def _joined(self) -> None:
        pace_by_hand()
        Engine.max_fps = self.options.fps or DEFAULT_FPS
        print(self.client.arrival())

    def _left(self, reason: str, is_error: bool) -> None:
        self._visit.log.close()
        if is_error:
            fail(self, reason)
        else:
            print(reason)
            self.get_tree().quit()
