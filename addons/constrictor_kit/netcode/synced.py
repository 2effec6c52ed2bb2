"""One node as the other peers know it: sampled on the authority, and set again on each client."""

from collections.abc import Sequence, Set
from typing import Any

import godot
from addons.constrictor_kit.netcode import columns
from addons.constrictor_kit.netcode.properties import Accessor, complain
from addons.constrictor_kit.netcode.trail import Reading, Trail
from constrictor_kit.deltas import BLOB, Columns, News
from constrictor_kit.timed import SECOND_US
from godot import Node, RigidBody3D

STATE_BYTES_MAX = 2000
"""Of a node's state, as `var_to_bytes` writes it."""
TOO_LARGE = f"its state is over {STATE_BYTES_MAX} bytes, so it is not sent"
MISMATCH = "the authority's node of this path has other properties"
_FOLLOWING = {
    "sync_to_physics": False,
    "freeze_mode": RigidBody3D.FREEZE_MODE_KINEMATIC,
    "freeze": True,
}
_HIDDEN = {"visible": False, "collision_layer": 0}


class SyncedNode:
    def __init__(self, node: Any, is_player: bool) -> None:
        """`node` is the PredictedBody or the NetworkReplica. What is sent is its parent."""
        self.node, self.is_player, self.trail = node, is_player, Trail()
        self.shared: list[Accessor] = []
        self.audience: Set[int] | None = None
        self.extras: Sequence[int] = (0,) * 6 if is_player else ()
        """Further columns, for a player: its owner, and what its footing describes."""
        self.velocity: Any = None
        """On a client, that of the drawn motion. None at rest."""
        self.is_hidden = self._was_withheld = False
        self._shown: list[Any] = []
        self._originals: dict[str, Any] = {}
        self._faults: set[str] = set()

    def reset(self, follows: bool) -> None:
        """Start afresh, either to follow the authority or to be simulated here."""
        trail, moved = self.trail, self.trail.moved
        trail.history.clear()
        self._shown, self.is_hidden, trail.skew = [], False, 0
        self._give_back(*self._originals)
        if moved is not None and follows:
            moved.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF  # We do that.
            self._override(_FOLLOWING)
            # A level's own nodes are right until they move. A spawned one is at the origin.
            is_spawned = moved.owner is None and moved != moved.get_tree().current_scene
            self._set_hidden(self.is_player or is_spawned)

    def sample(self) -> tuple[bytes, Columns] | None:
        """On the authority. Return None if what is there now cannot be sent."""
        trail = self.trail
        try:
            own = [] if trail.moved is None else columns.pose_columns(trail.moved)
        except (ValueError, OverflowError):
            self.complain("its parent's transform is not finite, so it is not sent")
            return None
        own += (trail.skew, trail.life, *self.extras)
        try:
            values = [accessor.get() for accessor in self.shared]
            layout, row = columns.join(own, values, 1 / self.node.precision)
        except Exception as error:  # The other nodes must still be sent.
            self.complain(f"its state cannot be sent: {error}")
            return None
        if BLOB in layout and sum(len(c) for c in row if type(c) is bytes) > STATE_BYTES_MAX:
            self.complain(TOO_LARGE)
            return None
        return layout, row

    def receive(self, news: News, time_us: int, unchanged_us: int) -> None:
        """On a client. Until `unchanged_us`, the node stayed as it last was."""
        trail, history = self.trail, self.trail.history
        if not news.layout:
            history.clear()
            self._was_withheld = True
            self._set_hidden(True)
            return
        own, values = columns.split(news.layout, news.columns, 1 / self.node.precision)
        start = columns.pose_width(trail.moved)
        if len(values) != len(self.shared) or len(own) != start + 2 + len(self.extras):
            self.complain(MISMATCH)
            return
        if history.values and trail.moment_us(unchanged_us) > history.times_us[-1]:
            history.add(trail.moment_us(unchanged_us), history.values[-1]._replace(velocity=None))
        trail.skew, life, *extras = own[start:]
        time_us, velocity = trail.moment_us(time_us), None
        pose = columns.pose_in(trail.moved, own[:start]) if start else None
        if pose is not None and history.values and (last := history.values[-1]).life == life:
            span_s = (time_us - history.times_us[-1]) / SECOND_US
            velocity = (pose.origin - last.pose.origin) / span_s if span_s > 0 else last.velocity
        trail.add(time_us, Reading(pose, life, None, values, extras, velocity))

    def follow(self, time_us: int, is_in_newest: bool, elapsed_s: float) -> None:
        """On a client, set the node as it was then. What has stopped is not extrapolated."""
        trail, history = self.trail, self.trail.history
        # What comes out of hiding is shown without the interpolation's delay.
        is_waiting = self.is_hidden and not (self.is_player or self._was_withheld)
        if not history.values or (is_waiting and time_us < history.times_us[0]):
            return
        if not is_in_newest:
            time_us = min(time_us, history.times_us[-1])
        start, end, share = history.around(time_us)
        current = end if share >= 1 else start
        trail.life, self.extras = current.life, current.extras
        self.velocity = end.velocity if start is not end and (is_in_newest or share < 1) else None
        if trail.moved is not None:
            trail.moved.transform = pose = trail.blend(start, end, share, time_us)
            trail.draw(pose, current.life, time_us, elapsed_s)
        self._set_hidden(False)
        self._show_values(start if start.life == end.life else current, end, share)

    def notice_new_children(self) -> None:
        """On a client. Looking a child's property up gives a new child the last one's value."""
        for accessor in self.shared:
            if accessor.name != accessor.path:
                accessor.get()

    def complain(self, fault: str) -> None:
        """Each fault is reported once."""
        if fault not in self._faults:
            self._faults.add(fault)
            complain(self.node, fault)

    def _show_values(self, start: Reading, end: Reading, share: float) -> None:
        """A property is set only when it changes, so a setter can play an effect."""
        before, self._shown = self._shown, []
        for at, accessor in enumerate(self.shared):
            is_angle = accessor.path.partition(":")[0] == "rotation"
            value = columns.blend(start.values[at], end.values[at], share, is_angle)
            self._shown.append(value)
            if not before or value != before[at]:
                accessor.set(value)

    def _set_hidden(self, is_hidden: bool) -> None:
        if is_hidden != self.is_hidden:
            self.is_hidden = is_hidden
            if is_hidden and self.trail.moved is not None:
                self._override(_HIDDEN)
            else:
                self._give_back(*_HIDDEN)

    def _override(self, values: dict[str, Any]) -> None:
        """Change those of these properties that the node has, until `_give_back`."""
        moved = self.trail.moved
        for name, value in values.items():
            if hasattr(getattr(godot, moved.get_class()), name):  # And not the maker's own.
                self._originals.setdefault(name, moved.get(name))
                moved.set(name, value)

    def _give_back(self, *names: str) -> None:
        for name in self._originals.keys() & names:
            self.trail.moved.set(name, self._originals.pop(name))
