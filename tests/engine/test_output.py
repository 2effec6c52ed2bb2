"""Nothing that happens to a server's terminal, output, log or side ports stops a match."""

import fcntl
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from benchmarks.processes import read_log
from constrictor.server.admin import HELP
from support.matches import LOOPBACK, QUICK, server, wait_for_event
from support.processes import ROOT, TIMEOUT_S, run_game, until

BOTS = ("--map", "arena", "--mode", "deathmatch", "--bots", "2", "--min-players", "0")


@contextmanager
def piped_server(log):
    """With one small pipe for both of its streams, which the test reads or does not."""
    command = [sys.executable, ROOT / "run.py", "server", *map(str, LOOPBACK), *BOTS]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [*command, "--config", QUICK, "--log", log], bufsize=0, **streams
    ) as game:
        try:
            fcntl.fcntl(game.stdout, fcntl.F_SETPIPE_SZ, 4096)
            wait_for_event(log, "match_start")
            yield game
        finally:
            game.kill()


def ticks_on(log):
    return wait_for_event(log, "sample", len(read_log(log, "sample")) + 10)


def flood_output(game, log):
    """Each unknown command is answered with the help, so these make several MiB."""
    game.stdin.write(b"?\n" * 5000 + b"say done\nkick 0\n")
    wait_for_event(log, "leave")


@pytest.mark.parametrize("reader", ["gone", "stuck"])
def test_the_match_goes_on_and_ends_cleanly_whatever_reads_the_output(tmp_path, reader):
    with piped_server(log := tmp_path / "match.jsonl") as game:
        if reader == "gone":
            game.stdout.close()
        flood_output(game, log)
        ticks_on(log)
        game.send_signal(signal.SIGINT if reader == "gone" else signal.SIGTERM)
        assert game.wait(TIMEOUT_S) == 0
    assert read_log(log, "match_end")


def test_dropped_lines_are_counted(tmp_path):
    with piped_server(log := tmp_path / "match.jsonl") as game:
        flood_output(game, log)
        notice = next(line for line in game.stdout if b"dropped" in line)
    dropped_replies = 5000 - 1024**2 // len(HELP)
    assert int(notice.split()[2]) == pytest.approx(dropped_replies * len(HELP.splitlines()), 0.02)


def test_a_closed_terminal_lets_the_match_finish(tmp_path):
    (rules := tmp_path / "short.toml").write_text(
        "server = {countdown_s = 0, results_s = 0}\ndeathmatch = {time_limit_s = 4, overtime_s = 0}"
    )
    with server(*BOTS[2:], "--config", rules, "--log", log := tmp_path / "match.jsonl") as host:
        wait_for_event(log, "match_start")
        host.process.send_signal(signal.SIGHUP)
        assert host.wait() == 0
    start, end = (read_log(log, event)[-1]["t"] for event in ("match_start", "match_end"))
    assert end - start > 3.5


def test_no_start_destroys_an_earlier_log(tmp_path):
    (log := tmp_path / "old.jsonl").write_text('{"event": "precious"}\n')
    assert run_game("server", *LOOPBACK, "--map", "moon", "--log", log).wait() == 1
    assert os.listdir(tmp_path) == ["old.jsonl"]
    for _ in range(2):
        with server("--log", log):
            wait_for_event(log, "listening")
    assert read_log(tmp_path / "old.1.jsonl", "precious")
    assert len(read_log(tmp_path / "old.2.jsonl", "listening")) == 1


def whole_lines(path):
    text = path.read_text()
    assert text.endswith("\n")
    return [json.loads(line) for line in text.splitlines()]


def test_the_log_survives_rotation_and_a_full_disk(tmp_path):
    with server(*BOTS[2:], "--log", log := tmp_path / "match.jsonl") as host:
        ticks_on(log)
        os.truncate(log, 0)
        ticks_on(log)
        log.rename(tmp_path / "rotated")
        ticks_on(log)
        unlimited = resource.RLIM_INFINITY
        full = log.stat().st_size + 2001, unlimited
        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, full)
        host.wait_for_output("cannot write the log")
        assert whole_lines(log)
        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        host.wait_for_output("logging to .* again")
        ticks_on(log)
        host.process.terminate()
        assert host.wait() == 0
    lines = whole_lines(tmp_path / "rotated") + whole_lines(log)
    ticks = [line["tick"] for line in lines if line["event"] == "sample"]
    assert ticks == list(range(ticks[0], ticks[-1] + 1, 6))


def test_idle_connections_to_the_metrics_cost_little_and_not_for_long():
    with server("--metrics-port", 0) as host, ExitStack() as idlers:
        port = int(host.wait_for_output(r"Metrics at http://127.0.0.1:(\d+)")[1])

        def held():
            return [len(os.listdir(f"/proc/{host.process.pid}/{part}")) for part in ("task", "fd")]

        before = held()
        for _ in range(200):
            last = idlers.enter_context(socket.create_connection(("127.0.0.1", port), TIMEOUT_S))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/metrics", timeout=TIMEOUT_S) as answer:
            assert b"constrictor_output_dropped_lines 0" in answer.read()
        assert all(now <= then + 10 for now, then in zip(held(), before, strict=True))
        assert last.recv(1) == b""
        until(lambda: held()[1] <= before[1], "the connections to be closed")


@pytest.mark.parametrize(
    ("script", "old", "new"),
    [
        ("main.py", "        options = parse", "        1 / 0\n        options = parse"),
        ("server/server.py", "\n@exposed", "\n1 / 0\n@exposed"),
        ("server/server.py", "        pace_by_hand()", "        1 / 0"),
    ],
    ids=["in _ready", "on import", "in a signal's handler"],
)
def test_a_fault_as_a_headless_game_starts_ends_it(tmp_path, script, old, new):
    for path in ROOT.iterdir():
        if path.name == "scripts":
            shutil.copytree(path, tmp_path / path.name)
        else:
            Path(tmp_path, path.name).symlink_to(path)
    source = tmp_path / "scripts" / script
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))
    command = "godot", "--", "--headless", "--path", tmp_path, "--", "server", *LOOPBACK, *BOTS
    game = run_game(*command, expected_errors=["."])
    assert (game.wait(), "ZeroDivisionError" in game.output) == (1, True)
