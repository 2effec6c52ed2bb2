"""What the 3D and the 2D smoother share."""

from typing import Any

from addons.constrictor_kit.netcode.fader import Fader
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.properties import complain
from addons.constrictor_kit.netcode.replicated import Replicated, mover_of
from addons.constrictor_kit.netcode.replication import Replication
from addons.constrictor_kit.netcode.trail import Trail
from godot import Node

_NO_BODY = "It needs a PredictedBody or a NetworkReplica beside it, under the same parent"


class Smoothing(NetcodeMember):
    _attachment: tuple[Trail, Fader] | None = None

    def attach(self: Any, replication: Replication) -> None:
        if (mover := self._find_mover()) is None:
            complain(self, _NO_BODY)
            return
        trail, fader = self._attachment = mover.synced.trail, Fader(self, replication.displaced)
        trail.faders.append(fader)
        # Or the engine would smooth it a second time.
        self.get_parent().physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF

    def detach(self, replication: Replication) -> None:
        if self._attachment:
            (trail, fader), self._attachment = self._attachment, None
            trail.faders.remove(fader)
            replication.displaced.discard(fader)
            fader.rest()

    def _find_mover(self: Any) -> Replicated | None:
        parent = self.get_parent()
        mover = self.body or (mover_of(parent) if parent else None)
        if isinstance(mover, Replicated) and mover.get_parent() == parent and mover.has_transform():
            return mover
        return None

    def _get_configuration_warnings(self: Any) -> list[str]:
        found = []
        if (mover := self._find_mover()) is None:
            found.append(f"{_NO_BODY}.")
        elif type(mover.get_parent().transform) is not type(self.transform):
            found.append(
                "Use NetworkSmoother under a 3D node, and NetworkSmoother2D under a 2D one."
            )
        if not self.get_child_count():
            found.append("It has nothing to smooth. Make the model and the camera its children.")
        return found
