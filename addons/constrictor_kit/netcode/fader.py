"""Holds a smoother node where its parent should be drawn, and fades that parent's corrections."""

from typing import Any

from addons.constrictor_kit.netcode.columns import AnyTransform

_FADED_SHARE = 1e-4


class Fader:
    """The node rests where the scene has it during each tick, so `_simulate` sees no smoothing."""

    def __init__(self, node: Any, displaced: set["Fader"]) -> None:
        """It adds itself to `displaced` whenever it is not at rest."""
        self._node, self._parent, self._displaced = node, node.get_parent(), displaced
        self._rest = node.get_transform()
        self._error: AnyTransform = None
        """A turn in the parent's own space, with an origin that is a shift in the world."""
        self._share = 0.0
        """How much of the error is left."""
        self._life = 0

    def rest(self) -> None:
        self._node.transform = self._rest

    def absorb(self, before: AnyTransform, after: AnyTransform) -> None:
        """The parent has been moved from one pose to the other. Go on drawing it at the first."""
        before = self._with_error(before)
        self._error = after.affine_inverse() * before
        self._error.origin = before.origin - after.origin
        self._share = float(self._error.origin.length() <= self._node.snap_distance)

    def draw(self, pose: AnyTransform, life: int, elapsed_s: float) -> None:
        if self._share:
            half_life_s = self._node.half_life_s
            goes_on = life == self._life and half_life_s > 0 and self._share > _FADED_SHARE
            self._share *= 0.5 ** (elapsed_s / half_life_s) if goes_on else 0
        self._life = life
        offset = self._parent.transform.affine_inverse() * self._with_error(pose)
        self._node.transform = offset * self._rest
        self._displaced.add(self)

    def _with_error(self, pose: AnyTransform) -> AnyTransform:
        if not self._share:
            return pose
        left = type(pose)().interpolate_with(self._error, self._share)
        return (pose * left.translated(-left.origin)).translated(left.origin)
