"""Finds a way to a host. The routes begin in turn and then race, so a slow one can still win."""

import socket
from dataclasses import dataclass

from addons.constrictor_kit.online.background import resolve
from addons.constrictor_kit.online.bridge import Endpoint
from addons.constrictor_kit.online.relay_client import RelayGuest
from constrictor_kit.address import Address
from constrictor_kit.relay_protocol import TicketDatagram, TicketUse, split_endpoint
from constrictor_kit.timed import SECOND_US
from godot import OK, ENetMultiplayerPeer, MultiplayerPeer

DIRECT, PUNCHED, RELAYED = "direct", "punched", "relayed"
PUNCH_AFTER_US = 400_000
RELAY_AFTER_US = 2_300_000
"""ENet calls again after 0.5 s and 1.5 s, and the second of those has had time to be answered."""
_RETRY_US = SECOND_US // 2
_OBSERVE_EVERY_US = SECOND_US // 4


@dataclass
class Attempt:
    route: str
    endpoint: Endpoint
    due_us: int
    """When to open its socket, and once that is open, when to send a ticket from it."""
    local_port: int = 0
    peer: ENetMultiplayerPeer | None = None


class Dialer:
    def __init__(self, address: Address, avoided: set[Endpoint]) -> None:
        self.failure = ""
        self.was_blocked = False
        """This computer has refused to send."""
        self.fingerprint = address.fingerprint
        self._address, self._avoided = address, avoided
        self._guest = RelayGuest(address) if address.code else None
        self._resolved = None if address.code else resolve(address.host)
        self._attempts: list[Attempt] = []
        self._relay_us: int | None = None
        self._bridged_port = 0

    def poll(self, now_us: int) -> Attempt | None:
        """Call until it returns the one that has connected, whose peer is then the caller's."""
        if self._guest:
            self._follow_relay(self._guest, now_us)
        elif self._resolved and self._resolved.done():
            numbers, self._resolved = self._resolved.result(), None
            if numbers:
                self._attempts.append(Attempt(DIRECT, (numbers, self._address.port), now_us))
            else:
                self.failure = f"No IPv4 address was found for {self._address.host}."
        for attempt in self._attempts:
            if self._advance(attempt, now_us):
                self._attempts.remove(attempt)
                self.close(keeps_bridge=attempt.route == RELAYED)
                return attempt
        return None

    @property
    def advice(self) -> str:
        """What to say if nothing connects."""
        address = self._address
        if not self._guest:
            return (
                f"No server answered at {address}. Check the address, that UDP is open, and that "
                "the game is not full."
            )
        if not (self._guest.found or self._guest.failure):
            return f"The relay at {address.host}:{address.port} is slow to answer. Try again."
        return self._guest.failure or (
            f"The relay knows the code {address.code}, but its host did not answer. The game may "
            f"be full. If not, check that you both can send UDP to {address.host}:{address.port}."
        )

    def close(self, *, keeps_bridge: bool = False) -> None:
        for attempt in self._attempts:
            if attempt.peer:
                attempt.peer.close()
        self._attempts = []
        if self._guest and not keeps_bridge:
            self._guest.close()

    def _follow_relay(self, guest: RelayGuest, now_us: int) -> None:
        if not (found := guest.found):
            self.failure = guest.failure
            return
        if self._relay_us is None:
            self.fingerprint = found.fingerprint
            places = dict.fromkeys(filter(None, (*found.local_endpoints, found.endpoint)))
            attempts = [Attempt(DIRECT, split_endpoint(place), now_us) for place in places]
            if found.endpoint:
                later_us = now_us + PUNCH_AFTER_US
                attempts.append(Attempt(PUNCHED, split_endpoint(found.endpoint), later_us))
            self._attempts = [each for each in attempts if each.endpoint not in self._avoided]
            self._relay_us = now_us + RELAY_AFTER_US * bool(self._attempts)
        if now_us >= self._relay_us and not self._bridged_port:
            self._bridged_port = _free_loopback_port()
            guest.want_bridge(("127.0.0.1", self._bridged_port))
        is_tried = any(attempt.route == RELAYED for attempt in self._attempts)
        if guest.bridge and guest.bridge.is_ready and not is_tried:
            self._attempts.append(Attempt(RELAYED, guest.bridge.endpoint, 0, self._bridged_port))
        if now_us >= self._relay_us + SECOND_US * bool(self._attempts):
            self.failure = guest.failure

    def _advance(self, attempt: Attempt, now_us: int) -> bool:
        if attempt.peer is None and now_us < attempt.due_us:
            return False
        peer = attempt.peer = attempt.peer or _open(attempt)
        if peer and attempt.route == PUNCHED and now_us >= attempt.due_us:
            assert self._guest and self._guest.found
            ticket = TicketDatagram(TicketUse.OBSERVE, self._guest.found.ticket)
            peer.host.socket_send(*self._guest.relay, ticket.pack())
            attempt.due_us = now_us + _OBSERVE_EVERY_US
        if peer:
            peer.poll()
        if not peer or peer.get_connection_status() == MultiplayerPeer.CONNECTION_DISCONNECTED:
            # The engine closes its socket as soon as the system refuses one send.
            self.was_blocked, attempt.peer, attempt.due_us = True, None, now_us + _RETRY_US
            return False
        return peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED


def _open(attempt: Attempt) -> ENetMultiplayerPeer | None:
    peer, local_port = ENetMultiplayerPeer(), 0
    if attempt.endpoint[0].startswith("127."):
        peer.set_bind_ip("127.0.0.1")
        local_port = attempt.local_port or _free_loopback_port()  # Or the address is ignored.
    return peer if peer.create_client(*attempt.endpoint, 0, 0, 0, local_port) == OK else None


def _free_loopback_port() -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
        trial.bind(("127.0.0.1", 0))
        return int(trial.getsockname()[1])
