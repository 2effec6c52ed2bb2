"""Refusals, leavers, dishonest peers and stopped servers, over real ENet."""

import re
import signal
import socket

import pytest

from benchmarks.processes import read_log
from support.matches import LOOPBACK, client, server, wait_for_event
from support.processes import ROOT, Game, run_game, until


def test_a_port_in_use_and_a_silent_port_each_get_a_plain_message():
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        for command, words in (
            (("server", "--bind", "127.0.0.1", "--port", port), f"port {port} is in use"),
            (
                ("join", f"127.0.0.1:{port}", "--headless"),
                f"No server answered at 127.0.0.1:{port}",
            ),
        ):
            game = run_game(*command)
            assert game.wait() == 1
            assert f"constrictor: {words}" in game.output


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--map", "moon"), "Known maps: arena, island"),
        (("--config", "bad.toml"), "bad.toml: zone.placment: is not a known key"),
        (("--log", "no/such/folder"), "cannot write"),
    ],
)
def test_a_server_that_cannot_start_says_why(tmp_path, flags, words):
    (tmp_path / "bad.toml").write_text("zone.placment = 'rim'")
    game = run_game("server", *LOOPBACK, *flags, cwd=tmp_path)
    assert game.wait() != 0
    assert words in game.output
    assert "Listening" not in game.output


def test_a_wrong_password_and_a_full_server_are_told(tmp_path):
    (tmp_path / "two.toml").write_text("server.players_max = 2")
    with server("--password", "open", "--bots", 1, "--config", tmp_path / "two.toml") as host:
        with client(host.address, "--password", "shut") as wrong:
            assert (wrong.wait(), "Wrong password." in wrong.output) == (1, True)
        swarm = run_game(
            "swarm", host.address, "--password", "open", "--clients", 3, "--seconds", 6
        )
        assert "1: The server is full." in swarm.output
        assert "2 of 3 clients joined" in swarm.output


def test_a_killed_game_resumes_and_a_stopped_server_says_goodbye(tmp_path):
    log, home = tmp_path / "server.jsonl", {"XDG_DATA_HOME": tmp_path / "data"}
    (tmp_path / "now.toml").write_text("server.countdown_s = 0\nserver.reconnect_s = 90")
    with server("--mode", "deathmatch", "--config", tmp_path / "now.toml", "--log", log) as host:
        with client(host.address, env=home) as first:
            first.wait_for_output("Joined as player 0")  # Only then has it kept its token.
            (spawn,) = wait_for_event(log, "spawn")
        wait_for_event(log, "sample", len(read_log(log, "sample")) + 15)
        with client(host.address, "--log", tmp_path / "again.jsonl", env=home) as again:
            place = pytest.approx(spawn["position"], abs=0.05)
            until(
                lambda: any(
                    s["position"] == place for s in read_log(tmp_path / "again.jsonl", "sample")
                ),
                "the client to be back in play",
            )
            with client(host.address, "--name", "Quitter") as quitter:
                quitter.wait_for_output("Joined as player 1")
                quitter.signal_group(signal.SIGINT)
                assert quitter.wait() == 0
            host.wait_for_output("Quitter left")
            host.signal_group(signal.SIGTERM)
            assert (host.wait(), again.wait()) == (0, 0)
            assert "The server was stopped." in again.output
    assert [line["player"] for line in read_log(log, "join")] == [0, 1]
    assert [line["reason"] for line in read_log(log, "leave")] == ["quit", "server stopped"]
    assert len(read_log(log, "spawn")) <= 2


def test_a_client_outlives_a_killed_server_and_says_so():
    with server() as host, client(host.address) as player:
        player.wait_for_output("Joined as")
        host.process.kill()
        assert player.wait() == 1
        assert "The server stopped answering." in player.output


ENGINE_REFUSALS = [
    r"RPC '(message|snapshot)' is not allowed on node .* Mode is \"authority\"",
]


def rogue(address, trick):
    return Game(
        "godot",
        "--",
        "--headless",
        ROOT / "tests/engine/rogue/rogue.tscn",
        "--",
        trick,
        "join",
        address,
        "--headless",
    )


def test_a_rogue_whose_data_python_cannot_hold_is_dropped_and_its_errors_rationed():
    refusals = ["is refused: this Dictionary cannot become a dict", "RPC - .*Cannot convert"]
    with server("--min-players", 9, expected_errors=refusals) as host:
        with rogue(host.address, "wrong_keys") as game:
            assert game.wait(30) == 1
        assert "Dropped for sending malformed RPCs" in game.output
        assert 2 <= len(re.findall("^(SCRIPT )?ERROR", host.output, re.MULTILINE)) <= 120


def test_rogues_are_dropped_their_errors_rationed_and_nobody_else_notices():
    with (
        server("--min-players", 9, expected_errors=ENGINE_REFUSALS) as host,
        client(host.address) as honest,
    ):
        honest.wait_for_output("Joined as")
        for trick, fault in (
            ("wrong_types", "of the wrong type"),
            ("wrong_counts", "(of the wrong type|too many requests)"),
            ("raw", "raw packets"),
            ("wrong_calls", "malformed RPCs"),
        ):
            with rogue(host.address, trick) as game:
                assert game.wait() == 1
                assert re.search(f"Dropped for sending .*{fault}", game.output)
                assert "Peers in sight: [1]" in game.output
        assert 2 <= len(re.findall("^ERROR", host.output, re.MULTILINE)) <= 120
        assert honest.process.poll() is None
