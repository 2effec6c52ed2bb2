"""Connections' comings and goings: the handshake, seating, losing and resuming."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from constrictor.server.door import HANDSHAKE_US, Door, Guest
from constrictor.server.post import Outgoing, Post, Route
from constrictor.server.seats import Seat, Seats
from constrictor.ticks import SECOND_US, microseconds, unwrap
from constrictor.wire.messages import (
    GREETINGS,
    NEWS,
    TOKEN_BYTES,
    Accepted,
    Farewell,
    Hello,
    Leave,
    Refusal,
)

SILENCE_US = 8 * SECOND_US
"""A connection that sends no commands for this long is lost."""
MADE_ROOM = "made room for a player"


class Listener(Protocol):
    def seated(self, seat: Seat, *, resumed: bool) -> None: ...
    def unseated(self, seat: Seat, reason: str) -> None: ...
    def requested(self, seat: Seat, request: object) -> None: ...


@dataclass
class Reception:
    """The transport calls the public methods. A peer that is not known here is ignored."""

    door: Door
    seats: Seats
    post: Post
    listener: Listener
    entropy: Callable[[int], bytes]
    reconnect_s: float
    spare_bot: Callable[[], Seat | None] = lambda: None
    """Names the bot, if any, that gives its seat up when a person finds none."""
    _waiting: list[int] = field(default_factory=list, init=False)
    _is_settled: bool = field(default=True, init=False)
    """No seat has been given up since the last tick."""

    @property
    def has_queue(self) -> bool:
        """Tell whether someone is about to be seated."""
        return bool(self._waiting)

    def connected(self, peer: int, address: str, now_us: int) -> None:
        try:
            challenge = self.door.knock(peer, address, now_us)
        except Refusal as refusal:
            self._turn_away(peer, str(refusal))
        else:
            self.post.outgoing.append(Outgoing(peer, Route.GREETING, GREETINGS.encode(challenge)))

    def greeted(self, peer: int, data: object, now_us: int) -> None:
        if (guest := self.door.guests.get(peer)) is None or guest.player is not None:
            return
        try:
            guest.hello = self.door.check_hello(guest, data)
            if not self._former_seat(guest.hello, now_us):
                self._check_room(guest)
        except Refusal as refusal:
            self._turn_away(peer, str(refusal))
        else:
            accepted = Outgoing(peer, Route.GREETING, GREETINGS.encode(Accepted()))
            self.post.outgoing += [accepted, Outgoing(peer, Route.ADMIT)]

    def entered(self, peer: int, now_us: int) -> None:
        """Both sides have completed the handshake."""
        guest = self.door.guests.get(peer)
        if guest is None or guest.hello is None or guest.player is not None:
            return
        seat = self._former_seat(guest.hello, now_us)
        resumed = seat is not None
        if seat is None:
            try:
                self._check_room(guest)  # Again, since others were in their handshakes too.
            except Refusal as refusal:
                self._hang_up(guest, Farewell(str(refusal), is_error=True))
                return
            if self.seats.is_full and (bot := self.spare_bot()):
                self.dismiss(bot, MADE_ROOM, Farewell("", is_error=False))
            if not self._is_settled:
                self._waiting.append(peer)
                return
            seat = self.seats.add(guest.hello.name, guest.hello.party, self.entropy(TOKEN_BYTES))
            seat.former_tokens = guest.hello.tokens
        elif seat.guest:
            self._hang_up(seat.guest, Farewell("You joined again elsewhere.", is_error=True))
        seat.guest, seat.address, seat.lost_us = guest, guest.address, None
        guest.player, guest.heard_us = seat.player, now_us
        self.listener.seated(seat, resumed=resumed)

    def settle(self, now_us: int) -> None:
        """Call after each tick. A leaver's death is told before anyone new can take their slot."""
        waiting, self._waiting, self._is_settled = self._waiting, [], True
        for peer in waiting:
            self.entered(peer, now_us)

    def commands(self, peer: int, data: object, now_us: int) -> None:
        if (guest := self.door.guests.get(peer)) is None or guest.player is None:
            return
        try:
            packet = self.door.check_commands(guest, data, now_us)
        except Refusal as refusal:
            self.strike(peer, str(refusal), now_us)
            return
        guest.heard_us, guest.seen_tick = now_us, packet.seen_tick
        uplink_us = now_us - packet.sent_us
        if guest.uplink_us is not None:
            uplink_us = min(unwrap(uplink_us, 32, guest.uplink_us), guest.uplink_us)
        guest.uplink_us = uplink_us

    def request(self, peer: int, data: object, now_us: int) -> None:
        if (guest := self.door.guests.get(peer)) is None or guest.player is None:
            return
        try:
            request = self.door.check_request(guest, data, now_us)
        except Refusal as refusal:
            self.strike(peer, str(refusal), now_us)
            return
        if isinstance(request, Leave):
            self.dismiss(self.seats[guest.player], "quit", Farewell("You left.", is_error=False))
        else:
            self.listener.requested(self.seats[guest.player], request)

    def strike(self, peer: int, fault: str, now_us: int, weight: int = 1) -> None:
        """Count a bad message against a peer, be it found by the door or by the engine."""
        if (guest := self.door.guests.get(peer)) is None:
            return
        if guest.strikes.spend(now_us, weight):
            return
        farewell = Farewell(f"Dropped for sending {fault}.", is_error=True)
        if guest.player is None:
            self._turn_away(peer, farewell.reason)
        else:
            self.dismiss(self.seats[guest.player], f"dropped for sending {fault}", farewell)

    def disconnected(self, peer: int, now_us: int) -> None:
        guest = self.door.guests.pop(peer, None)
        if guest and guest.player is not None:
            seat = self.seats[guest.player]
            seat.guest, seat.lost_us = None, now_us

    def dismiss(self, seat: Seat, reason: str, farewell: Farewell) -> None:
        if seat.guest:
            self._hang_up(seat.guest, farewell)
        seat.guest, self._is_settled = None, False
        self.seats.remove(seat.player)
        self.listener.unseated(seat, reason)

    def expel(self, address: str, farewell: Farewell) -> None:
        for seat in self.seats:
            if seat.address == address:
                self.dismiss(seat, "banned", farewell)
        for guest in list(self.door.guests.values()):
            if guest.address == address:
                self._turn_away(guest.peer, farewell.reason)

    def expire(self, now_us: int) -> None:
        for guest in list(self.door.guests.values()):
            if guest.player is None and now_us - guest.heard_us > HANDSHAKE_US:
                self._turn_away(guest.peer, "The handshake took too long.")
            elif guest.player is not None and now_us - guest.heard_us > SILENCE_US:
                self.disconnected(guest.peer, now_us)
                self.post.outgoing.append(Outgoing(guest.peer, Route.HANG_UP))
        for seat in self.seats:
            if seat.lost_us is not None and now_us - seat.lost_us >= microseconds(self.reconnect_s):
                self.dismiss(seat, "connection lost", Farewell("", is_error=True))

    def close(self, farewell: Farewell) -> None:
        for seat in self.seats:
            if not seat.is_bot:
                self.dismiss(seat, "server stopped", farewell)
        for peer in list(self.door.guests):
            self._turn_away(peer, farewell.reason)

    def _former_seat(self, hello: Hello, now_us: int) -> Seat | None:
        return self.seats.resumable(hello.tokens, now_us, resuming=hello.resuming)

    def _check_room(self, guest: Guest) -> None:
        self.door.check_room(guest.address, (seat.address for seat in self.seats))
        if self.seats.is_full and self.spare_bot() is None:
            raise Refusal("The server is full.")

    def _turn_away(self, peer: int, reason: str) -> None:
        self.door.guests.pop(peer, None)
        data = GREETINGS.encode(Farewell(reason, is_error=True))
        self.post.outgoing += [Outgoing(peer, Route.GREETING, data), Outgoing(peer, Route.HANG_UP)]

    def _hang_up(self, guest: Guest, farewell: Farewell) -> None:
        self.door.guests.pop(guest.peer, None)
        self.post.outgoing.append(Outgoing(guest.peer, Route.NEWS, NEWS.encode(farewell)))
        self.post.outgoing.append(Outgoing(guest.peer, Route.HANG_UP))
