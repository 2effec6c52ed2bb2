"""`replay --csv`, the log beside it and the example of analysis, as their users run them."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks import forgery
from benchmarks.processes import read_log
from constrictor.analysis import read_recording
from support import matches
from support.processes import ROOT, TIMEOUT_S, run_game
from support.recordings import FIXTURES

BRIEF = """
server = { countdown_s = 0.0, results_s = 0.0 }
deathmatch = { time_limit_s = 20.0, overtime_s = 0.0 }
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with two recordings, and their log."""
    folder = tmp_path_factory.mktemp("played")
    (folder / "brief.toml").write_text(BRIEF)
    game = "--mode", "deathmatch", "--config", "brief.toml", "--bots", 8, "--min-players", 0
    output = "--matches", 2, "--fast", "--seed", 3, "--record", ".", "--log", "log.jsonl"
    with matches.server(*game, *output, cwd=folder) as server:
        assert server.wait() == 0
    return folder


def run_python(*arguments, **variables):
    environment = {**os.environ, **variables}
    command = [sys.executable, *map(str, arguments)]
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT_S}
    return subprocess.run(command, env=environment, **options)


def test_the_log_joins_the_files_and_verifying_goes_with_writing_them(played, tmp_path):
    path = min(played.glob("*.replay"))
    both = run_game("replay", path, "--csv", "é", "--verify", "--report", "a.png", cwd=tmp_path)
    assert both.wait() == 0 and "Verified" in both.output and (tmp_path / "a.png").exists()
    events = pd.read_csv(tmp_path / "é/events.csv")
    log = pd.read_json(played / "log.jsonl", lines=True)
    starts, ends = (log.index[log["event"] == event] for event in ("match_start", "match_end"))
    assert log["match"][starts[0] : ends[0] + 1].eq(events["match"][0]).all()
    assert log["match"][starts[1] : ends[1] + 1].eq(log["match"][starts[1]]).all()
    assert log["match"].nunique() == 2 and log["match"][: starts[0]].isna().all()
    for event, error_max_m in (("death", 0.002), ("shot", 0.5)):
        logged = log[(log["event"] == event) & (log["match"] == events["match"][0])]
        logged = logged.sort_values(["t", "player"])
        found = events[events["event"] == event].sort_values(["t", "player"])
        assert len(found) > 3 and np.allclose(logged["t"], found["t"], atol=0.001)
        assert np.allclose(logged["position"].tolist(), found[["x", "y", "z"]], atol=error_max_m)


def test_a_client_s_log_has_the_server_s_name_for_the_match(tmp_path):
    own, seen = tmp_path / "server.jsonl", tmp_path / "client.jsonl"
    flags = "--mode", "deathmatch", "--config", matches.QUICK, "--bots", 1, "--log", own
    with matches.server(*flags) as server, matches.client(server.address, "--log", seen):
        matches.wait_for_event(seen, "match_start")
        samples = len(read_log(seen, "sample"))
        (start,) = matches.wait_for_event(own, "match_start")
        assert matches.wait_for_event(seen, "sample", samples + 1)[-1]["match"] == start["match"]


def test_pandas_gets_back_every_name_with_no_engine_map_or_mod(tmp_path):
    names = ("=1+1", "007", "NA", 'Zoë, "蛇"')

    def rename(block):
        vars(block.notes)["names"] = names[: len(block.notes.names)]

    data = forgery.rewritten((FIXTURES / "format_1.replay").read_bytes(), rename, map="nowhere")
    (path := tmp_path / "odd.replay").write_bytes(data)
    flags = {"CONSTRICTOR_GODOT_FLAGS": "--version"}  # An engine would print that, and exit.
    done = run_python(ROOT / "run.py", "replay", path, "--csv", tmp_path, **flags)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "players.csv").read_bytes().startswith(b"\xef\xbb\xbfmatch,")
    recording = read_recording(path)
    assert recording.players["name"].tolist() == list(names)
    for name in ("poses", "events", "players"):
        found = pd.read_csv(tmp_path / f"{name}.csv")
        for column in ("name", "by_name", "item", "cause"):
            if column in found:
                found[column] = found[column].fillna("").str.removeprefix("'")
        pd.testing.assert_frame_equal(found, pd.DataFrame(getattr(recording, name)))

    lost = run_game("replay", path, "--csv", tmp_path / "first", "--verify")
    assert lost.wait() == 2 and "needs its map" in lost.output
    assert (tmp_path / "first/poses.csv").read_bytes() == (tmp_path / "poses.csv").read_bytes()


def test_the_example_counts_the_log_s_kills_and_draws_them(played, tmp_path):
    for path in played.glob("*.replay"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "empty.replay").touch()
    example, picture = ROOT / "examples/analysis/heat_map.py", tmp_path / "deaths.png"
    variables = {"PYTHONPATH": str(ROOT / "python"), "MPLCONFIGDIR": str(tmp_path)}
    done = run_python(example, tmp_path, picture, **variables)
    assert done.returncode == 0 and "empty.replay is empty" in done.stderr, done.stderr
    table = pd.read_csv(io.StringIO(done.stdout.rpartition("Drew")[0]), sep=r"\s+")
    shots, deaths = (read_log(played / "log.jsonl", event) for event in ("shot", "death"))
    assert table["shots"].sum() == len(shots)
    assert table["kills"]["rifle"] == sum(death["cause"] == "rifle" for death in deaths) > 0
    chart = np.array(Image.open(picture).convert("RGB"))[:, :550].astype(int)
    assert (np.ptp(chart, axis=2) > 60).sum() > 1000, "coloured cells, left of the colour bar"
