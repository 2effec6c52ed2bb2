"""The real `constrictor relay`, with plain Python clients on loopback."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

import pytest
from test_install import install, pip, state_of

from benchmarks.relay_clients import WAIT_S, PlainCaller, new_host, open_circuit, udp_socket
from constrictor.relay import limits, refusals
from constrictor_kit import relay_protocol as protocol
from constrictor_kit.address import RELAY_PORT
from constrictor_kit.relay_protocol import VERSION, TicketDatagram, TicketUse
from scripts.relay import flags
from support.processes import ROOT, Game, run_game

LISTENING = r"^Listening on 127\.0\.0\.1:(\d+)$"
ON_LOOPBACK = ("relay", "--bind", "127.0.0.1", "--port")
UNIT = (ROOT / "deploy/constrictor-relay.service").read_text()


@contextmanager
def running(port=0, *more, **options):
    with Game(*ON_LOOPBACK, port, *more, **options) as relay:
        yield relay, int(relay.wait_for_output(LISTENING)[1])


@pytest.fixture(scope="module")
def port():
    with running() as (_, number):
        yield number


def call(port, *first):
    return closing(PlainCaller(port, *first))


def relay_a_datagram(port, request):
    """Return the host's code."""
    with call(port, request) as host:
        first, second = open_circuit(port, host, code := host.read().code)
    with first, second:
        first.send(b"down")
        second.send(bytes(1501))
        second.send(b"up" * 750)
        assert (second.recv(2000), first.recv(2000)) == (b"down", b"up" * 750)
    return code


def test_a_guest_finds_a_listed_host_and_is_introduced(port):
    with call(port, new_host()) as host, udp_socket(port) as hosts, udp_socket(port) as guests:
        registered = host.read()
        hosts.send(TicketDatagram(TicketUse.OBSERVE, registered.ticket).pack())
        for message in (protocol.Publish({"name": "Mine"}), protocol.Ping(), protocol.Ping()):
            host.send(message)
            assert message != protocol.Ping() or host.read() == protocol.Pong()
        with call(port, protocol.Browse(VERSION, "game")) as browser:
            listed, end = browser.read(), browser.read()
        assert (listed.listing, end) == ({"name": "Mine"}, protocol.ListEnd())
        with call(port, protocol.Lookup(VERSION, listed.code)) as guest:
            found = guest.read()
            assert protocol.split_endpoint(found.endpoint) == hosts.getsockname()
            guests.send(TicketDatagram(TicketUse.OBSERVE, found.ticket).pack())
            assert protocol.split_endpoint(host.read().endpoint) == guests.getsockname()


def test_the_longest_list_arrives_whole(port):
    listing = {"name": "x" * (protocol.LISTING_BYTES_MAX - 11)}
    with ExitStack() as stack:
        for _ in range(protocol.LISTED_MAX):
            host = stack.enter_context(call(port, replace(new_host(), game="long")))
            host.read()
            for messages in ([protocol.Publish(listing), protocol.Ping()], [protocol.Ping()]):
                host.send(*messages)
                host.read()
        browser = stack.enter_context(call(port, protocol.Browse(VERSION, "long")))
        listings = [listed.listing for listed in iter(browser.read, protocol.ListEnd())]
    assert listings == [listing] * protocol.LISTED_MAX


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (protocol.encode(protocol.Lookup(VERSION, "BBB-BBB-BBB")), refusals.UNKNOWN_CODE),
        (b'{"kind":"Greet","version":99}\n', "version 99"),
        (b"GET / HTTP/1.1\r\n", "malformed"),
        (b"x" * 3000, "too long"),
    ],
    ids=["unknown code", "another version", "not JSON", "too long"],
)
def test_a_refusal_arrives_before_the_connection_ends(port, line, words):
    with call(port) as caller:
        caller.link.sendall(line)
        assert words in caller.read().reason
        assert caller.read() is None


def test_callers_that_never_finish_tls_or_never_close_give_their_places_back():
    program = """if True:
        from scripts.relay import flags, program
        from constrictor.relay.limits import RelayLimits
        exit(program.run(flags.RelayOptions("127.0.0.1", 0, RelayLimits(sockets=3))))"""
    options = {"program": [sys.executable, "-c", program], "cwd": ROOT}
    with running(env={"PYTHONPATH": ROOT / "python"}, **options) as (_, port), ExitStack() as stack:
        began_s = time.monotonic()
        for _ in range(2):
            stack.enter_context(call(port, protocol.Ping()))
        silent = stack.enter_context(socket.create_connection(("127.0.0.1", port), WAIT_S))
        with pytest.raises(OSError):
            PlainCaller(port)
        with suppress(ConnectionError):
            assert silent.recv(1) == b""
        assert limits.HANDSHAKE_S - 1 < time.monotonic() - began_s < limits.FIRST_MESSAGE_S
        hosts = [stack.enter_context(call(port, new_host())) for _ in range(3)]
        assert len({host.read().code for host in hosts}) == 3


@pytest.mark.only_on("linux", "darwin")
def test_either_signal_stops_it_cleanly_and_a_restart_gives_the_same_code():
    request, codes, port = new_host(), set(), 0
    for number in (signal.SIGINT, signal.SIGTERM):
        with running(port) as (relay, port), call(port, new_host()) as other:
            codes.add(code := relay_a_datagram(port, request))
            with socket.create_connection(("127.0.0.1", port), WAIT_S):
                other.read()
                relay.process.send_signal(number)
                assert relay.wait() == 0
            assert other.read() is None
        assert re.fullmatch(r"Listening.*\nStopped.*Circuits: 1\..*\n", relay.output)
        assert code not in relay.output
    assert len(codes) == 1


@pytest.mark.only_on("linux", "darwin")
def test_it_works_and_stops_while_nothing_reads_its_output():
    with running() as (_, port):
        command = [sys.executable, ROOT / "run.py", *ON_LOOPBACK, str(port)]
    unread, full = os.pipe()
    with open(unread), open(full, "wb", buffering=0) as pipe:
        os.set_blocking(full, False)
        while pipe.write(bytes(4096)):
            pass
        os.set_blocking(full, True)
        with subprocess.Popen(command, stdout=pipe, stderr=pipe) as relay, ExitStack() as stack:
            stack.callback(relay.kill)
            until_s, code = time.monotonic() + WAIT_S, ""
            while not code and time.monotonic() < until_s:
                time.sleep(0.1)
                with suppress(ConnectionRefusedError):
                    code = relay_a_datagram(port, new_host())
            relay.terminate()
            assert code and relay.wait(WAIT_S) == 0


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_port_in_use_is_explained(kind):
    with socket.socket(type=kind) as holder:
        holder.bind(("127.0.0.1", 0))
        relay = run_game(*ON_LOOPBACK, holder.getsockname()[1])
    assert relay.wait() == 1 and "choose another --port" in relay.output


@pytest.mark.parametrize("bad", [["--hosts", "0"], ["--port", "65536"], ["--kb-per-s", "1e9"]])
def test_a_bad_flag_is_explained(bad, capsys):
    with pytest.raises(SystemExit, match="2"):
        flags.parse(bad)
    assert "is not a whole number from" in capsys.readouterr().err


def test_help_needs_no_set_up_and_the_manual_has_every_flag(tmp_path):
    relay = run_game("relay", "--help", env={"CONSTRICTOR_CACHE": tmp_path})
    assert relay.wait() == 0 and list(tmp_path.iterdir()) == []
    manual = (ROOT / "docs/relay.md").read_text("utf-8")
    named = set(re.findall(r"\[(--[a-z-]+)", relay.output))
    assert len(named) == 10 and [flag for flag in named if f"`{flag}" not in manual] == []


@pytest.mark.only_on("linux", "darwin")
def test_a_low_limit_on_files_lowers_the_limit_on_hosts_and_leaves_room_for_guests():
    program = ["sh", "-c", 'ulimit -n 40 && exec "$@"', "sh", sys.executable, ROOT / "run.py"]
    with running(program=program) as (relay, port), ExitStack() as stack:
        count = int(relay.wait_for_output(r"and so for (\d+) hosts")[1])
        hosts = [stack.enter_context(call(port, new_host())) for _ in range(count)]
        codes = [host.read().code for host in hosts]
        assert stack.enter_context(call(port, new_host())).read().reason == refusals.FULL
        assert stack.enter_context(call(port, protocol.Lookup(VERSION, codes[0]))).read().salt


def test_it_runs_from_a_wheel_with_nothing_in_the_cache_and_writes_nothing(tmp_path):
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    command = install(tmp_path / "install", *tmp_path.glob("*.whl"))
    before, cache = state_of(tmp_path), tmp_path / "cache"
    variables = {"CONSTRICTOR_CACHE": cache, "HOME": tmp_path, "PATH": tmp_path}
    with running(program=[command], env=variables) as (_, port):
        relay_a_datagram(port, new_host())
    assert state_of(tmp_path) == before and not cache.exists()


@pytest.mark.only_on("linux")
def test_systemd_finds_nothing_wrong_with_the_unit_whose_flags_the_relay_takes(tmp_path):
    program, command, *arguments = shlex.split(re.search(r"^ExecStart=(.*)", UNIT, re.M)[1])
    assert (command, flags.parse(arguments).port) == ("relay", RELAY_PORT)
    for text, is_sound in ((UNIT, True), (UNIT.replace("=always", "=often"), False)):
        unit = tmp_path / "constrictor-relay.service"
        unit.write_text(text.replace(program, shutil.which("true")))
        done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
        assert (done.returncode == 0 and "constrictor" not in done.stderr) == is_sound
