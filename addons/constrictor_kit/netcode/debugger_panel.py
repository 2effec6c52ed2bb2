"""What a `NetworkDebugger` shows."""

from collections.abc import Sequence
from typing import NamedTuple

from constrictor_kit.bad_link import PERFECT, Conditions
from godot import Control, Label, MarginContainer, Vector2, exposed


class Correction(NamedTuple):
    body: str
    property: str
    error: float


def _rate(bytes_per_s: float) -> str:
    return f"{bytes_per_s / 1000:.1f} kB/s" if bytes_per_s >= 1000 else f"{bytes_per_s:.0f} B/s"


@exposed
class DebuggerPanel(MarginContainer):
    def show_traffic(self, ping_s: float, bytes_per_s: Vector2) -> None:
        self._say("%Ping", f"{ping_s * 1000:.0f} ms" if ping_s else "-")
        self._say("%Up", _rate(bytes_per_s.x))
        self._say("%Down", _rate(bytes_per_s.y))

    def show_conditions(self, added: Conditions) -> None:
        text = f"{added.round_trip_ms:.0f} ms, ±{added.jitter_ms:.0f} ms, {added.loss:.0%} loss"
        self._say("%Added", "nothing" if added == PERFECT else text)

    def show_corrections(self, count: int, latest: Sequence[Correction]) -> None:
        self._say("%Corrections", str(count))
        self._say("%Causes", "\n".join(f"{one.body}.{one.property}" for one in latest))
        self._say("%Errors", "\n".join(f"{one.error:.3g}" for one in latest))

    def show_note(self, text: str) -> None:
        self._say("%Note", text)

    def move_to(self, corner: int) -> None:
        """Call it last, since it fits the panel to its text. `corner` is a layout preset."""
        self.set_anchors_and_offsets_preset(corner, Control.PRESET_MODE_MINSIZE)
        self.show()

    def _say(self, path: str, text: str) -> None:
        label = self.get_node_as(path, Label)
        label.text, label.visible = text, bool(text)
