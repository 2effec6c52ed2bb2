"""How a node joins its game's `Replication`: by entering the tree, with no autoload."""

from typing import Any

from addons.constrictor_kit.editing import rest_in_editor
from addons.constrictor_kit.netcode.replication import Replication, replication_of
from addons.constrictor_kit.netcode.ticks import frame_time_us
from addons.constrictor_kit.network_clock import NetworkClock
from constrictor_kit.timed import SECOND_US
from godot import Callable, Engine


class NetcodeMember:
    """A mixin for a node of any class."""

    replication: Replication | None = None
    """Set from the end of the frame in which the node enters the tree, until it leaves."""

    def attach(self, replication: Replication) -> None:
        """Called on joining. The scene around the node is ready, and has its final names."""

    def detach(self, replication: Replication) -> None:
        """Called on leaving."""

    @staticmethod
    def time_on(clock: NetworkClock | None) -> float:
        return clock.now() if clock else frame_time_us() / SECOND_US

    def _ready(self: Any) -> None:
        rest_in_editor(self)

    def _enter_tree(self) -> None:
        if not Engine.is_editor_hint():
            Callable(self._join).call_deferred()

    def _exit_tree(self: Any) -> None:
        replication, self.replication = self.replication, None
        if replication:
            replication.leave(self)
            self.detach(replication)

    def rejoin(self) -> None:
        if self.replication:
            self._exit_tree()
            self._enter_tree()

    def _join(self: Any) -> None:
        if self.is_inside_tree() and not self.replication:
            self.replication = replication_of(self)
            self.attach(self.replication)
            self.replication.join(self)
