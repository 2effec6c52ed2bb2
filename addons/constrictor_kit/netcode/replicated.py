"""What PredictedBody and NetworkReplica share: their parent is sampled, sent and interpolated."""

import zlib
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from addons.constrictor_kit.netcode import columns
from addons.constrictor_kit.netcode.columns import AnyTransform
from addons.constrictor_kit.netcode.member import NetcodeMember
from addons.constrictor_kit.netcode.properties import (
    UNSENDABLE,
    Accessor,
    access_all,
    complain,
    naming_faults,
)
from addons.constrictor_kit.network_clock import NetworkClock
from constrictor_kit.deltas import BLOB, Columns, News
from constrictor_kit.history import History
from constrictor_kit.timed import SECOND_US
from godot import Node, Node2D, Node3D, export

if TYPE_CHECKING:
    from addons.constrictor_kit.netcode.replication import Replication
    from addons.constrictor_kit.netcode.simulation import Simulation
    from addons.constrictor_kit.netcode.smoothing import Smoothing

STATE_BYTES_MAX = 2000
"""Of a node's state, as `var_to_bytes` writes it."""
SKEW_STEPS_PER_TICK = 20
_READINGS = 64
_ALWAYS_SENT = {"position", "rotation", "scale", "transform"}
_ALWAYS_SENT |= {f"global_{name}" for name in _ALWAYS_SENT}


class Reading(NamedTuple):
    """The parent at one moment."""

    pose: AnyTransform
    life: int
    platform: "Replicated | None" = None
    """If it rides one, the pose's origin is relative to that."""
    values: Sequence[Any] = ()
    extras: Sequence[int] = ()
    velocity: Any = None
    """On the way here from the reading before."""


class Replicated(NetcodeMember, Node):
    clock = export(NetworkClock)
    """Only for `now()`, which gives the time of what this node shows on that clock."""
    state = export(list[str])
    """Properties of the parent that every peer is sent. A child's is written `Head:rotation`."""
    precision = export(float, default=0.001, range=(0.00001, 1, 0.00001, "or_greater", "exp"))
    """Other peers get the floats and vectors of `state` rounded to this."""

    weight = 1
    """Its priority when a snapshot is full."""
    is_platform = False
    simulation: "Simulation | None" = None

    def __init__(self) -> None:
        self.key = self.life = 0
        """`life` counts teleports. Nothing is interpolated from one life to the next."""
        self.skew = 0
        """How much later than the authority's tick the parent's state belongs, in steps."""
        self.moved: Any = None
        """The parent, if this node sends its transform."""
        self.audience: Set[int] | None = None
        self.smoothers: list[Smoothing] = []
        self.history = History[Reading](_READINGS)
        self.shared: list[Accessor] = []
        self._shown: list[Any] = []
        self._originals: dict[str, Any] = {}
        self._is_hidden = False
        self._drawn_us = 0
        self._faults: set[str] = set()

    def teleport(self, to: object = None) -> None:
        """Move the parent to a global position, or say that it has been moved. Nobody sees it
        slide there. Call it on the authority, or within `_simulate`."""
        self.life += 1
        if to is not None:
            self.get_parent().set("global_position", to)

    def is_shown(self) -> bool:
        """False on a client while the parent is withheld, or before the first word of it."""
        return not self._is_hidden

    def now(self) -> float:
        """Return the time on `clock` of the moment that is being drawn here."""
        behind_us = self.replication.view_age_us() if self.replication else 0
        return self.time_on(self.clock) - behind_us / SECOND_US

    def show_to(self, peers: Set[int] | None) -> None:
        """On the authority, send it only to these peers and its owner. None is for everyone."""
        self.audience = peers
        if self.replication:
            self.replication.readdress(self)

    def has_transform(self) -> bool:
        """Whether this is the node that sends its parent's."""
        return isinstance(self.get_parent(), Node3D | Node2D)

    def attach(self, replication: "Replication") -> None:
        self.key = zlib.crc32(str(replication.get_parent().get_path_to(self)).encode())
        self.moved = self.get_parent() if self.has_transform() else None
        self.shared = access_all(self, self.state)
        self._prepare(replication)
        replication.add(self)

    def detach(self, replication: "Replication") -> None:
        replication.remove(self)
        self.reset(is_client=False)

    def reset(self, is_client: bool) -> None:
        """Start afresh, as this computer joins a game or leaves one."""
        self.history.clear()
        self._shown, self.skew = [], 0
        self._set_hidden(False)
        self._give_back(*self._originals)
        if (is_client or self.smoothers) and self.moved is not None:
            self._override(physics_interpolation_mode=Node.PHYSICS_INTERPOLATION_MODE_OFF)

    def sample(self) -> tuple[bytes, Columns] | None:
        """On the authority. Return None if what is there now cannot be sent."""
        try:
            own = [] if self.moved is None else columns.pose_columns(self.moved)
        except (ValueError, OverflowError):
            self.complain_once("its parent's transform is not finite, so it is not sent")
            return None
        own += (self.skew, self.life, *self._extras())
        values = [accessor.get() for accessor in self.shared]
        try:
            layout, row = columns.join(own, values, 1 / self.precision)
        except TypeError:
            self.complain_once(f"its state holds {UNSENDABLE}")
            return None
        if BLOB in layout and sum(len(c) for c in row if type(c) is bytes) > STATE_BYTES_MAX:
            self.report_size()
            return None
        return layout, row

    def receive(self, news: News, time_us: int, unchanged_us: int) -> None:
        """On a client. Until `unchanged_us`, the parent stayed as it last was."""
        if not news.layout:
            self.history.clear()
            self._set_hidden(True)
            return
        own, values = columns.split(news.layout, news.columns, 1 / self.precision)
        start = 0 if self.moved is None else len(columns.pose_columns(self.moved))
        if len(values) != len(self.shared) or len(own) != start + 2 + len(self._extras()):
            self.report_mismatch()
            return
        pose = None if self.moved is None else columns.pose_in(self.moved, own[:start])
        skew, life, *extras = own[start:]
        history, velocity = self.history, None
        if history.values and (unchanged_us := self.moment_us(unchanged_us)) > history.times_us[-1]:
            history.add(unchanged_us, history.values[-1]._replace(velocity=None))
        self.skew = skew
        time_us = self.moment_us(time_us)
        if pose is not None and history.values and (last := history.values[-1]).life == life:
            span_s = (time_us - history.times_us[-1]) / SECOND_US
            velocity = (pose.origin - last.pose.origin) / span_s if span_s > 0 else last.velocity
        self.add_reading(time_us, Reading(pose, life, None, values, extras, velocity))

    def moment_us(self, tick_time_us: int | None = None) -> int:
        """Return the time that the parent's state belongs to, in this tick or in the one given."""
        assert self.replication
        time_us = self.replication.now_us if tick_time_us is None else tick_time_us
        return time_us + self.skew * self.replication.tick_us // SKEW_STEPS_PER_TICK

    def report_size(self) -> None:
        self.complain_once(f"its state is over {STATE_BYTES_MAX} bytes, so it is not sent")

    def report_mismatch(self) -> None:
        self.complain_once("the authority's node of this path has other properties")

    def add_reading(self, time_us: int, reading: Reading) -> None:
        """If that changes what has been drawn already, the smoothers hide the difference."""
        history = self.history
        if self.smoothers and history.values and self._drawn_us > history.times_us[-1]:
            before = self.pose_at(self._drawn_us)
            is_same_life = history.values[-1].life == reading.life
            history.add(time_us, reading)
            if is_same_life:
                self.absorb(before, self.pose_at(self._drawn_us))
        else:
            history.add(time_us, reading)

    def absorb(self, before: AnyTransform, after: AnyTransform) -> None:
        for smoother in self.smoothers:
            smoother.absorb(before, after)

    def read(self) -> Reading:
        """Return the parent as it is here, to be drawn between ticks."""
        return Reading(self.moved.get_transform(), self.life)

    def pose_at(self, time_us: int, extrapolates: bool = True) -> AnyTransform:
        return self._between(*self.history.around(time_us, extrapolates), time_us)

    def follow(self, time_us: int, is_in_newest: bool, elapsed_s: float) -> None:
        """On a client, set the parent as it was then. What has stopped is not extrapolated."""
        if not self.history.values or (self._is_hidden and not self._is_due(time_us)):
            return
        start, end, share = self.history.around(time_us, is_in_newest)
        current = end if share >= 1 else start
        self._set_hidden(False)
        self._drawn_us = time_us if is_in_newest else min(time_us, self.history.times_us[-1])
        if self.moved is not None:
            self.moved.transform = pose = self._between(start, end, share, time_us)
            for smoother in self.smoothers:
                smoother.draw_at(pose, current.life, elapsed_s)
        self.life = current.life
        self._show_values(start if start.life == end.life else current, end, share)
        is_moving = start is not end and (is_in_newest or share < 1)
        self._show_extras(current.extras, end.velocity if is_moving else None)

    def smooth(self, time_us: int, elapsed_s: float) -> None:
        """Where the parent is simulated, draw it as it was then, and leave the parent be."""
        if self.smoothers and self.history.values:
            start, end, share = self.history.around(time_us)
            pose, self._drawn_us = self._between(start, end, share, time_us), time_us
            for smoother in self.smoothers:
                smoother.draw_at(pose, (end if share >= 1 else start).life, elapsed_s)

    def local_pose(self, reading: Reading, time_us: int) -> AnyTransform:
        platform = reading.platform
        if not (platform and platform.replication and platform.history.values):
            return reading.pose if platform is None else self.moved.transform
        ground = platform.moved.global_transform
        if platform.replication.is_authority():  # There the node moves only once a tick.
            ground = _parent_space(platform.moved) * platform.pose_at(time_us)
        place = _parent_space(self.moved).affine_inverse() * (ground * reading.pose.origin)
        return reading.pose.translated(place - reading.pose.origin)

    def _between(self, start: Reading, end: Reading, share: float, time_us: int) -> AnyTransform:
        if start.life != end.life or start.pose == end.pose:
            return self.local_pose(end if share >= 1 else start, time_us)
        first, last = self.local_pose(start, time_us), self.local_pose(end, time_us)
        return first.interpolate_with(last, share)

    def _show_values(self, start: Reading, end: Reading, share: float) -> None:
        """A property is set only when it changes, so a setter can play an effect."""
        before, self._shown = self._shown, []
        for at, accessor in enumerate(self.shared):
            is_angle = accessor.path.startswith("rotation") and "degrees" not in accessor.path
            value = columns.blend(start.values[at], end.values[at], share, is_angle)
            self._shown.append(value)
            if not before or value != before[at]:
                accessor.set(value)

    def _prepare(self, replication: "Replication") -> None:
        """A subclass gets ready to be added."""

    def _extras(self) -> Sequence[int]:
        """A subclass's own columns."""
        return ()

    def _show_extras(self, extras: Sequence[int], velocity: Any) -> None:
        """A subclass shows its own columns."""

    def _is_due(self, time_us: int) -> bool:
        """Whether it is time for a hidden parent to appear."""
        return time_us >= self.history.times_us[0]

    def _set_hidden(self, is_hidden: bool) -> None:
        if is_hidden != self._is_hidden:
            self._is_hidden = is_hidden
            if is_hidden and self.moved is not None:
                self._override(visible=False, collision_layer=0)
            else:
                self._give_back("visible", "collision_layer")
                self._shown = []

    def _override(self, **values: object) -> None:
        """Change those of these properties that the parent has, until `_give_back`."""
        for name, value in values.items():
            if (original := self.moved.get(name)) is not None:
                self._originals.setdefault(name, original)
                self.moved.set(name, value)

    def _give_back(self, *names: str) -> None:
        for name in self._originals.keys() & names:
            self.moved.set(name, self._originals.pop(name))

    def complain_once(self, fault: str) -> None:
        if fault not in self._faults:
            self._faults.add(fault)
            complain(self, fault)

    def _get_configuration_warnings(self) -> list[str]:
        parent = self.get_parent()
        if self.owner is None or parent is None:
            return ["Make it a child of the node that it is to send."]
        found = naming_faults(parent, "State", self.state)
        if self.has_transform():
            twice = _ALWAYS_SENT.intersection(self.state)
            found += [
                f"Take '{name}' out of State: the transform is always sent." for name in twice
            ]
            found += [
                f"{node.name} sends the transform too, and the two would fight. Take it out there."
                for node in parent.find_children("*", "MultiplayerSynchronizer", False)
                if _sends_transform(node)
            ]
        return found


def mover_of(node: Node) -> Replicated | None:
    """Return the child that sends this node's transform."""
    children = (child for child in node.get_children() if isinstance(child, Replicated))
    return next((child for child in children if child.has_transform()), None)


def _parent_space(node: Any) -> AnyTransform:
    return node.global_transform * node.transform.affine_inverse()


def _sends_transform(synchronizer: Any) -> bool:
    config = synchronizer.replication_config
    paths = map(str, config.get_properties() if config else ())
    return any(path.lstrip(".").removeprefix(":") in _ALWAYS_SENT for path in paths)
