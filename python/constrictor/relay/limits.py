"""Every bound on a relay. docs/relay.md states them for whoever runs one."""

from dataclasses import dataclass

HANDSHAKE_S = 5
"""For TLS."""
FIRST_MESSAGE_S = 10
"""From connecting, so it includes the handshake."""
VISIT_S = 30
"""How long a connection may last, unless it is a host's."""
PINGS_MISSED_MAX = 3
PUNCHES_MAX = 4
VISITS_MAX = 1000
"""Connections that there is room for when all the hosts have theirs."""
VISITS_PER_ADDRESS = 32
CONNECTS_PER_SECOND, CONNECTS_BURST = 100, 300
"""In all. Each may cost a TLS handshake and a code's scrypt, so this bounds both."""
BROWSES_PER_SECOND = 20
MESSAGES_PER_SECOND, MESSAGES_BURST = 10, 30
BINDS_PER_SECOND = 20

HEADER_BYTES = 28
"""Of IP and UDP."""
CHARGE_BYTES_MIN = 250
"""No datagram counts as less, so that each limit on bytes is also one on packets."""
MATCH_KB_PER_S = 50
"""Each way. What a circuit sends beyond this is bulk, such as a map, and gives way to matches."""
DOWNLOADS_PER_ADDRESS = 2
"""The guests at one address have the bulk of this many circuits between them."""


@dataclass(frozen=True)
class RelayLimits:
    """Loopback is exempt from those that go by address."""

    hosts: int = 1000
    hosts_per_address: int = 8
    circuits: int = 1000
    circuits_per_host: int = 300
    """A server holds 250 players, and each reconnection leaves a circuit behind for a while."""
    circuits_per_address: int = 16
    lookups_per_minute: int = 30
    """From one address, which may connect twice as often, so that it can be told of this limit."""
    kb_per_s: int = 25_000
    circuit_kb_per_s: int = 1250
    """Of bulk, each way. A server sends its map at 1,000, and headers add to that."""
    sockets: int = 1_000_000
    """What the system lets this process hold."""

    @property
    def connections(self) -> int:
        return min(self.hosts + VISITS_MAX, self.sockets)


def is_exempt(address: str) -> bool:
    return address.startswith("127.")
