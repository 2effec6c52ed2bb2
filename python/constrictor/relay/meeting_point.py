"""All that a relay decides: messages and datagrams in, and messages and datagrams out.

`constrictor_kit.relay_protocol` says what each means. Call `sweep` at least once a second.
"""

import hmac
from collections import Counter
from collections.abc import Callable

from constrictor.relay import limits, refusals
from constrictor.relay.callers import Caller, Callers
from constrictor.relay.circuits import Circuits, UdpPort
from constrictor.relay.limits import RelayLimits
from constrictor.server.rate_limits import AddressLimiter
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import code_for
from constrictor_kit.relay_protocol import MARK, Register, TicketUse, salt_of, unpack_ticket
from constrictor_kit.timed import SECOND_US
from constrictor_kit.token_bucket import TokenBucket


def code_of(request: Register) -> str:
    """This takes 2 ms, so it is left to the caller of `register`, who has a thread for it."""
    return code_for(request.fingerprint, salt_of(request.secret))


class MeetingPoint:
    def __init__(
        self,
        bounds: RelayLimits,
        send: Callable[[bytes, UdpPort], object],
        entropy: Callable[[int], bytes],
        now_us: int,
    ) -> None:
        self.callers = Callers(bounds, now_us)
        self.circuits = Circuits(bounds, send, entropy, now_us)
        self.hosts: dict[str, tuple[Caller, Register]] = {}
        """By code, with the oldest first."""
        self._limits, self._entropy = bounds, entropy
        self._by_ticket: dict[str, Caller] = {}
        self._lookups = AddressLimiter(bounds.lookups_per_minute / 60, bounds.lookups_per_minute)
        self._browses = TokenBucket(limits.BROWSES_PER_SECOND, limits.BROWSES_PER_SECOND, now_us)

    def register(self, caller: Caller, request: Register, code: str, now_us: int) -> None:
        """Take a first message that is a `Register`, with its `code_of`."""
        if caller.is_over:
            return
        if refusal := self._refusal_of_host(caller.address, request, code):
            return self.end(caller, refusal)
        if code in self.hosts:
            self.end(self.hosts[code][0], protocol.REPLACED)
        self.callers.make_host(caller, request)
        self.hosts[code], caller.code = (caller, request), code
        caller.line.send(protocol.Registered(code, self._give_ticket(caller)))
        self._ping(caller, now_us)

    def hear(self, caller: Caller, message: protocol.ToRelay, now_us: int) -> None:
        """Take any other message."""
        if caller.is_over:
            return
        if not caller.messages.spend(now_us):
            return self.end(caller, refusals.TOO_FAST)
        match caller.purpose, message:
            case None, (protocol.Lookup() | protocol.Browse()) as request:
                caller.purpose = request
                if not (
                    limits.is_exempt(caller.address) or self._lookups.spend(caller.address, now_us)
                ):
                    self.end(caller, refusals.TOO_MANY_TRIES)
                elif isinstance(request, protocol.Lookup):
                    self._look_up(caller, request.code)
                else:
                    self._browse(caller, request.game, now_us)
            case protocol.Lookup(), protocol.AskCircuit() if caller.code:
                self._open_circuit(caller, now_us)
            case Register(), protocol.Publish(listing):
                caller.listing = listing
            case purpose, protocol.Ping() if purpose:
                caller.line.send(protocol.Pong())
            case purpose, protocol.Pong() if purpose:
                if caller.pings_unanswered_us:
                    waited_us = now_us - caller.pings_unanswered_us.popleft()
                    caller.ping_ms = min(round(waited_us / 1000), 60_000)
            case _:
                self.end(caller, refusals.not_understood(refusals.OUT_OF_TURN))

    def datagram(self, data: bytes, source: UdpPort, now_us: int) -> None:
        if data[:4] != MARK or (asked := unpack_ticket(data)) is None:
            self.circuits.forward(data, source, now_us)
        elif not source[1]:
            return  # No socket has port 0, and no message may name it.
        elif asked.use is TicketUse.BIND:
            self.circuits.bind(asked, source, now_us)
        elif asked.use is TicketUse.OBSERVE:
            self._observe(asked.ticket, source)

    def end(self, caller: Caller, reason: str = "") -> None:
        """Its circuits live on."""
        if caller.is_over:
            return
        caller.is_over = True
        self._by_ticket.pop(caller.ticket, None)
        if isinstance(caller.purpose, Register):
            del self.hosts[caller.code]
        if reason:
            caller.line.send(protocol.Refused(reason))
        caller.line.close()

    def sweep(self, now_us: int) -> None:
        self.circuits.sweep(now_us)
        for caller in self.callers.all:
            if not isinstance(caller.purpose, Register):
                allowed_s = limits.VISIT_S if caller.purpose else limits.FIRST_MESSAGE_S
                if now_us - caller.since_us >= allowed_s * SECOND_US:
                    self.end(caller, refusals.TOO_SLOW)
            elif now_us - caller.pinged_us >= protocol.PING_EVERY_S * SECOND_US:
                if len(caller.pings_unanswered_us) >= limits.PINGS_MISSED_MAX:
                    self.end(caller)  # With no refusal, so that it registers again.
                elif not caller.is_over:
                    self._ping(caller, now_us)

    def _refusal_of_host(self, address: str, request: Register, code: str) -> str:
        if code in self.hosts:
            held = self.hosts[code][1]
            is_same = hmac.compare_digest(held.secret, request.secret)
            if not is_same or held.fingerprint != request.fingerprint:
                return refusals.CODE_TAKEN
        others = [host.address for host, _ in self.hosts.values() if host.code != code]
        is_greedy = others.count(address) >= self._limits.hosts_per_address
        if is_greedy and not limits.is_exempt(address):
            return refusals.TOO_MANY_HOSTS
        return refusals.FULL if len(others) >= self._limits.hosts else ""

    def _give_ticket(self, caller: Caller) -> str:
        caller.ticket = self._entropy(16).hex()
        self._by_ticket[caller.ticket] = caller
        return caller.ticket

    def _ping(self, host: Caller, now_us: int) -> None:
        host.pinged_us = now_us
        host.pings_unanswered_us.append(now_us)
        host.line.send(protocol.Ping())

    def _look_up(self, guest: Caller, code: str) -> None:
        if code not in self.hosts:
            return self.end(guest, refusals.UNKNOWN_CODE)
        (host, request), guest.code = self.hosts[code], code
        local = request.local_endpoints if host.endpoint and host.address == guest.address else []
        salt, ticket = salt_of(request.secret), self._give_ticket(guest)
        guest.line.send(protocol.Found(request.fingerprint, salt, local, host.endpoint, ticket))

    def _observe(self, ticket: str, source: UdpPort) -> None:
        if (caller := self._by_ticket.get(ticket)) is None or caller.address != source[0]:
            return
        endpoint = f"{source[0]}:{source[1]}"
        if not isinstance(caller.purpose, protocol.Lookup):
            caller.endpoint = endpoint
        elif (found := self.hosts.get(caller.purpose.code)) and caller.punches < limits.PUNCHES_MAX:
            caller.punches += 1
            if found[0].endpoint:  # A host that hides would give itself away by punching.
                found[0].line.send(protocol.Punch(endpoint))

    def _open_circuit(self, guest: Caller, now_us: int) -> None:
        code, guest.code = guest.code, ""
        if code not in self.hosts:
            return self.end(guest, refusals.HOST_LEFT)
        if refusal := self.circuits.refusal(code, guest.address):
            return self.end(guest, refusal)
        host = self.hosts[code][0]
        tickets = self.circuits.open(code, host.address, guest.address, now_us)
        for caller, ticket in zip((host, guest), tickets, strict=True):
            caller.line.send(protocol.Circuit(ticket, guest.address))

    def _browse(self, browser: Caller, game: str, now_us: int) -> None:
        """Each address has its oldest game chosen before any has a second."""
        if not self._browses.spend(now_us):
            return self.end(browser, refusals.BUSY)
        ranked, turns = [], Counter[str]()
        for host, request in self.hosts.values():
            if request.game == game and host.listing and host.ping_ms is not None:
                turns[host.address] += 1
                ranked.append((turns[host.address], host.ping_ms, host.code))
        chosen = sorted(ranked)[: protocol.LISTED_MAX]
        # By ping alone, since the order of choosing would show which games share an address.
        for ping_ms, code in sorted(entry[1:] for entry in chosen):
            host, request = self.hosts[code]
            browser.line.send(protocol.Listed(code, request.fingerprint, ping_ms, host.listing))
        browser.line.send(protocol.ListEnd())
