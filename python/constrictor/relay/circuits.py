"""Circuits: pairs of UDP ports that have proved themselves, and the datagrams between them.

Only a cookie is ever sent to a port that has not proved itself. It answers a `BIND` of its own
size, from the IP address that was given the ticket.
"""

import hmac
from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from constrictor.relay import limits, refusals
from constrictor.relay.limits import CHARGE_BYTES_MIN, HEADER_BYTES, RelayLimits
from constrictor_kit.relay_protocol import (
    CIRCUIT_SILENCE_S,
    DATAGRAM_BYTES_MAX,
    TicketDatagram,
    TicketUse,
)
from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket

UdpPort: TypeAlias = tuple[str, int]
_FINER = 1_000_000
"""A bucket counts whole steps of time, and a byte takes under a microsecond."""


def _byte_bucket(kb_per_s: float, now_us: int) -> TokenBucket:
    """It holds a second's worth, and takes its time multiplied by `_FINER`."""
    return TokenBucket(kb_per_s * 1000 / _FINER, kb_per_s * 1000, now_us * _FINER)


class CircuitEnd:
    other: "CircuitEnd"
    household: TokenBucket
    """The bulk of all circuits whose guests have one address."""

    def __init__(self, ticket: str, address: str, bulk_kb_per_s: int, now_us: int) -> None:
        self.ticket, self.address, self.heard_us = ticket, address, now_us
        self.port: UdpPort | None = None
        """Set while it is proved."""
        self.has_proved = False
        self.binds = TokenBucket(limits.BINDS_PER_SECOND, limits.BINDS_PER_SECOND, now_us)
        self.match = _byte_bucket(limits.MATCH_KB_PER_S, now_us)
        self.bulk = _byte_bucket(bulk_kb_per_s, now_us)


class Circuits:
    def __init__(
        self,
        bounds: RelayLimits,
        send: Callable[[bytes, UdpPort], object],
        entropy: Callable[[int], bytes],
        now_us: int,
    ) -> None:
        self.relayed_bytes = self.dropped = 0
        self._limits, self._send, self._entropy = bounds, send, entropy
        self._cookie_key = entropy(32)
        self._all = _byte_bucket(bounds.kb_per_s, now_us)
        self._all_bulk = _byte_bucket(bounds.kb_per_s / 2, now_us)
        self._codes: dict[CircuitEnd, str] = {}
        """One entry for each circuit: its guest's end, and its host's code."""
        self._held: Counter[str] = Counter()
        """Circuits, by code and by guest's address."""
        self._households: dict[str, TokenBucket] = {}
        self._by_ticket: dict[str, CircuitEnd] = {}
        self._by_port: dict[UdpPort, CircuitEnd] = {}

    def __len__(self) -> int:
        return len(self._codes)

    def refusal(self, code: str, guest_address: str) -> str:
        """Say why there is no room for another circuit, or nothing if there is."""
        if not self._limits.circuits:
            return refusals.NO_CIRCUITS
        is_greedy = self._held[guest_address] >= self._limits.circuits_per_address
        if is_greedy and not limits.is_exempt(guest_address):
            return refusals.TOO_MANY_CIRCUITS
        if self._held[code] >= self._limits.circuits_per_host:
            return refusals.HOST_FULL
        return refusals.FULL if len(self) >= self._limits.circuits else ""

    def open(self, code: str, host_address: str, guest_address: str, now_us: int) -> list[str]:
        """Return the host's ticket and the guest's."""
        host, guest = (
            CircuitEnd(self._entropy(16).hex(), address, self._limits.circuit_kb_per_s, now_us)
            for address in (host_address, guest_address)
        )
        host.other, guest.other = guest, host
        bulk = _byte_bucket(limits.DOWNLOADS_PER_ADDRESS * self._limits.circuit_kb_per_s, now_us)
        if not limits.is_exempt(guest_address):
            bulk = self._households.setdefault(guest_address, bulk)
        host.household = guest.household = bulk
        self._by_ticket |= {host.ticket: host, guest.ticket: guest}
        self._codes[guest] = code
        self._held.update((code, guest_address))
        return [host.ticket, guest.ticket]

    def forward(self, data: bytes, source: UdpPort, now_us: int) -> None:
        if (end := self._by_port.get(source)) is None:
            return
        end.heard_us, size = now_us, len(data)
        if (destination := end.other.port) is None or size > DATAGRAM_BYTES_MAX:
            return
        size += HEADER_BYTES
        now, charge = now_us * _FINER, size if size > CHARGE_BYTES_MIN else CHARGE_BYTES_MIN
        if (
            end.match.spend(now, charge)
            or (
                end.bulk.spend(now, charge)
                and end.household.spend(now, charge)
                and self._all_bulk.spend(now, charge)
            )
        ) and self._all.spend(now, charge):
            self.relayed_bytes += size
            self._send(data, destination)
        else:
            self.dropped += 1

    def bind(self, asked: TicketDatagram, source: UdpPort, now_us: int) -> None:
        end = self._by_ticket.get(asked.ticket)
        if end is None or end.address != source[0] or not end.binds.spend(now_us):
            return
        cookie = hmac.digest(self._cookie_key, f"{end.ticket} {source}".encode(), "sha256")[:16]
        if not hmac.compare_digest(asked.cookie, cookie):
            self._send(TicketDatagram(TicketUse.COOKIE, end.ticket, cookie).pack(), source)
            return
        is_first_proof, end.has_proved, end.heard_us = not end.has_proved, True, now_us
        self._release(end)
        if earlier := self._by_port.get(source):  # The port has a new socket, or a new purpose.
            self._release(earlier)
        end.port, self._by_port[source] = source, end
        if end.other.port:
            self._send(TicketDatagram(TicketUse.READY, end.ticket).pack(), source)
            if is_first_proof:
                self._send(TicketDatagram(TicketUse.READY, end.other.ticket).pack(), end.other.port)

    def sweep(self, now_us: int) -> None:
        since_us = now_us - CIRCUIT_SILENCE_S * SECOND_US
        for guest in [e for e in self._codes if min(e.heard_us, e.other.heard_us) <= since_us]:
            for holder in (self._codes.pop(guest), guest.address):
                count_down(self._held, holder)
            if guest.address not in self._held:
                self._households.pop(guest.address, None)
            for end in (guest, guest.other):
                self._release(end)
                del self._by_ticket[end.ticket]

    def _release(self, end: CircuitEnd) -> None:
        if end.port:
            del self._by_port[end.port]
            end.port = None


def count_down(counts: Counter[str], key: str) -> None:
    """Leave no zero behind, or the table would grow for ever."""
    counts[key] -= 1
    if not counts[key]:
        del counts[key]
