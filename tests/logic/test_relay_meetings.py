"""A relay's codes, introductions and lists, and its limits on connections."""

from dataclasses import replace

import pytest

from constrictor.relay import limits, refusals
from constrictor.relay.meeting_point import code_of
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import code_for, fingerprint_of
from constrictor_kit.relay_protocol import (
    AskCircuit,
    Found,
    Listed,
    Ping,
    Pong,
    Publish,
    Punch,
    Registered,
)
from support.memory_relay import (
    GUEST,
    HOST,
    LOCAL,
    STRANGER,
    MemoryRelay,
    cheap_code,
    registration,
)


def address(number):
    return f"10.0.{number // 250}.{number % 250 + 1}"


def test_a_guest_can_check_the_code_and_a_restart_keeps_it():
    codes = set()
    for seed in range(2):
        relay, request = MemoryRelay(seed), registration()
        host = relay.connect(HOST)
        relay.point.register(host.caller, request, code_of(request), relay.now_us)
        codes.add(code := host.last(Registered).code)
        found = relay.connect().say(protocol.Lookup(protocol.VERSION, code)).last(Found)
        assert code_for(found.fingerprint, found.salt) == code
        assert request.secret not in repr(found)
    assert len(codes) == 1


def test_the_same_secret_takes_its_code_over_even_when_the_relay_is_full():
    relay = MemoryRelay(hosts=1, hosts_per_address=1)
    first = relay.host()
    relay.observe(first, 7)
    second = relay.host()
    assert (first.refusal, second.refusal) == (protocol.REPLACED, "")
    relay.observe(first.hang_up(), 8)
    assert relay.guest().say(AskCircuit()).last(Found).endpoint == ""
    assert second.all(protocol.Circuit)


@pytest.mark.parametrize("change", [{"secret": "f" * 32}, {"fingerprint": fingerprint_of(b"new")}])
def test_a_code_that_collides_stays_with_its_first_host(change):
    relay = MemoryRelay()
    first, second = relay.host(), relay.host(request=replace(registration(), **change))
    assert (first.refusal, second.refusal) == ("", refusals.CODE_TAKEN)
    second.hang_up()
    assert relay.guest().last(Found).fingerprint == registration().fingerprint


def test_a_host_that_leaves_while_its_code_is_worked_out_is_not_registered():
    relay = MemoryRelay()
    line = relay.connect(HOST)
    relay.wait(limits.FIRST_MESSAGE_S)
    relay.point.register(line.caller, registration(), cheap_code(0), relay.now_us)
    assert relay.guest().refusal == refusals.UNKNOWN_CODE


def test_a_code_goes_with_its_host():
    relay = MemoryRelay()
    host, early = relay.host(), relay.guest()
    host.hang_up()
    assert relay.guest().refusal == refusals.UNKNOWN_CODE
    assert early.say(AskCircuit()).refusal == refusals.HOST_LEFT


def test_the_endpoint_follows_the_hosts_ticket_from_its_own_address_only():
    relay = MemoryRelay()
    host = relay.host()
    for port in (5000, 5001):
        relay.observe(host, port)
        relay.observe(host, 6000, STRANGER)
        relay.observe(host, 0)
        assert relay.guest().last(Found).endpoint == f"{HOST}:{port}"


def test_only_a_guest_at_the_hosts_address_is_told_its_local_endpoints():
    relay = MemoryRelay()
    relay.observe(relay.host(), 5000)
    assert relay.guest(address=HOST).last(Found).local_endpoints == LOCAL
    assert relay.guest().last(Found).local_endpoints == []


def test_a_host_that_hides_looks_the_same_from_its_own_address_as_from_any_other():
    def seen_by_a_guest(host_address):
        relay = MemoryRelay()
        host = relay.host(address=host_address).say(Pong(), Publish({"name": "Mine"}))
        guests = [relay.guest() for _ in range(3)]
        relay.observe(guests[0], 4000)
        guests[0].say(AskCircuit())
        admitted = [relay.connect().caller is not None for _ in range(40)]
        assert host.all(Punch) == []
        return [line.heard for line in (*guests, relay.browse())], admitted

    assert seen_by_a_guest(GUEST) == seen_by_a_guest(HOST)
    assert HOST not in repr(seen_by_a_guest(HOST))
    assert LOCAL[0] not in repr(seen_by_a_guest(GUEST))


def test_a_guests_ticket_has_the_host_punch_a_few_times_and_only_while_it_is_connected():
    relay = MemoryRelay()
    relay.observe(host := relay.host(), 5000)
    relay.observe(relay.guest().hang_up(), 3000)
    relay.observe(guest := relay.guest(), 3000, STRANGER)
    for _ in range(50):
        relay.observe(guest, 4000)
    assert host.all(Punch) == [Punch(f"{GUEST}:4000")] * limits.PUNCHES_MAX


def test_a_list_has_the_games_own_public_hosts_with_their_pings():
    relay, listing = MemoryRelay(), {"players": 3}
    slow, quick, private, withdrawn, _unmeasured = (
        relay.host(number).say(Publish(listing if number != 2 else {})) for number in range(5)
    )
    other = relay.host(5, request=registration(5, "other")).say(Publish(listing), Pong())
    relay.wait(0.02)
    for host in (quick, private, withdrawn):
        host.say(Pong())
    relay.wait(0.1)
    slow.say(Pong())
    quick.say(Pong())  # Nothing asked for this one.
    withdrawn.say(Publish({}))
    key = registration().fingerprint
    assert relay.browse().heard == [
        Listed(cheap_code(1), key, 20, listing),
        Listed(cheap_code(0), key, 120, listing),
        protocol.ListEnd(),
    ]
    assert relay.browse("other").last(Listed).code == other.last(Registered).code


def test_one_address_cannot_fill_the_list():
    relay = MemoryRelay()
    for number in range(150):
        relay.host(number, "127.0.0.1").say(Pong(), Publish({"name": "Crowd"}))
    late = [relay.host(150 + number, address(number)) for number in range(30)]
    relay.wait(0.3)
    for host in late:
        host.say(Pong(), Publish({"name": "Late"}))
    names = [listed.listing["name"] for listed in relay.browse().all(Listed)]
    assert names == ["Crowd"] * (protocol.LISTED_MAX - 30) + ["Late"] * 30


def test_a_host_stays_while_it_answers_and_goes_after_three_missed_pings():
    relay = MemoryRelay()
    host = relay.host()
    for _ in range(10):
        host.say(Pong())
        relay.wait(protocol.PING_EVERY_S)
    assert len(host.all(Ping)) == 11
    relay.wait(3 * protocol.PING_EVERY_S - 1)
    assert not host.is_closed
    relay.wait(1)
    assert (host.is_closed, host.refusal, relay.point.hosts) == (True, "", {})


def test_other_connections_end_in_time_however_busy_they_keep():
    relay = MemoryRelay()
    relay.host()
    silent, visitors = relay.connect(), [relay.guest(), relay.browse()]
    for second in range(limits.VISIT_S):
        assert silent.is_closed == (second >= limits.FIRST_MESSAGE_S)
        assert [len(line.say(Ping()).all(Pong)) for line in visitors] == [second + 1] * 2
        relay.wait(1)
    assert {line.refusal for line in (silent, *visitors)} == {refusals.TOO_SLOW}


def test_a_message_out_of_turn_ends_the_connection():
    relay = MemoryRelay()
    relay.host()
    lines = [
        *(relay.connect().say(first) for first in (Ping(), Pong(), AskCircuit(), Publish({}))),
        relay.host(1).say(registration(1)),
        relay.host(2).say(AskCircuit()),
        relay.guest().say(Publish({})),
        relay.guest().say(AskCircuit(), AskCircuit()),
        relay.guest().say(protocol.Lookup(protocol.VERSION, cheap_code(0))),
        relay.browse().say(AskCircuit()),
    ]
    assert {line.refusal for line in lines} == {refusals.not_understood(refusals.OUT_OF_TURN)}
    assert len(relay.point.circuits) == 1


def test_hosts_are_limited_in_all_and_by_address():
    relay = MemoryRelay(hosts=5, hosts_per_address=2)
    hosts = [relay.host(n, at) for n, at in enumerate([HOST] * 3 + ["127.0.0.1"] * 3 + [GUEST])]
    wanted = ["", "", refusals.TOO_MANY_HOSTS, "", "", "", refusals.FULL]
    assert [host.refusal for host in hosts] == wanted
    hosts[0].hang_up()
    assert relay.host(9).refusal == ""


def test_an_address_that_guesses_is_told_and_then_not_even_given_tls():
    relay = MemoryRelay(lookups_per_minute=10)
    reasons = [relay.guest().hang_up().refusal for _ in range(20)]
    assert reasons == [refusals.UNKNOWN_CODE] * 10 + [refusals.TOO_MANY_TRIES] * 10
    assert relay.connect().caller is None
    others = [relay.guest(address=at) for at in [STRANGER] + ["127.0.0.1"] * 50]
    assert {line.refusal for line in others} == {refusals.UNKNOWN_CODE}
    relay.wait(6)
    assert relay.guest().refusal == refusals.UNKNOWN_CODE


def test_a_connection_holds_its_place_until_its_socket_has_closed():
    relay = MemoryRelay(sockets=limits.VISITS_PER_ADDRESS + 1)
    lines = [relay.connect() for _ in range(limits.VISITS_PER_ADDRESS)]
    assert relay.connect().caller is None
    assert [relay.connect(STRANGER).caller is None for _ in range(2)] == [False, True]
    relay.wait(limits.FIRST_MESSAGE_S)
    assert lines[0].is_closed and relay.connect().caller is None
    lines[0].hang_up()
    assert relay.connect().caller


def test_handshakes_and_lists_are_limited_for_all_addresses_together():
    relay = MemoryRelay()
    for wanted in (limits.CONNECTS_BURST, limits.CONNECTS_PER_SECOND):
        assert sum(relay.connect(address(n)).caller is not None for n in range(500)) == wanted
        relay.wait(1)
    reasons = [relay.browse().refusal for _ in range(limits.BROWSES_PER_SECOND + 1)]
    assert reasons == [""] * limits.BROWSES_PER_SECOND + [refusals.BUSY]


def test_a_connection_that_sends_too_fast_is_ended():
    relay = MemoryRelay()
    host = relay.host()
    for _ in range(10):
        host.say(*[Ping()] * limits.MESSAGES_PER_SECOND)
        relay.wait(1)
    assert host.say(*[Ping()] * limits.MESSAGES_BURST).refusal == ""
    assert host.say(Ping()).refusal == refusals.TOO_FAST


def test_every_refusal_can_be_read_by_a_game():
    with pytest.raises(protocol.RelayError) as raised:
        protocol.decode(b'{"version":%s}' % (b"9" * 2000), protocol.ToRelay)
    reasons = [text for name, text in vars(refusals).items() if name.isupper()]
    for reason in (refusals.not_understood(raised.value), *reasons):
        if isinstance(reason, str):
            line = protocol.encode(protocol.Refused(reason))
            assert protocol.decode(line, protocol.FromRelay).reason.count(".") >= 2
