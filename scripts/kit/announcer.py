"""What the zone and the drop route share: say once what will happen and when, to everyone.

A client asks to be told as soon as its own node is ready. So it does not matter whether it
connects before or after loading the scene, or how late it joins.
"""

from typing import Any, TypeAlias

from godot import Node3D, Time, export, push_error, rpc
from scripts.kit.network import Leader, leader_of, reachable_peers
from scripts.kit.network_clock import NetworkClock

News: TypeAlias = list[Any]
"""The numbers of one timed motion. Empty when nothing is running."""

NO_CLOCK = "It has no clock, so it works only offline. Add a NetworkClock and assign it."
_ASK_AGAIN_US = 3_000_000
"""In case the authority had not yet loaded its scene."""


class Announcer(Node3D):
    clock = export(NetworkClock)
    """The time that every computer agrees on."""

    def __init__(self) -> None:
        self._leader: Leader | None = None
        self._listeners: set[int] = set()
        self._news: News = []
        self._unread: News | None = None
        self._ask_at_us: int | None = 0

    def now_us(self) -> int:
        return self.clock.now_us() if self.clock else Time.get_ticks_usec()

    def _take(self, news: News) -> None:
        """Act on an announcement. Every computer does, the authority too."""
        raise NotImplementedError

    def _forget_plans(self) -> None:
        """Drop what only the authority knew, since another computer's turn has come or gone."""

    def _has_time(self) -> bool:
        return not self.clock or self.clock.is_synced()

    def _decides(self) -> bool:
        """Keep up with the network, and return whether this computer is the one that decides."""
        if (leader := leader_of(self)) != self._leader:
            self._leader, self._unread, self._ask_at_us = leader, None, 0
            self._listeners.clear()
            self._forget_plans()
            self._read([])
            if leader and not self.clock:
                push_error(f"{self.name}: {NO_CLOCK}")
        if leader is None:
            return True
        local_us = Time.get_ticks_usec()
        is_due = self._ask_at_us is not None and local_us >= self._ask_at_us
        if is_due and leader.peer in reachable_peers(self):
            self._ask_at_us = local_us + _ASK_AGAIN_US
            self.rpc_id(leader.peer, "_subscribe")
        if self._unread is not None and self.clock and self.clock.is_synced():
            news, self._unread = self._unread, None
            self._read(news)
        return False

    def _announce(self, news: News) -> None:
        self._listeners &= set(reachable_peers(self))
        for peer in self._listeners:
            self.rpc_id(peer, "_hear", news)
        self._read(news)

    def _read(self, news: News) -> None:
        if news != self._news:
            self._news = news
            self._take(news)

    @rpc("any_peer", "reliable")
    def _subscribe(self) -> None:
        sender, peers = self.multiplayer.get_remote_sender_id(), reachable_peers(self)
        if self._decides() and sender in peers:
            self._listeners = {sender, *self._listeners.intersection(peers)}
            self.rpc_id(sender, "_hear", self._news)

    @rpc("authority", "reliable")
    def _hear(self, news: News) -> None:
        """Its timestamps mean nothing until the clock is synced, so it may have to wait."""
        self._unread, self._ask_at_us = news, None
        self._decides()
