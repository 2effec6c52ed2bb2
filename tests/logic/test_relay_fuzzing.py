"""Whatever arrives, a relay's parsers refuse it cleanly, and its rules keep their promises."""

import json
import random
from collections import Counter
from dataclasses import asdict

import pytest

from constrictor.relay import limits
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.relay_protocol import MARK, TicketDatagram, TicketUse, unpack_ticket
from support.fuzzing import mutate
from support.memory_relay import GUEST, HOST, LOCAL, MemoryRelay, cheap_code, registration
from support.properties import given, settings, st

KEY, CODE, HEX = registration().fingerprint, cheap_code(0), "0" * 32
LATER = [protocol.AskCircuit(), protocol.Ping(), protocol.Pong(), protocol.Publish({"a": 1.5})]
SOUND = [
    *(*LATER, registration(), protocol.Lookup(1, CODE), protocol.Browse(1, "game")),
    *(protocol.Registered(CODE, HEX), protocol.Found(KEY, HEX, LOCAL, LOCAL[0], HEX)),
    *(protocol.Punch(LOCAL[0]), protocol.Circuit(HEX, GUEST), protocol.ListEnd()),
    *(protocol.Listed(CODE, KEY, 5, {"name": "é"}), protocol.Refused("No.")),
]
EITHER = protocol.ToRelay | protocol.FromRelay
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=6,
)


def is_accepted(line):
    """What is accepted must be fit to pass on."""
    try:
        message = protocol.decode(line, EITHER)
    except protocol.RelayError:
        return False
    assert protocol.decode(protocol.encode(message), EITHER) == message
    return True


def test_mutated_lines_are_read_or_refused():
    dice, lines = random.Random(1), list(map(protocol.encode, SOUND))
    assert all(map(is_accepted, lines))
    assert not any(map(is_accepted, [b"", b"[" * 2000, b'{"kind":[]}', lines[0] + b" " * 2048]))
    mutants = (mutate(dice, line) for line in lines * 1500)
    outcomes = Counter(is_accepted(line) for line in mutants if isinstance(line, bytes))
    assert min(outcomes[True], outcomes[False]) > 100


@settings(max_examples=300)
@given(st.sampled_from(SOUND), st.integers(0, 9), JSON)
def test_any_value_in_any_field_is_read_or_refused(message, place, value):
    fields = {"kind": type(message).__name__, **asdict(message)}
    name = list(fields)[place % len(fields)]
    if is_accepted(json.dumps(fields | {name: value}).encode()) and name != "version":
        assert type(value) is type(fields[name])


@given(st.sampled_from([b"", MARK]), st.integers(0, 5), st.binary(min_size=31, max_size=33))
def test_a_datagram_is_a_ticket_only_if_it_packs_back_the_same(start, use, rest):
    found = unpack_ticket(data := start + bytes([use]) + rest)
    assert bool(found) == (start == MARK and use < len(TicketUse) and len(rest) == 32)
    assert found is None or found.pack() == data


def play(dice, steps):
    """Random clients, mostly sensible, at few addresses and ports so that they get in the way."""
    relay = MemoryRelay(hosts=2, circuits=4, circuits_per_address=3, lookups_per_minute=600)
    lines, tickets, cookies, proved, tally = [], [(HEX, HOST)], {}, set(), Counter()

    def send(data, source):
        asked = unpack_ticket(data)
        if asked and cookies.get((asked.ticket, source)) == asked.cookie:
            proved.add(source)
        tally["in"] += len(data)
        for answer, destination in relay.datagram(data, source):
            tally["out"] += len(answer)
            told = unpack_ticket(answer)
            assert len(answer) == len(data) and tally["out"] <= tally["in"]
            if told and told.use is TicketUse.COOKIE:
                assert destination == source and (told.ticket, source[0]) in tickets
                cookies[told.ticket, source] = told.cookie
            else:
                assert {source, destination} <= proved
                assert told.use is TicketUse.READY if told else answer == data
                tally["ready" if told else "relayed"] += 1

    for _ in range(steps):
        address, number, way = dice.choice([HOST, GUEST]), dice.randrange(3), dice.random()
        ticket, owner = dice.choice(tickets[-4:])
        source = owner if dice.random() < 0.8 else address, dice.randrange(3)
        if way < 0.08 and (line := relay.connect(address)).caller:
            lines.append(line)
            if way < 0.02:
                code = cheap_code(dice.choice([number, 0]))
                relay.point.register(line.caller, registration(number), code, relay.now_us)
            else:
                line.say(protocol.Lookup(1, cheap_code(number)), protocol.AskCircuit())
        elif way < 0.13 and lines:
            dice.choice(lines).say(dice.choice(SOUND[:7]))
        elif way < 0.16 and lines:
            lines.pop(dice.randrange(len(lines))).hang_up()
        elif way < 0.22:
            relay.wait(dice.choice([0.1, 1, 5]))
        elif way < 0.75:
            use = TicketUse.BIND if way < 0.65 else dice.choice(list(TicketUse))
            cookie = cookies.get((ticket, dice.choice([source, source, (owner, 1)])), bytes(16))
            send(TicketDatagram(use, ticket, cookie).pack(), source)
        else:
            send(dice.choice([b"", MARK]) + bytes(dice.choice([0, 32, 1496, 1501])), source)
        for line in lines:
            tickets += [(m.ticket, line.address) for m in line.heard if hasattr(m, "ticket")]
            line.heard.clear()
        assert len(relay.point.hosts) <= 2 and len(relay.point.circuits) <= 4

    relay.wait(limits.VISIT_S + protocol.PING_EVERY_S + 1)
    assert all(line.is_closed for line in lines)
    for line in lines:
        line.hang_up()
    for part in (relay.point, relay.point.callers, relay.point.circuits):
        assert not any(table for table in vars(part).values() if isinstance(table, dict))
    return tally


@pytest.mark.parametrize("seed", range(6))
def test_a_relay_never_amplifies_sends_only_to_proved_ports_and_forgets_everyone(seed):
    tally = play(random.Random(seed), 4000)
    assert min(tally["ready"], tally["relayed"]) > 20


@settings(max_examples=30)
@given(st.randoms(use_true_random=False))
def test_nor_does_any_short_sequence_break_it(dice):
    tally = play(dice, 100)
    assert tally["out"] <= tally["in"]
