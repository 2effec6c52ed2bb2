"""A relay's circuits: how their ends are proved, what passes, and how much."""

import tomllib

import pytest

from constrictor.relay import limits, refusals
from constrictor.wire.map_transfer import CHUNK_BYTES
from constrictor_kit.relay_protocol import (
    CIRCUIT_SILENCE_S,
    MARK,
    AskCircuit,
    Circuit,
    TicketDatagram,
    TicketUse,
    unpack_ticket,
)
from support.memory_relay import GUEST, HOST, STRANGER, MemoryRelay
from support.processes import ROOT

AT_HOST, AT_GUEST = (HOST, 1000), (GUEST, 1000)


def ready(ticket, port):
    return TicketDatagram(TicketUse.READY, ticket).pack(), port


def passed(relay, flows, seconds=10):
    """Play each flow, of a source, a size and a count a second. Return the share that got by."""
    counts = [0] * len(flows)
    for step in range(seconds * 10):
        relay.now_us += 100_000
        for index, (source, size, per_s) in enumerate(flows):
            for _ in range(per_s * (step + 1) // 10 - per_s * step // 10):
                counts[index] += len(relay.datagram(bytes(size), source))
    return [count / seconds / flow[2] for count, flow in zip(counts, flows, strict=True)]


def test_each_end_has_its_own_ticket_and_the_host_learns_the_guests_real_address():
    relay = MemoryRelay()
    host = relay.host()
    assert len(set(relay.tickets(host))) == 2
    assert host.last(Circuit).guest_address == GUEST


def test_nothing_passes_until_both_ends_are_proved_and_then_both_are_told():
    relay = MemoryRelay()
    hosts, guests = relay.tickets(relay.host())
    ((answer, destination),) = relay.bind(guests, AT_GUEST)
    assert (unpack_ticket(answer).use, destination) == (TicketUse.COOKIE, AT_GUEST)
    assert relay.prove(hosts, AT_HOST) == []
    assert relay.datagram(b"early", AT_HOST) == relay.datagram(b"early", AT_GUEST) == []
    assert relay.prove(guests, AT_GUEST) == [ready(guests, AT_GUEST), ready(hosts, AT_HOST)]
    assert relay.prove(hosts, AT_HOST) == [ready(hosts, AT_HOST)]


@pytest.mark.parametrize("data", [b"", b"x", MARK, MARK + b"\x09" + bytes(32), b"\xfe" * 1500])
def test_any_other_datagram_passes_unchanged(data):
    relay = MemoryRelay()
    relay.circuit(relay.host())
    assert relay.datagram(data, AT_HOST) == [(data, AT_GUEST)]
    assert relay.datagram(data, AT_GUEST) == [(data, AT_HOST)]


def test_all_else_gets_no_answer():
    relay = MemoryRelay()
    relay.circuit(host := relay.host())
    ticket = host.last(Circuit).ticket
    unanswered = [
        (bytes(1501), AT_HOST),
        (b"hello", (HOST, 1001)),
        (TicketDatagram(TicketUse.BIND, ticket).pack(), (STRANGER, 1000)),
        (TicketDatagram(TicketUse.BIND, ticket).pack(), (HOST, 0)),
        (TicketDatagram(TicketUse.BIND, ticket).pack()[:-1], (HOST, 1001)),
        (TicketDatagram(TicketUse.BIND, host.heard[0].ticket).pack(), AT_HOST),
        *(
            (TicketDatagram(use, ticket).pack(), AT_HOST)
            for use in (TicketUse.OBSERVE, TicketUse.COOKIE, TicketUse.READY)
        ),
    ]
    assert [relay.datagram(*each) for each in unanswered] == [[]] * len(unanswered)


def test_a_cookie_is_good_for_one_ticket_at_one_port_of_one_relay():
    relay, other_relay = MemoryRelay(), MemoryRelay(seed=1)
    host = relay.host()
    (hosts, guests), (_, second) = relay.tickets(host), relay.tickets(host)
    relay.prove(hosts, AT_HOST)
    for cookie in (
        relay.cookie(guests, (GUEST, 1001)),
        relay.cookie(second, AT_GUEST),
        other_relay.cookie(other_relay.tickets(other_relay.host())[1], AT_GUEST),
    ):
        ((answer, _),) = relay.bind(guests, AT_GUEST, cookie)
        assert unpack_ticket(answer).use is TicketUse.COOKIE
    assert relay.datagram(b"hello", AT_HOST) == []


def test_an_end_moves_to_a_new_port_only_once_that_is_proved():
    relay, moved = MemoryRelay(), (HOST, 2000)
    relay.circuit(host := relay.host())
    ticket = host.last(Circuit).ticket
    cookie = relay.cookie(ticket, moved)
    assert relay.datagram(b"a", AT_GUEST) == [(b"a", AT_HOST)]
    assert relay.bind(ticket, moved, cookie) == [ready(ticket, moved)]
    assert relay.datagram(b"b", AT_GUEST) == [(b"b", moved)]
    assert relay.datagram(b"c", AT_HOST) == []


def test_a_port_that_is_used_again_leaves_its_old_circuit_which_then_ends_harmlessly():
    relay = MemoryRelay()
    relay.circuit(host := relay.host())
    relay.wait(10)
    for ticket, port in zip(relay.tickets(host), [(HOST, 2000), AT_GUEST], strict=True):
        relay.prove(ticket, port)
    assert relay.datagram(b"old", AT_HOST) == []
    relay.wait(10)
    assert len(relay.point.circuits) == 1
    assert relay.datagram(b"new", AT_GUEST) == [(b"new", (HOST, 2000))]


def test_a_circuit_outlives_both_connections_and_ends_when_one_end_is_silent():
    relay = MemoryRelay()
    relay.circuit(host := relay.host())
    ticket = host.hang_up().last(Circuit).ticket
    for _ in range(10):
        relay.wait(CIRCUIT_SILENCE_S - 1)
        assert relay.prove(ticket, AT_HOST) and relay.datagram(b"on", AT_GUEST)
    for _ in range(CIRCUIT_SILENCE_S):
        assert relay.bind(ticket, (HOST, 2000))  # With no cookie it shows nothing.
        assert relay.datagram(b"on", AT_GUEST)
        relay.wait(1)
    assert relay.datagram(b"on", AT_GUEST) == relay.bind(ticket, AT_HOST) == []


def test_circuits_are_limited_by_address_by_host_and_in_all_until_they_fall_silent():
    relay = MemoryRelay(circuits=7, circuits_per_host=5, circuits_per_address=2)
    relay.host(1)
    asks = [(0, GUEST)] * 3 + [(0, "127.0.0.1")] * 4 + [(1, STRANGER)] * 2 + [(1, HOST)]
    wanted = ["", "", refusals.TOO_MANY_CIRCUITS, "", "", "", refusals.HOST_FULL]
    for _ in range(2):
        reasons = []
        for ask in asks:
            relay.host()  # Registering again does not clear its count.
            reasons.append(relay.guest(*ask).say(AskCircuit()).refusal)
        assert reasons == [*wanted, "", "", refusals.FULL]
        relay.wait(CIRCUIT_SILENCE_S)


def test_one_ticket_is_answered_only_so_often():
    relay = MemoryRelay()
    ticket, _ = relay.tickets(relay.host())
    answers = sum(len(relay.bind(ticket, (HOST, port))) for port in range(1, 500))
    assert answers == limits.BINDS_PER_SECOND


def test_a_map_at_the_default_rate_loses_nothing():
    rules = tomllib.loads((ROOT / "python/constrictor/default_rules.toml").read_text("utf-8"))
    kb_per_s = rules["server"]["map_upload_kb_per_s"]
    chunks, relay = kb_per_s * 1000 // CHUNK_BYTES + 1, MemoryRelay()
    relay.circuit(relay.host())
    flows = [(AT_HOST, CHUNK_BYTES + 100, chunks), (AT_GUEST, 40, chunks), (AT_HOST, 360, 70)]
    assert passed(relay, flows) == [1, 1, 1]


@pytest.mark.parametrize(("size", "charge"), [(1472, 1500), (1, limits.CHARGE_BYTES_MIN)])
def test_a_circuit_is_limited_in_bytes_and_in_packets(size, charge):
    relay = MemoryRelay(circuit_kb_per_s=100)
    relay.circuit(relay.host())
    flood, other_way = passed(relay, [(AT_GUEST, size, 4000), (AT_HOST, 360, 70)])
    assert flood * charge * 4 == pytest.approx((100 + limits.MATCH_KB_PER_S) * 1.09, rel=0.01)
    assert other_way == 1
    assert relay.point.circuits.dropped == round((1 - flood) * 40_000)


def test_bulk_gives_way_to_matches():
    relay = MemoryRelay(kb_per_s=500)
    host = relay.host()
    ends = [relay.circuit(host, port)[0] for port in range(1, 6)]
    shares = passed(relay, [(end, 972, 900) for end in ends[:2]] + [(e, 360, 70) for e in ends[2:]])
    assert shares[2:] == [1, 1, 1]
    assert sum(shares[:2]) * 900 == pytest.approx((250 + 2 * limits.MATCH_KB_PER_S) * 1.1, rel=0.02)


def test_one_address_has_the_bulk_of_two_circuits_however_many_it_opens():
    relay = MemoryRelay(circuit_kb_per_s=100)
    host = relay.host()
    ends = [relay.circuit(host, port)[1] for port in range(1, 7)]
    shares = passed(relay, [(end, 972, 200) for end in ends])
    assert sum(shares) * 200 == pytest.approx((200 + 6 * limits.MATCH_KB_PER_S) * 1.1, rel=0.02)
    relay.wait(20)
    assert not relay.point.circuits._households


def test_matches_too_stay_within_the_limit_for_all():
    relay = MemoryRelay(kb_per_s=100)
    host = relay.host()
    passed(relay, [(relay.circuit(host, port)[0], 360, 70) for port in range(1, 11)])
    assert relay.point.circuits.relayed_bytes == pytest.approx(1.1e6, rel=0.02)
