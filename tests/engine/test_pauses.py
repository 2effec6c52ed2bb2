"""Stopped processes and broken links, over real ENet. Nobody loses their slot."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.lossy_proxy import LossyProxy
from benchmarks.processes import read_log
from constrictor.core.limits import PLAYERS_MAX
from constrictor_kit.bad_link import PERFECT
from support.matches import client, server, wait_for_event
from support.processes import ROOT, Game, until


@contextmanager
def deathmatch(folder, **options):
    (folder / "now.toml").write_text("server.countdown_s = 0")
    flags = "--mode", "deathmatch", "--config", folder / "now.toml", "--log", folder / "server.log"
    with server(*flags, **options) as host:
        yield host


def pause(game, seconds):
    game.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    game.process.send_signal(signal.SIGCONT)


def plays_on(log):
    """Wait for two more seconds of samples, of a living body."""
    count = len(read_log(log, "sample")) + 20
    return any(wait_for_event(log, "sample", count)[-1]["position"])


def slots(folder):
    return [len(read_log(folder / "server.log", event)) for event in ("join", "leave")]


@pytest.mark.parametrize(("who", "seconds"), [("server", 5), ("server", 12), ("client", 9)])
def test_a_stopped_process_costs_nobody_their_slot(tmp_path, who, seconds):
    logs = tmp_path / "ann.log", tmp_path / "bob.log"
    with (
        deathmatch(tmp_path) as host,
        client(host.address, "--log", logs[0], "--fps", 30) as ann,
        client(host.address, "--log", logs[1], "--fps", 30),
    ):
        wait_for_event(tmp_path / "server.log", "spawn", 2)
        assert all(map(plays_on, logs))
        pause(host if who == "server" else ann, seconds)
        assert all(map(plays_on, logs))
        assert slots(tmp_path) == [2, 0]


@pytest.mark.only_on("linux")
def test_a_burst_of_packets_waits_for_a_stalled_server(tmp_path):
    """A third of a second of a full server's, or as many as this computer's limit has room for."""
    allowed = int(Path("/proc/sys/net/core/rmem_max").read_text()) // 700
    with deathmatch(tmp_path) as host, socket.socket(type=socket.SOCK_DGRAM) as crowd:
        crowd.bind(("127.0.0.1", 0))
        host.process.send_signal(signal.SIGSTOP)
        os.waitpid(host.process.pid, os.WUNTRACED)
        for _ in range(min(10 * PLAYERS_MAX, allowed)):
            crowd.sendto(bytes(60), ("127.0.0.1", host.port))
        sockets = [line.split() for line in Path("/proc/net/udp").read_text().splitlines()]
        host.process.send_signal(signal.SIGCONT)
        drops = [row[-1] for row in sockets if row[1] == f"0100007F:{host.port:04X}"]
        assert set(drops) == {"0"}


@pytest.mark.parametrize("fault", ["blackout", "new address"])
def test_a_client_reconnects_by_itself_and_says_so(tmp_path, fault):
    log = tmp_path / "ann.log"
    with (
        deathmatch(tmp_path) as host,
        LossyProxy(host.port, PERFECT) as proxy,
        client(proxy.address, "--log", log, "--fps", 30) as ann,
    ):
        wait_for_event(tmp_path / "server.log", "spawn")
        assert plays_on(log)
        if fault == "blackout":
            proxy.datagram_bytes_max = 0
            time.sleep(10)
            proxy.datagram_bytes_max = 1500
        else:
            proxy.should_move = True
        ann.wait_for_output("Trying to reconnect")
        assert [line["player"] for line in wait_for_event(log, "joined", 2)] == [0, 0]
        assert plays_on(log)
        assert slots(tmp_path) == [1, 0]


def test_snapshots_that_overtake_the_handshakes_last_packet_are_no_error(tmp_path):
    completion, lost = bytes([0, 2 + 22, 2, 0]), []  # Its length when sealed, mode and channel.
    with deathmatch(tmp_path) as host, LossyProxy(host.port, PERFECT) as proxy:
        down = proxy._toward[proxy._front]
        deliver = down.send

        def lose_it_for_a_second(data, now_us):
            if data[-26:].startswith(completion) and (not lost or now_us < lost[0] + 1_000_000):
                lost.append(now_us)
            else:
                deliver(data, now_us)

        down.send = lose_it_for_a_second
        with client(proxy.address, "--log", tmp_path / "ann.log", "--fps", 30) as ann:
            wait_for_event(tmp_path / "ann.log", "joined")
            assert plays_on(tmp_path / "ann.log")
            assert lost and not ann.unexpected_errors()


def test_a_narrow_path_is_played_over_and_a_narrower_one_is_named(tmp_path):
    with deathmatch(tmp_path) as host:
        for limit in (1172, 576):
            with LossyProxy(host.port, PERFECT) as proxy:
                proxy.datagram_bytes_max = limit
                with client(proxy.address, "--log", tmp_path / "ann.log") as ann:
                    if limit == 1172:
                        assert plays_on(tmp_path / "ann.log")
                    else:
                        assert (ann.wait(), "large ones do not" in ann.output) == (1, True)


@pytest.mark.only_on("linux")
def test_a_failed_send_does_not_leave_the_server_deaf(tmp_path):
    """In a network namespace with no way out, where an address can be taken away."""
    prepare = "ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec $0 $@"
    alone = ("unshare", "--map-root-user", "--net", "sh", "-c", prepare)
    flags = "--map", "arena", "--mode", "deathmatch", "--log", tmp_path / "server.log"
    with Game("server", *flags, program=(*alone, sys.executable, ROOT / "run.py")) as host:
        host.wait_for_output("Listening")
        inside = (
            "nsenter",
            f"--target={host.process.pid}",
            "--user",
            "--net",
            "--preserve-credentials",
        )
        program = (*inside, sys.executable, ROOT / "run.py")
        with client("192.0.2.1", "--log", tmp_path / "ann.log", program=program) as ann:
            wait_for_event(tmp_path / "ann.log", "sample")
            env = {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}
            for change in ("delete", "add"):
                command = [*inside, "ip", "address", change, "192.0.2.1/32", "dev", "lo"]
                subprocess.run(command, check=True, env=env, timeout=30)
                host.wait_for_output("Listening again")
            until(lambda: ann.output.count("Joined as player 0") == 2, "the client to be back")
            assert slots(tmp_path) == [1, 0]
