"""What the zone and the drop route share: say once what will happen and when, to everyone.

A client asks to be told as soon as its own node is ready. So it does not matter whether it
connects before or after loading the scene, or how late it joins. It then keeps saying that it
listens, so that the authority can reload its scene, and can tell when a client has left that.

A game with a loop and a protocol of its own can take over either job: see `driven` and `carried`.
"""

import os
from typing import Any, TypeAlias

from addons.constrictor_kit.editing import grey_out
from addons.constrictor_kit.network import Leader, leader_of, reachable_peers
from addons.constrictor_kit.network_clock import NetworkClock
from constrictor_kit.secret import SECRET_BYTES
from godot import MultiplayerAPI, MultiplayerPeer, Node, Node3D, Time, export, push_error, signal

Announcement: TypeAlias = list[Any]
"""The numbers of one timed motion. Empty when nothing is running."""

_NO_CLOCK = "It has no clock, so it works only offline. Add a NetworkClock and assign it."
_ASK_EVERY_US = 500_000
_ASK_GAP_MIN_US = 100_000
"""A peer that asks more often is ignored, so that a flood of asks draws no flood of answers."""
_SILENCE_MAX_US = 3_000_000
"""A listener is dropped after this long. Its next word brings it back, and up to date."""


def _reliable(mode: int) -> dict[str, int]:
    return {"rpc_mode": mode, "transfer_mode": MultiplayerPeer.TRANSFER_MODE_RELIABLE}


class Announcer(Node3D):
    announced = signal(message=list)
    """It has begun something, or stopped. If it is `carried`, send this to the clients."""

    clock = export(NetworkClock)
    """The time that every computer agrees on."""
    driven = export(bool, default=False)
    """Your script gives it the time, with `advance`. Set this before it enters the tree."""
    carried = export(bool, default=False)
    """It has no RPCs: you pass `announced` to `receive`. Set this before it enters the tree."""

    secret = b""
    """Its dice: the same 16 bytes give the same draws. If it is empty, each start draws afresh."""

    def __init__(self) -> None:
        self._leader: Leader | None = None
        self._listeners: dict[int, int] = {}
        """When each peer last asked, on this computer's clock."""
        self._announcement: Announcement = []
        self._unread: Announcement | None = None
        self._ask_at_us = 0
        self._has_heard = self._watches_frames = self._is_starting = False
        self._is_following = False
        """What runs was given to `receive`."""
        self._driven_us = 0

    def start(self) -> None:
        """Draw afresh, and begin. It does nothing on a client."""
        if not self.is_inside_tree():
            push_error(f"{self.name} cannot start: add it to the tree first.")
        elif self._decides():
            self._is_starting = True
            self._announce_what_is_due()

    def is_starting(self) -> bool:
        """Tell whether a start still waits, for the clock or for a look at the ground."""
        return self._is_starting

    def advance(self, now_us: int) -> None:
        """Tell a driven node the authority's time, in microseconds. It does all that is due."""
        self._driven_us = now_us
        self._keep_up()

    def receive(self, message: list[Any]) -> None:
        """On a client, hand a carried node what the authority's `announced`."""
        self._forget_plans()
        self._is_following = bool(message)
        self._read(message)

    def get_message(self) -> list[Any]:
        """Return what was last `announced`, to send to a late joiner."""
        return list(self._announcement)

    def now_us(self) -> int:
        if self.driven:
            return self._driven_us
        return self.clock.now_us() if self.clock else Time.get_ticks_usec()

    def _take(self, announcement: Announcement) -> None:
        """Act on an announcement. Every computer does, the authority too."""
        raise NotImplementedError

    def _announce_what_is_due(self) -> None:
        """On the authority, make a start that was waiting, or go on with the last."""
        raise NotImplementedError

    def _keep_up(self) -> None:
        """Do one frame's work."""
        raise NotImplementedError

    def _enter_tree(self) -> None:
        self._ask_at_us, self._has_heard = 0, False  # It may have missed something.
        if not self.carried:  # Not `@rpc`, which would leave a carried node open to any peer.
            self.rpc_config("_subscribe", _reliable(MultiplayerAPI.RPC_MODE_ANY_PEER))
            self.rpc_config("_hear", _reliable(MultiplayerAPI.RPC_MODE_AUTHORITY))
        if not (self._watches_frames or self.driven):
            self._watches_frames = True
            self.get_tree().process_frame.connect(self._keep_up_in_a_pause)

    def _process(self, delta: float) -> None:
        if not self.driven:
            self._keep_up()
        elif not self.carried:
            self._decides()
        else:
            self.set_process(False)  # Its owner does all the work.

    def _validate_property(self, info: dict[str, Any]) -> None:
        if self.driven:
            grey_out(info, "clock")

    def _keep_up_in_a_pause(self) -> None:
        """The clock goes on, so this must. A process mode would also unpause its children."""
        is_paused = self.is_processing() and self.is_inside_tree() and not self.can_process()
        if is_paused and self.process_mode != Node.PROCESS_MODE_DISABLED:
            self._keep_up()

    def _forget_plans(self) -> None:
        """Drop what only the authority knew, since another computer's turn has come or gone."""
        self._is_starting = False

    def _has_time(self) -> bool:
        return self.driven or not self.clock or self.clock.is_synced()

    def _clock_faults(self) -> list[str]:
        return [] if self.clock or self.driven else [_NO_CLOCK]

    def _draw_secret(self) -> bytes:
        return self.secret or os.urandom(SECRET_BYTES)

    def _decides(self) -> bool:
        """Keep up with the network, and return whether this computer is the one that decides."""
        if self.carried:
            return not self._is_following and leader_of(self) is None
        if (leader := leader_of(self)) != self._leader:
            self._leader, self._unread, self._ask_at_us, self._has_heard = leader, None, 0, False
            self._listeners.clear()
            self._forget_plans()
            self._read([])
            if leader and self._clock_faults():
                push_error(f"{self.name}: {_NO_CLOCK}")
        if leader is None:
            return True
        local_us = Time.get_ticks_usec()
        if local_us >= self._ask_at_us and leader.peer in reachable_peers(self):
            self._ask_at_us = local_us + _ASK_EVERY_US
            self.rpc_id(leader.peer, "_subscribe", self._has_heard)
        if self._unread is not None and not self._clock_faults() and self._has_time():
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
            self.announced.emit(self.get_message())
            if self._announcement is announcement:  # Unless a listener has overruled it.
                self._take(announcement)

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

    def _hear(self, announcement: Announcement) -> None:
        """Its timestamps mean nothing until the clock is synced, so it may have to wait."""
        self._unread, self._has_heard = announcement, True
        self._decides()
