"""The kit's side of a relay, against the real one and against one that lies."""

import asyncio
import json
import socket
from contextlib import closing, contextmanager
from unittest.mock import Mock

import pytest
from test_relay_program import running

from addons.constrictor_kit.online import relay_client
from addons.constrictor_kit.online.background import run_in_background
from addons.constrictor_kit.online.host_key import HostKey
from addons.constrictor_kit.online.relay_client import RelayGuest, RelayHost, browse
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import Address, code_for
from support.processes import until

LOOPBACK, KEY, SALT = "127.0.0.1", HostKey(), "0" * 32
REGISTER = protocol.Register(protocol.VERSION, "1" * 32, KEY.fingerprint, "test", [])


def hosting(port, game=(LOOPBACK, 9)):
    return closing(RelayHost(Address(LOOPBACK, port), REGISTER, game, is_hidden=False))


def game_socket():
    made = socket.socket(type=socket.SOCK_DGRAM)
    made.bind((LOOPBACK, 0))
    made.settimeout(10)
    return made


@contextmanager
def lying_relay(answer):
    async def serve(reader, writer):
        await reader.readline()
        writer.write(answer)
        await reader.read()
        writer.close()

    starting = asyncio.start_server(serve, LOOPBACK, 0, ssl=KEY.context)
    server = run_in_background(starting).result(10)
    yield server.sockets[0].getsockname()[1]
    server.get_loop().call_soon_threadsafe(server.close)


def test_a_bridge_carries_both_ways_and_names_its_guest():
    with (
        running() as (_, port),
        game_socket() as hosts,
        game_socket() as guests,
        hosting(port, hosts.getsockname()) as host,
    ):
        host.publish({"name": "Ann's"})
        (listed,) = until(
            lambda: run_in_background(browse(Address(LOOPBACK, port), "test")).result(),
            "the listing",
        )
        assert (listed.code, listed.listing) == (host.code, {"name": "Ann's"})
        with closing(RelayGuest(Address(LOOPBACK, port, host.code))) as guest:
            guest.want_bridge(guests.getsockname())
            until(lambda: guest.bridge and guest.bridge.is_ready, "the circuit")
            guests.sendto(b"up", guest.bridge.endpoint)
            data, bridge = hosts.recvfrom(99)
            hosts.sendto(b"down", bridge)
            assert (data, guests.recv(99), host.guests) == (b"up", b"down", {bridge: LOOPBACK})


def test_a_host_whose_code_is_taken_over_says_so_and_does_not_take_it_back():
    with running() as (_, port), hosting(port) as first:
        until(lambda: first.registration, "a code")
        with hosting(port) as second:
            until(first._job.done, "its end")
            assert first.problem == protocol.REPLACED and not first.registration
            assert second.registration


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (protocol.encode(protocol.Found("a" * 26, SALT, [], "", SALT)), "key does not fit"),
        (b"HTTP/1.1 400 Bad Request\r\n", "is not a relay of this version"),
        (b"x" * 5000, "too long"),
    ],
    ids=["another key", "another protocol", "endless"],
)
def test_a_guest_is_not_taken_in_by_a_relay(answer, words):
    with lying_relay(answer) as port:
        guest = RelayGuest(Address(LOOPBACK, port, code_for(KEY.fingerprint, SALT)))
        assert words in until(lambda: guest.failure, "a failure") and guest.found is None


def test_a_distant_relay_cannot_point_a_guest_at_its_own_computer():
    guest, address = (
        RelayGuest.__new__(RelayGuest),
        Address("far", 1, code_for(KEY.fingerprint, SALT)),
    )
    guest.relay = "192.0.2.1", 1
    found = protocol.Found(
        KEY.fingerprint, SALT, ["127.0.0.1:22", "10.0.0.2:5"], "127.0.0.9:5", SALT
    )
    checked = guest._checked(found, address)
    assert (checked.local_endpoints, checked.endpoint) == (["10.0.0.2:5"], "")


def test_a_distant_relays_guest_never_passes_for_a_local_one(monkeypatch):
    bridges = (Mock(endpoint=(LOOPBACK, port)) for port in range(1, 9))
    monkeypatch.setattr(relay_client, "Bridge", lambda *_: next(bridges))
    host = Mock(_game=(LOOPBACK, 9), guests={})
    for claimed in ("127.0.0.1", "198.51.100.7"):
        RelayHost._open_bridge(host, ("192.0.2.1", 1), protocol.Circuit(SALT, claimed))
    assert list(host.guests.values()) == ["192.0.2.1", "198.51.100.7"]


@pytest.mark.parametrize("value", [2**63, "\ud800", "a\0", float("nan"), [1], None])
def test_a_listing_that_the_engine_could_not_hold_is_refused(value):
    line = json.dumps({"kind": "Publish", "listing": {"name": value}}).encode()
    with pytest.raises(protocol.RelayError):
        protocol.decode(line, protocol.ToRelay)
