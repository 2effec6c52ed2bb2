"""The game's own server and clients, with someone on the path between them."""

import os
import random
import signal
import time

import pytest
from test_relay_program import running

from benchmarks.lossy_proxy import LossyProxy
from benchmarks.processes import read_log
from constrictor_kit.bad_link import PERFECT
from support.matches import client, server, wait_for_event
from support.new_projects import free_port
from support.processes import run_game

SEALED_BYTES_MIN = 33
"""Shorter datagrams are ENet's own. Nothing seals those, or its headers."""


def meddle(link, dice, counts):
    deliver, recorded = link.send, []

    def send(data, now_us):
        trick = dice.choice(["cut", "altered", "replayed", *[""] * 12])
        if len(data) < SEALED_BYTES_MIN:
            trick = ""
        elif trick == "cut":
            data = data[: dice.randrange(len(data))]
        elif trick == "altered":
            data = data[:-5] + bytes([data[-5] ^ 1]) + data[-4:]
        elif trick == "replayed" and recorded:
            deliver(dice.choice(recorded[-100:]), now_us)
        recorded.append(data)
        counts.append(trick)
        deliver(data, now_us)

    link.send = send


def test_cut_altered_and_replayed_packets_cost_a_player_nothing(tmp_path):
    (tmp_path / "now.toml").write_text("server.countdown_s = 0")
    log, seen, tricks = tmp_path / "server.log", tmp_path / "ann.log", []
    flags = "--mode", "deathmatch", "--bots", 7, "--config", tmp_path / "now.toml", "--log", log
    with (
        server(*flags, "--min-players", 1) as host,
        LossyProxy(host.port, PERFECT) as proxy,
        client(proxy.address, "--autopilot", "--log", seen) as ann,
    ):
        wait_for_event(seen, "match_start")
        for seed, link in enumerate(proxy._toward.values()):
            meddle(link, random.Random(seed), tricks)
        wait_for_event(seen, "sample", len(read_log(seen, "sample")) + 150)
        assert all(tricks.count(trick) > 30 for trick in ("cut", "altered", "replayed"))
        assert not read_log(log, "leave") and not read_log(seen, "reconnecting")
        assert ann.process.poll() is None


def test_a_changed_key_is_refused_until_the_player_has_an_invitation(tmp_path):
    port = free_port()
    home, prints = {"XDG_DATA_HOME": tmp_path / "ann"}, []
    for state in ("first", "first", "second"):
        with server("--port", port, "--state", tmp_path / state, "--min-players", 9) as host:
            prints.append(host.wait_for_output(r"fingerprint is (\w+)\n")[1])
            if state == "second":
                for text in (host.address, f"{host.address}/{prints[0]}"):
                    with client(text, env=home) as ann:
                        assert ann.wait() == 1 and "impostor" in ann.output
                        assert "invitation" in ann.output and "joined" not in host.output
                with client(f"{host.address}/{prints[-1]}", env=home) as ann:
                    ann.wait_for_output("Joined as")
            with client(host.address, env=home) as ann:
                ann.wait_for_output("Joined as")
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize("flag", ["--state", "--key"])
def test_a_damaged_key_stops_the_server_and_is_kept(tmp_path, flag):
    (key := tmp_path / "host_key.pem").write_text("damaged")
    game = run_game(
        "server", "--bind", "127.0.0.1", "--port", 0, flag, key if flag == "--key" else tmp_path
    )
    assert game.wait() != 0 and f"{key} is not an Ed25519 key" in game.output
    assert key.read_text() == "damaged"


def test_a_listed_a_hidden_and_a_private_game_have_codes_of_their_own(tmp_path):
    codes = []
    with running() as (_, port):
        flags = "--state", tmp_path, "--port", free_port(), "--relay", f"127.0.0.1:{port}"
        for more in ((), (), ("--public",), ("--relay-only",)):
            with server(*flags, *more) as host:
                codes.append(host.wait_for_output(r"Invitation: (\S+)@")[1])
    assert codes[0] == codes[1] and len(set(codes)) == 3


@pytest.mark.only_on("linux", "darwin")
def test_a_direct_guest_reconnects_while_the_relay_is_down():
    with (
        running() as (relay, port),
        server("--relay", f"127.0.0.1:{port}", "--min-players", 9) as host,
    ):
        invitation = host.wait_for_output(r"Invitation: (\S+)\n")[1]
        with client(invitation) as ann:
            ann.wait_for_output(r"Joined as player 0 \(direct\)")
            relay.kill_group()
            os.killpg(ann.process.pid, signal.SIGSTOP)
            time.sleep(9)
            os.killpg(ann.process.pid, signal.SIGCONT)
            ann.wait_for_output(r"Trying to reconnect(?s:.*)Joined as player 0")
