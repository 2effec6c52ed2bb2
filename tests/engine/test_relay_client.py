"""The kit's side of a relay, against the real one and against one that lies."""

import asyncio
import socket
from contextlib import closing, contextmanager

import pytest
from test_relay_program import running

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
