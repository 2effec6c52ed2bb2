"""`server --record` and `replay`, as a host uses them."""

import numpy as np
import pytest
from PIL import Image

from benchmarks import forgery
from benchmarks.forgery import read
from constrictor.replay import report
from constrictor.replay.container import RecordingError
from support import recordings
from support.processes import ROOT, Game, run_game, until

SERVER = ("server", "--bind", "127.0.0.1", "--port", 0, "--map", "arena", "--min-players", 0)
BRIEF = """
server = { countdown_s = 0.0, results_s = 0.0 }
royale = { plane = false, loadout = ["rifle"], second_life_phases = 0 }
zone.placement = "disc"
zone.phases = [{ radius_share = 0.0, wait_s = 2.0, shrink_s = 4.0, damage_per_s = 100.0 }]
"""


def blocks_in(path):
    try:
        return read(path.read_bytes()).blocks
    except (OSError, RecordingError):
        return 0


@pytest.fixture
def brief(tmp_path):
    (tmp_path / "brief.toml").write_text(BRIEF)
    return *SERVER, "--config", tmp_path / "brief.toml", "--bots", 4, "--seed", 5, "--fast"


def test_matches_get_files_of_their_own_which_verify_until_they_are_altered(brief, tmp_path):
    (tmp_path / "é.replay").write_text("Someone's file.")
    assert run_game(*brief, "--matches", 2, "--record", "é.replay", cwd=tmp_path).wait() == 0
    assert (tmp_path / "é.replay").read_text() == "Someone's file."
    first, second = (read((tmp_path / f"é-{n}.replay").read_bytes()) for n in (2, 3))
    assert first.is_complete and second.is_complete and second.start_us > first.end_us

    honest = run_game("replay", "é-3.replay", "--verify", cwd=tmp_path)
    assert honest.wait() == 0 and "Verified: all" in honest.output
    tick, data = second.header.start_tick + 70, (tmp_path / "é-3.replay").read_bytes()
    (tmp_path / "forged").write_bytes(forgery.with_a_turned_command(data, tick, 2))
    forged = run_game("replay", "forged", "--verify", cwd=tmp_path)
    assert forged.wait() == 1
    assert f"first differs at tick {tick}, " in forged.output and "of player 2 (" in forged.output


def test_a_killed_server_leaves_a_recording_that_verifies(tmp_path):
    path = tmp_path / "cut.replay"
    with Game(*SERVER, "--mode", "deathmatch", "--bots", 2, "--fast", "--record", path) as server:
        until(lambda: blocks_in(path), "the first block")
        server.kill_group()
    verifier = run_game("replay", path, "--verify")
    assert verifier.wait() == 0 and "It was cut short" in verifier.output


@pytest.mark.only_on("linux")
def test_a_full_disk_stops_the_recording_and_not_the_match(brief):
    server = run_game(*brief, "--matches", 2, "--record", "/dev/full")
    assert server.wait() == 0
    assert server.output.count("stopped recording to /dev/full: No space left on device") == 2
    assert server.output.count("Z Match ") == 2


def test_what_cannot_work_is_refused_with_the_reason(tmp_path):
    server = run_game(*SERVER, "--record", tmp_path / "nowhere/a.replay")
    assert server.wait() == 1 and "nowhere/a.replay: No such file or directory" in server.output
    foreign = run_game("replay", ROOT / "run.py", "--verify")
    assert foreign.wait() == 2 and "run.py is not a Constrictor recording" in foreign.output


def test_the_report_shows_routes_kills_circles_and_words(tmp_path):
    old = recordings.FIXTURES / "format_1.replay"
    assert run_game("replay", old, "--report", "match.png", cwd=tmp_path).wait() == 0
    picture = np.array(Image.open(tmp_path / "match.png")) / 255
    chart, panel = picture[:, : report.MAP_PX], picture[:, report.MAP_PX :]

    def pixels(part, colour):
        return (np.abs(part - colour).max(axis=2) < 0.06).sum()

    assert pixels(chart, report.GOLD) > 200 and pixels(chart, report.RED) > 20
    assert pixels(chart, report.WHITE) > 1000
    assert pixels(panel[150:185], report.GOLD) > 300, "the winners' names"


def test_a_name_that_no_font_can_draw_is_not_left_blank(tmp_path):
    def rename(block):
        vars(block.notes)["names"] = ("\U00017000" * 4,) * len(block.notes.names)  # Tangut.

    data = forgery.rewritten((recordings.FIXTURES / "format_1.replay").read_bytes(), rename)
    (tmp_path / "odd.replay").write_bytes(data)
    assert run_game("replay", "odd.replay", "--report", "odd.png", cwd=tmp_path).wait() == 0
    winners = np.array(Image.open(tmp_path / "odd.png"))[150:185, report.MAP_PX :] / 255
    assert (np.abs(winners - report.GOLD).max(axis=2) < 0.06).sum() > 300
