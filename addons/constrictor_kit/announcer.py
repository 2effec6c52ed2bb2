"""What the zone and the drop route share: say once what will happen and when, to everyone.

A client asks to be told as soon as its own node is ready. So it does not matter whether it
connects before or after loading the scene, or how late it joins. It then keeps saying that it
listens, so that the authority can reload its scene, and can tell when a client has left that.
"""

from typing import Any, TypeAlias

from addons.constrictor_kit.network import Leader, leader_of, reachable_peers
from addons.constrictor_kit.network_clock import NetworkClock
from godot import Node, Node3D, Time, export, push_error, rpc

Announcement: TypeAlias = list[Any]
"""The numbers of one timed motion. Empty when nothing is running."""

NO_CLOCK = "It has no clock, so it works only offline. Add a NetworkClock and assign it."
_ASK_EVERY_US = 500_000
_ASK_GAP_MIN_US = 100_000
"""A peer that asks more often is ignored, so that a flood of asks draws no flood of answers."""
_SILENCE_MAX_US = 3_000_000
"""A listener is dropped after this long. Its next word brings it back, and up to date."""


class Announcer(Node3D):
    clock = export(NetworkClock)
    """The time that every computer agrees on."""

    def __init__(self) -> None:
        self._leader: Leader | None = None
        self._listeners: dict[int, int] = {}
        """When each peer last asked, on this computer's clock."""
        self._announcement: Announcement = []
        self._unread: Announcement | None = None
        self._ask_at_us = 0
        self._has_heard = self._watches_frames = False

    def now_us(self) -> int:
        return self.clock.now_us() if self.clock else Time.get_ticks_usec()

    def _take(self, announcement: Announcement) -> None:
        """Act on an announcement. Every computer does, the authority too."""
        raise NotImplementedError

    def _keep_up(self) -> None:
        """Do one frame's work."""
        raise NotImplementedError

    def _enter_tree(self) -> None:
        self._ask_at_us, self._has_heard = 0, False  # It may have missed something.
        if not self._watches_frames:
            self._watches_frames = True
            self.get_tree().process_frame.connect(self._keep_up_in_a_pause)

    def _process(self, delta: float) -> None:
        self._keep_up()

    def _keep_up_in_a_pause(self) -> None:
        """The clock goes on, so this must. A process mode would also unpause its children."""
        is_paused = self.is_processing() and self.is_inside_tree() and not self.can_process()
        if is_paused and self.process_mode != Node.PROCESS_MODE_DISABLED:
            self._keep_up()

    def _forget_plans(self) -> None:
        """Drop what only the authority knew, since another computer's turn has come or gone."""

    def _has_time(self) -> bool:
        return not self.clock or self.clock.is_synced()

    def _decides(self) -> bool:
        """Keep up with the network, and return whether this computer is the one that decides."""
        if (leader := leader_of(self)) != self._leader:
            self._leader, self._unread, self._ask_at_us, self._has_heard = leader, None, 0, False
            self._listeners.clear()
            self._forget_plans()
            self._read([])
            if leader and not self.clock:
                push_error(f"{self.name}: {NO_CLOCK}")
        if leader is None:
            return True
        local_us = Time.get_ticks_usec()
        if local_us >= self._ask_at_us and leader.peer in reachable_peers(self):
            self._ask_at_us = local_us + _ASK_EVERY_US
            self.rpc_id(leader.peer, "_subscribe", self._has_heard)
        if self._unread is not None and self.clock and self.clock.is_synced():
            announcement, self._unread = self._unread, None
            self._read(announcement)
        return False

    def _announce(self, announcement: Announcement) -> None:
        self._drop_absent_listeners()
        for peer in self._listeners:
            self.rpc_id(peer, "_hear", announcement)
        self._read(announcement)

    def _drop_absent_listeners(self) -> None:
        peers, since_us = set(reachable_peers(self)), Time.get_ticks_usec() - _SILENCE_MAX_US
        self._listeners = {
            peer: at_us
            for peer, at_us in self._listeners.items()
            if peer in peers and at_us > since_us
        }

    def _read(self, announcement: Announcement) -> None:
        if announcement != self._announcement:
            self._announcement = announcement
            self._take(announcement)

    @rpc("any_peer", "reliable")
    def _subscribe(self, has_heard: bool) -> None:
        sender, local_us = self.multiplayer.get_remote_sender_id(), Time.get_ticks_usec()
        asked_us = self._listeners.get(sender)
        if asked_us is not None and local_us - asked_us < _ASK_GAP_MIN_US:
            return
        if asked_us is not None and has_heard:
            self._listeners[sender] = local_us
        elif self._decides() and sender in reachable_peers(self):
            self._drop_absent_listeners()
            self._listeners[sender] = local_us
            self.rpc_id(sender, "_hear", self._announcement)

    @rpc("authority", "reliable")
    def _hear(self, announcement: Announcement) -> None:
        """Its timestamps mean nothing until the clock is synced, so it may have to wait."""
        self._unread, self._has_heard = announcement, True
        self._decides()
