"""A relay's rules on a fake clock, with every message and datagram kept for a test to read."""

import random

from constrictor.relay.limits import RelayLimits
from constrictor.relay.meeting_point import MeetingPoint
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import CODE_SYMBOLS, fingerprint_of
from constrictor_kit.relay_protocol import NO_COOKIE, VERSION, TicketDatagram, TicketUse

HOST, GUEST, STRANGER = "192.0.2.1", "198.51.100.1", "203.0.113.1"
LOCAL = ["192.168.1.5:27460"]


def registration(number=0, game="game"):
    return protocol.Register(VERSION, f"{number:032x}", fingerprint_of(b"key"), game, LOCAL)


def cheap_code(number):
    """It stands in for scrypt."""
    return "BBB-BBB-" + "".join(CODE_SYMBOLS[number // 27**place % 27] for place in range(3))


class Line:
    """One client. All that it is sent goes through the real encoding."""

    def __init__(self, relay, address):
        self.relay, self.address, self.heard, self.is_closed = relay, address, [], False
        self.caller = relay.point.callers.admit(self, address, relay.now_us)

    def send(self, message):
        assert not self.is_closed
        self.heard.append(protocol.decode(protocol.encode(message), protocol.FromRelay))

    def close(self):
        assert not self.is_closed
        self.is_closed = True

    def say(self, *messages):
        for message in messages:
            self.relay.point.hear(self.caller, message, self.relay.now_us)
        return self

    def hang_up(self):
        self.relay.point.end(self.caller)
        self.relay.point.callers.forget(self.caller)
        return self

    def all(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def last(self, kind):
        return self.all(kind)[-1]

    @property
    def refusal(self):
        assert self.is_closed or not self.all(protocol.Refused)
        return "".join(message.reason for message in self.all(protocol.Refused))


class MemoryRelay:
    def __init__(self, seed=0, **limits):
        self.now_us, self.sent = 5_000_000_000, []
        entropy = random.Random(seed).randbytes
        self.point = MeetingPoint(RelayLimits(**limits), self._send, entropy, self.now_us)

    def _send(self, data, port):
        self.sent.append((data, port))

    def wait(self, seconds):
        """Time moves in steps of at most a second, with a sweep after each."""
        until_us = self.now_us + round(seconds * 1e6)
        while self.now_us < until_us:
            self.now_us = min(until_us, self.now_us + 1_000_000)
            self.point.sweep(self.now_us)

    def connect(self, address=GUEST):
        return Line(self, address)

    def host(self, number=0, address=HOST, request=None):
        line = self.connect(address)
        request = request or registration(number)
        self.point.register(line.caller, request, cheap_code(number), self.now_us)
        return line

    def guest(self, number=0, address=GUEST):
        return self.connect(address).say(protocol.Lookup(VERSION, cheap_code(number)))

    def browse(self, game="game"):
        return self.connect(STRANGER).say(protocol.Browse(VERSION, game))

    def datagram(self, data, source):
        """Return what it caused to be sent."""
        self.sent.clear()
        self.point.datagram(data, source, self.now_us)
        return self.sent.copy()

    def observe(self, line, port, address=None):
        ticket = line.last(protocol.Registered | protocol.Found).ticket
        data = TicketDatagram(TicketUse.OBSERVE, ticket).pack()
        assert self.datagram(data, (address or line.address, port)) == []

    def bind(self, ticket, source, cookie=NO_COOKIE):
        return self.datagram(TicketDatagram(TicketUse.BIND, ticket, cookie).pack(), source)

    def cookie(self, ticket, source):
        ((data, _),) = self.bind(ticket, source)
        return protocol.unpack_ticket(data).cookie

    def prove(self, ticket, source):
        return self.bind(ticket, source, self.cookie(ticket, source))

    def tickets(self, host):
        """Open a circuit to host 0, and return the host's ticket and the guest's."""
        guest = self.guest().say(protocol.AskCircuit()).hang_up()
        return [line.last(protocol.Circuit).ticket for line in (host, guest)]

    def circuit(self, host, port=1000):
        ends = (HOST, port), (GUEST, port)
        for ticket, end in zip(self.tickets(host), ends, strict=True):
            self.prove(ticket, end)
        return ends
