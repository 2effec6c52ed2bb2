"""Timestamp sync: one clock that every computer in a game agrees on."""

import random
from collections.abc import Callable
from typing import NamedTuple

from addons.constrictor_kit.editing import rest_in_editor
from addons.constrictor_kit.network import Leader, leader_of, reachable_peers
from constrictor_kit.clock import SAMPLES, SAMPLES_TO_TRUST, ClockEstimate
from constrictor_kit.timed import SECOND_US, microseconds
from godot import Node, Time, export, export_group, exposed, rpc, signal

_OPENING_INTERVAL_US = 15_000
"""A newcomer pings this often until the estimate has all its samples."""
_PINGS_PER_FRAME_MAX = 4
_UNANSWERED_MAX = 30
"""After this many in a row, even the opening pings slow down: nobody is there yet."""
_SLOW_PING_S = 2.0
_BEFORE_OTHER_NODES = -100
_HOLD_MAX_US = 250_000
_HELD_MAX = 4096
"""Pings beyond this many are dropped."""


class _HeldPing(NamedTuple):
    due_us: int
    peer: int
    asked_us: int
    heard_us: int


@exposed(global_name=True, icon="icons/network_clock.svg", tool=True)
class NetworkClock(Node):
    """The multiplayer authority's time, on every computer.

    Give it the same path on each. With no peer it is this computer's own time.
    """

    synced = signal()
    """`now()` can be trusted from here on."""
    jumped = signal()
    """`now()` has leapt: on joining, on leaving, or after a computer slept."""

    export_group("Sync")
    ping_interval_s = export(float, default=0.25, range=(0, 5, 0.01, "suffix:s"))
    """How often a client asks the authority for the time. 0 never asks: call `feed` instead."""
    driven = export(bool, default=False)
    """It does nothing by itself, pings included: its owner calls `feed`, `steer` and `reset`."""

    def __init__(self) -> None:
        self.estimate = ClockEstimate()
        """What `now` reads. Python code that has no nodes can be handed it, to feed and to read."""
        self.time_source: Callable[[], int] = Time.get_ticks_usec
        """This computer's own time, in microseconds. On the authority, `now` returns it."""
        self._leader: Leader | None = None
        self._held: list[_HeldPing] = []
        self._was_synced = False
        self._jumps = self._pinged_us = self._answers = self._unanswered = 0

    def now(self) -> float:
        """Return the authority's time, in seconds. It goes back only with `jumped`."""
        return self.now_us() / SECOND_US

    def now_us(self) -> int:
        """As `now`, in microseconds."""
        return self.estimate.now_us(self.time_source())

    def is_synced(self) -> bool:
        """Always true on the authority, and when alone."""
        return self.estimate.is_synced if self.estimate.is_fed else self._find_leader() is None

    def round_trip(self) -> float:
        """Return the best recent round trip to the authority, in seconds."""
        return self.estimate.round_trip_us / SECOND_US

    def feed(
        self, stamp_s: float, asked_s: float = -1.0, held_s: float = 0.0, frame_s: float = 1 / 60
    ) -> None:
        """Take the time from a packet of your own, as it arrives.

        `stamp_s` is the authority's `now()` as it sent the packet. If that answers one of ours,
        `asked_s` is our `time_source` in seconds as we sent it, and `held_s` is how long the
        authority kept it. It takes one answer to sync. The authority reads packets every `frame_s`.
        """
        if not self.driven:
            self._notice_leader()
        stamp_us, frame_us = microseconds(stamp_s), microseconds(frame_s)
        uplink_us = microseconds(stamp_s - held_s - asked_s) if asked_s >= 0 else None
        self.estimate.feed(self.time_source(), stamp_us, uplink_us, frame_us)

    def reset(self) -> None:
        """Forget all that was fed or measured. Unless `driven`, a change of peer does this."""
        self.estimate.forget()
        self.estimate.samples_min = SAMPLES_TO_TRUST if self._is_pinging() else 1
        self._was_synced = False
        self._answers = self._unanswered = 0
        self._report_jump()

    def steer(self) -> int:
        """Act on the packets read since the last frame, and return `time_source`'s time."""
        local_us = self.time_source()
        self.estimate.steer(local_us)
        self._report_jump()
        was_synced, self._was_synced = self._was_synced, self.is_synced()
        if self._was_synced and not was_synced:
            self.synced.emit()
        return local_us

    def _ready(self) -> None:
        if not rest_in_editor(self):
            self.process_priority = self.process_priority or _BEFORE_OTHER_NODES
            self.process_mode = self.process_mode or Node.PROCESS_MODE_ALWAYS

    def _process(self, delta: float) -> None:
        if self.driven:
            return
        self._notice_leader()
        local_us = self.steer()
        self._answer_pings(local_us)
        if self._leader and self._is_pinging():
            self._send_pings(self._leader.peer, local_us)

    def _is_pinging(self) -> bool:
        return self._leader is not None and self.ping_interval_s > 0

    def _report_jump(self) -> None:
        if self._jumps != self.estimate.jumps:
            self._jumps = self.estimate.jumps
            self.jumped.emit()

    def _send_pings(self, peer: int, local_us: int) -> None:
        is_opening = self._answers < SAMPLES and self._unanswered < _UNANSWERED_MAX
        interval_us = _OPENING_INTERVAL_US if is_opening else microseconds(self.ping_interval_s)
        if local_us - self._pinged_us >= interval_us and peer in reachable_peers(self):
            due = (local_us - self._pinged_us) // interval_us if is_opening else 1
            for _ in range(min(due, _PINGS_PER_FRAME_MAX)):  # A slow client syncs as soon.
                self._pinged_us, self._unanswered = local_us, self._unanswered + 1
                self.rpc_id(peer, "_ping", self.time_source(), self.estimate.frame_us)

    def _find_leader(self) -> Leader | None:
        return leader_of(self) if self.is_inside_tree() else None

    def _notice_leader(self) -> None:
        if (leader := self._find_leader()) != self._leader:
            self._leader = leader
            self.reset()

    def _answer_pings(self, local_us: int) -> None:
        held, self._held = self._held, [ping for ping in self._held if ping.due_us > local_us]
        peers = reachable_peers(self) if len(held) > len(self._held) else ()
        frame_us = self.estimate.frame_us
        for due_us, peer, asked_us, heard_us in held:
            if due_us <= local_us and peer in peers:
                self.rpc_id(peer, "_pong", asked_us, heard_us, self.now_us(), frame_us)

    @rpc("any_peer", "unreliable")
    def _ping(self, asked_us: object, frame_us: object) -> None:
        """Answer after a random part of the client's frame.

        A client reads packets once a frame. On a steady link, prompt answers would all wait
        equally long to be read, and half of that wait would stay in the estimate.
        """
        if not (isinstance(asked_us, int) and isinstance(frame_us, int)):
            return
        if len(self._held) < _HELD_MAX and not self.driven and leader_of(self) is None:
            due_us = self.time_source() + random.randint(0, max(min(frame_us, _HOLD_MAX_US), 0))
            sender = self.multiplayer.get_remote_sender_id()
            self._held.append(_HeldPing(due_us, sender, asked_us, self.now_us()))

    @rpc("authority", "unreliable")
    def _pong(self, asked_us: int, heard_us: int, stamp_us: int, frame_us: int) -> None:
        if self._leader is not None:
            self.estimate.feed(self.time_source(), stamp_us, heard_us - asked_us, frame_us)
            self._answers, self._unanswered = self._answers + 1, 0

    def _get_configuration_warnings(self) -> list[str]:
        if self.driven and self.ping_interval_s > 0:
            return ["A driven clock sends no pings, and needs `feed`. Set Ping Interval to 0."]
        if self.ping_interval_s > _SLOW_PING_S:
            return [f"Clocks drift apart between such rare pings. Use {_SLOW_PING_S:g} s or less."]
        return []
