"""A Windows build plays with Linux, as the client and as the server, and opens its window."""

import socket
from contextlib import suppress

from benchmarks.processes import read_log
from support.desk import Desk
from support.matches import LOOPBACK, QUICK, client, server, wait_for_event
from support.processes import Game, until
from support.wine import SLOW_S, click_play, press_ctrl_c

CORRECTIONS_MAX = 20


def test_the_game_finishes_a_match_on_a_linux_server(windows, builds, tmp_path):
    served, seen = tmp_path / "server.jsonl", tmp_path / "the clïent.jsonl"
    with server("--config", QUICK, "--bots", 3, "--matches", 1, "--log", served) as host:
        arguments = ("join", host.address, "--headless", "--autopilot", "--name", "Zoë")
        how = {"program": windows.command(builds["game"]), "cwd": tmp_path}
        with Game(*arguments, "--log", seen.name, **how) as player:
            assert (player.wait(SLOW_S), host.wait()) == (0, 0), player.output
    (there,), (here,) = read_log(served, "match_end"), read_log(seen, "match_end")
    assert here["winners"] == there["winners"] and here["zones_fair"] is True
    assert "Zoë" in [line["name"] for line in read_log(served, "join")]
    samples = read_log(seen, "sample")
    assert len({tuple(line["position"]) for line in samples if line["position"]}) > 10
    print(f"{samples[-1]['corrections']} corrections in {samples[-1]['t'] - samples[0]['t']:.0f} s")
    assert samples[-1]["corrections"] <= CORRECTIONS_MAX


def newest_sample(folder):
    return wait_for_event(folder / "server.jsonl", "sample")[-1]


def test_the_server_hosts_a_linux_client_and_stops_in_order_on_ctrl_c(windows, builds, tmp_path):
    files = ("--log", "server.jsonl", "--record", "match.replay")
    match = ("--map", "arena", "--mode", "deathmatch", "--bots", 1)
    how = {"program": windows.in_a_console(builds["server"]), "cwd": tmp_path}
    with Game("server", *LOOPBACK, *match, *files, **how) as host:
        address = host.wait_for_output(r"^Listening on (\S+)", SLOW_S)[1]
        with client(address, "--autopilot") as player:
            (spawn, *_) = wait_for_event(tmp_path / "server.jsonl", "spawn")
            until(lambda: newest_sample(tmp_path)["t"] > spawn["t"] + 10, "ten seconds of play")
            press_ctrl_c(host)
            assert (host.wait(), player.wait()) == (0, 0), host.output
    assert "The server was stopped." in player.output
    assert read_log(tmp_path / "server.jsonl", "leave")[0]["reason"] == "server stopped"
    with Game("replay", tmp_path / "match.replay", "--verify") as verifier:
        assert verifier.wait() == 0 and "cut short" not in verifier.output, verifier.output


def test_play_in_the_window_starts_the_builds_own_server(windows, builds, screen):
    program = windows.command(builds["game"])
    with Desk(display=screen, home=windows.app_data, program=program) as desk:
        click_play(desk)
        desk.wait_for_output("Joined as player", SLOW_S)


def test_it_runs_with_no_console_and_ends_with_its_starter(windows, builds, tmp_path):
    """As after a double-click, it has no streams at all."""
    start = (
        "import subprocess, sys\n"
        "child = subprocess.Popen(sys.argv[1:], creationflags=subprocess.DETACHED_PROCESS)\n"
        "input(); child.kill()"
    )
    program = windows.command(windows.python, "-c", start, windows.path(builds["game"]))
    arguments = ("server", *LOOPBACK, "--map", "arena", "--log", "server.jsonl")
    with Game(*arguments, program=program, cwd=tmp_path) as parent:
        (listening,) = until(lambda: read_log(tmp_path / "server.jsonl", "listening"), "it", SLOW_S)
        assert not is_free(listening["port"])
        parent.process.stdin.write("\n")
        parent.process.stdin.flush()
        until(lambda: is_free(listening["port"]), "the engine to end")


def is_free(port: int) -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.bind(("127.0.0.1", port))
        return True
    return False
