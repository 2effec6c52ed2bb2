"""What the 3D and the 2D smoother share."""

from typing import Any

from addons.constrictor_kit.netcode.columns import AnyTransform
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.properties import complain
from addons.constrictor_kit.netcode.replicated import Replicated, mover_of
from addons.constrictor_kit.netcode.replication import Replication
from godot import Node

_NO_BODY = "It needs a PredictedBody or a NetworkReplica beside it, under the same parent"
_FADED_SHARE = 1e-4


class Smoothing(NetcodeMember):
    """It rests where the scene has it during each tick, so `_simulate` never sees the smoothing."""

    body: Any
    half_life_s: Any
    snap_distance: Any
    transform: Any
    _mover: Replicated | None = None
    _rest: AnyTransform = None
    _error: AnyTransform = None
    """A turn in the parent's own space, with an origin that is a shift in the world."""
    _share = 0.0
    """How much of the error is left."""
    _life = 0

    def attach(self: Any, replication: Replication) -> None:
        self._mover, self._rest = self._find_mover(), self.get_transform()
        if self._mover is None:
            complain(self, _NO_BODY)
        else:
            self._mover.smoothers.append(self)
            # Or the engine would smooth it a second time.
            self._mover.get_parent().physics_interpolation_mode = (
                Node.PHYSICS_INTERPOLATION_MODE_OFF
            )

    def detach(self, replication: Replication) -> None:
        replication.displaced.discard(self)
        self.rest()
        if self._mover:
            self._mover.smoothers.remove(self)

    def rest(self) -> None:
        self.transform = self._rest

    def absorb(self, before: AnyTransform, after: AnyTransform) -> None:
        """The parent has been moved from one pose to the other. Go on drawing it at the first."""
        before = self._with_error(before)
        self._error = after.affine_inverse() * before
        self._error.origin = before.origin - after.origin
        self._share = float(self._error.origin.length() <= self.snap_distance)

    def draw_at(self, pose: AnyTransform, life: int, elapsed_s: float) -> None:
        assert self._mover and self.replication
        if self._share:
            self._share *= 0.5 ** (elapsed_s / self.half_life_s) if self.half_life_s > 0 else 0
            self._share *= life == self._life and self._share > _FADED_SHARE
        self._life = life
        self.transform = (
            self._mover.moved.transform.affine_inverse() * self._with_error(pose) * self._rest
        )
        self.replication.displaced.add(self)

    def _with_error(self, pose: AnyTransform) -> AnyTransform:
        if not self._share:
            return pose
        left = type(pose)().interpolate_with(self._error, self._share)
        return (pose * left.translated(-left.origin)).translated(left.origin)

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
