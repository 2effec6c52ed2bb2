"""Timestamp sync: one clock that every computer in a game agrees on."""

import random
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

    def __init__(self) -> None:
        self._leader: Leader | None = None
        self._estimate: ClockEstimate | None = None
        self._held: list[_HeldPing] = []
        self._was_synced = False
        self._latest_us = self._pinged_us = self._answers = self._unanswered = 0
        self._processed_us = self._frame_us = 0

    def now(self) -> float:
        """Return the authority's `Time.get_ticks_usec()`, in seconds."""
        return self.now_us() / SECOND_US

    def now_us(self) -> int:
        """As `now`, in microseconds. It goes back only with `jumped`."""
        local_us = self.local_us()
        if self._estimate is None:
            return local_us
        self._latest_us = max(self._latest_us, self._estimate.now_us(local_us))
        return self._latest_us

    def local_us(self) -> int:
        """Return this computer's own time, which stamps what it sends."""
        return Time.get_ticks_usec()

    def is_synced(self) -> bool:
        """Always true on the authority, and when alone."""
        if self._estimate is None:
            return not self.is_inside_tree() or leader_of(self) is None
        return self._estimate.is_synced

    def round_trip(self) -> float:
        """Return the best recent round trip to the authority, in seconds."""
        return self._estimate.round_trip_us / SECOND_US if self._estimate else 0.0

    def feed(self, stamp_s: float, asked_s: float = -1.0, held_s: float = 0.0) -> None:
        """Take the time from a packet of your own, as it arrives.

        `stamp_s` is the authority's `now()` as it sent the packet. If that answers one of ours,
        `asked_s` is our `Time.get_ticks_usec()` in seconds as we sent it, and `held_s` is how long
        the authority kept it. It takes one answer to sync.
        """
        self._notice_leader()
        self._estimate = self._estimate or ClockEstimate()
        stamp_us = microseconds(stamp_s)
        high_us = microseconds(stamp_s - held_s - asked_s) if asked_s >= 0 else None
        self._estimate.bound(stamp_us - self.local_us(), high_us)

    def reset(self) -> None:
        """Forget all that was fed or measured. A change of peer does this by itself."""
        was_following, self._estimate = self._estimate is not None, None
        self._was_synced = False
        self._latest_us = self._answers = self._unanswered = 0
        if self._leader is not None:
            self._estimate = ClockEstimate(SAMPLES_TO_TRUST if self.ping_interval_s > 0 else 1)
        if was_following:
            self.jumped.emit()

    def steer(self) -> int:
        """Slew toward the estimate, and return the local time. `_process` calls it each frame."""
        local_us, estimate = self.local_us(), self._estimate
        if estimate is not None:
            jumps = estimate.jumps
            estimate.steer(local_us)
            if estimate.jumps != jumps:
                self._latest_us = estimate.now_us(local_us)
                if estimate.is_synced:
                    self.jumped.emit()
        if not self._was_synced and (estimate is None or estimate.is_synced):
            self._was_synced = True
            self.synced.emit()
        return local_us

    def _ready(self) -> None:
        if not rest_in_editor(self):
            self.process_priority = self.process_priority or _BEFORE_OTHER_NODES
            self.process_mode = self.process_mode or Node.PROCESS_MODE_ALWAYS

    def _process(self, delta: float) -> None:
        self._notice_leader()
        local_us = self.steer()
        self._frame_us, self._processed_us = local_us - self._processed_us, local_us
        self._answer_pings(local_us)
        if self._leader is None or self.ping_interval_s <= 0:
            return
        is_opening = self._answers < SAMPLES and self._unanswered < _UNANSWERED_MAX
        interval_us = _OPENING_INTERVAL_US if is_opening else microseconds(self.ping_interval_s)
        if local_us - self._pinged_us >= interval_us and self._leader.peer in reachable_peers(self):
            due = (local_us - self._pinged_us) // interval_us if is_opening else 1
            for _ in range(min(due, _PINGS_PER_FRAME_MAX)):  # A slow client syncs as soon.
                self._pinged_us, self._unanswered = local_us, self._unanswered + 1
                self.rpc_id(self._leader.peer, "_ping", self.local_us(), self._frame_us)

    def _notice_leader(self) -> None:
        if (leader := leader_of(self) if self.is_inside_tree() else None) != self._leader:
            self._leader = leader
            self.reset()

    def _answer_pings(self, local_us: int) -> None:
        held, self._held = self._held, [ping for ping in self._held if ping.due_us > local_us]
        peers = reachable_peers(self) if len(held) > len(self._held) else ()
        for due_us, peer, asked_us, heard_us in held:
            if due_us <= local_us and peer in peers:
                self.rpc_id(peer, "_pong", asked_us, heard_us, self.now_us(), self._frame_us)

    @rpc("any_peer", "unreliable")
    def _ping(self, asked_us: object, frame_us: object) -> None:
        """Answer after a random part of the client's frame.

        A client reads packets once a frame. On a steady link, prompt answers would all wait
        equally long to be read, and half of that wait would stay in the estimate.
        """
        if not (isinstance(asked_us, int) and isinstance(frame_us, int)):
            return
        if len(self._held) < _HELD_MAX and leader_of(self) is None:
            due_us = self.local_us() + random.randint(0, max(min(frame_us, _HOLD_MAX_US), 0))
            sender = self.multiplayer.get_remote_sender_id()
            self._held.append(_HeldPing(due_us, sender, asked_us, self.now_us()))

    @rpc("authority", "unreliable")
    def _pong(self, asked_us: int, heard_us: int, stamp_us: int, frame_us: int) -> None:
        if self._estimate is not None:
            self._estimate.bound(stamp_us - self.local_us(), heard_us - asked_us)
            self._estimate.note_frames(self._frame_us, frame_us)
            self._answers, self._unanswered = self._answers + 1, 0

    def _get_configuration_warnings(self) -> list[str]:
        if self.ping_interval_s > _SLOW_PING_S:
            return [f"Clocks drift apart between such rare pings. Use {_SLOW_PING_S:g} s or less."]
        return []
