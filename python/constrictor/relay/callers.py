"""A relay's TCP connections, and who may open one. That is decided before TLS is paid for."""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any, Protocol

from constrictor.relay import limits
from constrictor.relay.circuits import count_down
from constrictor.relay.limits import RelayLimits
from constrictor.server.rate_limits import AddressLimiter
from constrictor_kit.relay_protocol import Browse, FromRelay, Lookup, Register
from constrictor_kit.token_bucket import TokenBucket


class CallerLine(Protocol):
    def send(self, message: FromRelay) -> None: ...

    def close(self) -> None: ...


@dataclass(eq=False)
class Caller:
    line: CallerLine
    address: str
    since_us: int
    messages: TokenBucket
    purpose: Register | Lookup | Browse | None = None
    """Its first message, once that has been accepted."""
    is_over: bool = False
    code: str = ""
    """A host's own, or the one that a guest may still ask a circuit for."""
    ticket: str = ""
    punches: int = 0

    # The rest is only a host's.
    endpoint: str = ""
    listing: dict[str, Any] = field(default_factory=dict)
    ping_ms: int | None = None
    pinged_us: int = 0
    pings_unanswered_us: deque[int] = field(default_factory=deque)


class Callers:
    def __init__(self, bounds: RelayLimits, now_us: int) -> None:
        self.all: dict[Caller, None] = {}
        self._limits = bounds
        self._visits: Counter[str] = Counter()
        """Connections by address. Hosts are left out, so that a guest cannot count them."""
        connects = 2 * bounds.lookups_per_minute
        self._connects = AddressLimiter(connects / 60, connects)
        self._all_connects = TokenBucket(limits.CONNECTS_PER_SECOND, limits.CONNECTS_BURST, now_us)

    def admit(self, line: CallerLine, address: str, now_us: int) -> Caller | None:
        if not limits.is_exempt(address) and not (
            self._visits[address] < limits.VISITS_PER_ADDRESS
            and self._connects.spend(address, now_us)
        ):
            return None
        if len(self.all) >= self._limits.connections or not self._all_connects.spend(now_us):
            return None
        messages = TokenBucket(limits.MESSAGES_PER_SECOND, limits.MESSAGES_BURST, now_us)
        self.all[caller := Caller(line, address, now_us, messages)] = None
        self._visits[address] += 1
        return caller

    def make_host(self, caller: Caller, request: Register) -> None:
        caller.purpose = request
        count_down(self._visits, caller.address)

    def forget(self, caller: Caller) -> None:
        """Call this once its socket has closed."""
        del self.all[caller]
        if not isinstance(caller.purpose, Register):
            count_down(self._visits, caller.address)
