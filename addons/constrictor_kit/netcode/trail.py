"""Where a node has lately been, and so where to draw it at any moment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from addons.constrictor_kit.netcode.columns import AnyTransform
from addons.constrictor_kit.netcode.fader import Fader
from addons.constrictor_kit.netcode.ticks import Timebase
from constrictor_kit.history import History

_SKEW_STEPS_PER_TICK = 20
_SKEW_MAX_US = 100_000
_READINGS = 64


class Reading(NamedTuple):
    """The node at one moment."""

    pose: AnyTransform
    life: int
    platform: "Trail | None" = None
    """If it rides one, the pose's origin is relative to that."""
    values: Sequence[Any] = ()
    extras: Sequence[int] = ()
    velocity: Any = None
    """On the way here from the reading before."""


class Trail:
    time: Timebase

    def __init__(self) -> None:
        self.key = 0
        """What every computer calls the node."""
        self.moved: Any = None
        """The node, while it is in the tree and its transform is sent."""
        self.life = 0
        """It counts teleports. Nothing is interpolated from one life to the next."""
        self.skew = 0
        """How much later than the authority's tick the node's state belongs, in steps."""
        self.history = History[Reading](_READINGS)
        self.faders: list[Fader] = []
        self._drawn_us = 0

    def moment_us(self, tick_time_us: int) -> int:
        """Return the time that the node's state in that tick belongs to."""
        return tick_time_us + self.skew * self.time.tick_us // _SKEW_STEPS_PER_TICK

    def note_pace(self, inputs_run: int) -> None:
        """When a tick runs no input, or two, the node's state belongs to another moment.

        Saying so lets others draw it at an even speed, and catch up by one step a tick.
        """
        if inputs_run != 1:
            most = _SKEW_STEPS_PER_TICK * max(_SKEW_MAX_US // self.time.tick_us, 2)
            self.skew = max(min(self.skew + (inputs_run - 1) * _SKEW_STEPS_PER_TICK, most), -most)
        elif self.skew:
            self.skew -= 1 if self.skew > 0 else -1

    def add(self, time_us: int, reading: Reading) -> None:
        """If that changes what has been drawn already, the faders hide the difference."""
        history, drawn_us = self.history, self._drawn_us
        if self.faders and history.values and drawn_us > history.times_us[-1]:
            before, last = self.pose_at(drawn_us), history.values[-1]
            history.add(time_us, reading)
            if last.life == reading.life:
                self._absorb(before, self.pose_at(drawn_us))
        else:
            history.add(time_us, reading)

    def correct(self, time_us: int, before: Reading, after: Reading) -> None:
        """A replay has changed where the node was at that time."""
        self.history.add(time_us, after)
        if before.life == after.life:
            self._absorb(self._local_pose(before, time_us), self._local_pose(after, time_us))

    def pose_at(self, time_us: int) -> AnyTransform:
        return self.blend(*self.history.around(time_us), time_us)

    def blend(self, start: Reading, end: Reading, share: float, time_us: int) -> AnyTransform:
        if start.life != end.life or start.pose == end.pose:
            return self._local_pose(end if share >= 1 else start, time_us)
        first, last = self._local_pose(start, time_us), self._local_pose(end, time_us)
        return first.interpolate_with(last, share)

    def draw(self, pose: AnyTransform, life: int, time_us: int, elapsed_s: float) -> None:
        self._drawn_us = time_us
        for fader in self.faders:
            fader.draw(pose, life, elapsed_s)

    def smooth(self, time_us: int, elapsed_s: float) -> None:
        """Where the node is simulated, draw it as it was then, and leave the node itself be."""
        if self.faders and self.history.values:
            start, end, share = self.history.around(time_us)
            life = (end if share >= 1 else start).life
            self.draw(self.blend(start, end, share, time_us), life, time_us, elapsed_s)

    def _absorb(self, before: AnyTransform, after: AnyTransform) -> None:
        for fader in self.faders:
            fader.absorb(before, after)

    def _local_pose(self, reading: Reading, time_us: int) -> AnyTransform:
        if (platform := reading.platform) is None:
            return reading.pose
        if platform.moved is None:
            return self.moved.transform
        ground = platform.moved.global_transform
        if self.time.is_authority and platform.history.values:  # It moves only once a tick here.
            ground = parent_space(platform.moved) * platform.pose_at(time_us)
        place = parent_space(self.moved).affine_inverse() * (ground * reading.pose.origin)
        return reading.pose.translated(place - reading.pose.origin)


def parent_space(node: Any) -> AnyTransform:
    return node.global_transform * node.transform.affine_inverse()
