"""The winner's moment: the word and the confetti, before the scoreboard comes."""

from constrictor.client.view import View, ViewEvent
from constrictor.interface import standings
from constrictor.shared.events import Ended
from constrictor.wire.messages import Lobby, Started
from godot import Control, CPUParticles2D, Label, Timer, Vector2, exposed, onready
from scripts.interface.hud.style import Style

SHOWN_S = 3.0


@exposed
class Victory(Control):
    is_showing = False
    """While it is, the scoreboard waits."""

    _band = onready("Band", Control)
    _confetti = onready("Confetti", CPUParticles2D)
    _timer = onready("Timer", Timer)

    def _ready(self) -> None:
        self._timer.timeout.connect(self._make_way)

    def clear(self) -> None:
        self._make_way()
        self._confetti.emitting = self.visible = False

    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        if isinstance(event, Started | Lobby):
            self.clear()
        elif isinstance(event, Ended) and view.player in event.winners:
            self.get_node_as("%Title", Label).self_modulate = style.colour("own")
            self.get_node_as("%Detail", Label).text = standings.triumph(view)
            self._confetti.position = Vector2(self.size.x / 2, -20)
            self._confetti.emission_rect_extents = Vector2(self.size.x / 2, 10)
            self._confetti.emitting = not style.settings.reduced_effects
            self.is_showing = self._band.visible = self.visible = True
            self._timer.start(min(SHOWN_S, max(view.rules.server.results_s / 3, 0.1)))

    def _make_way(self) -> None:
        self.is_showing = self._band.visible = False
