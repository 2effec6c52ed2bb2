"""What a node in the HUD may ask to be called for. Having the method is all it takes."""

from typing import Any, Protocol, runtime_checkable

from constrictor.client.view import View, ViewEvent
from godot import Camera3D, Node
from scripts.interface.hud.style import Style


@runtime_checkable
class Readout(Protocol):
    def refresh(self, view: View, style: Style) -> None:
        """Called ten times a second."""


@runtime_checkable
class Listener(Protocol):
    def hear(self, event: ViewEvent, view: View, style: Style) -> None:
        """Called for each message and each effect."""


@runtime_checkable
class Clearable(Listener, Protocol):
    def clear(self) -> None:
        """Called before another server's or recording's first frame."""


@runtime_checkable
class Styled(Protocol):
    def restyle(self, style: Style) -> None:
        """Called when the player's settings change."""


@runtime_checkable
class Animated(Protocol):
    def animate(self, view: View, camera: Camera3D, style: Style, delta: float) -> None:
        """Called on every frame of a match."""


def under(root: Node, kind: type) -> list[Any]:
    nodes = root.find_children("*", "", True, False)
    return [node for node in nodes if issubclass(type(node), kind)]
