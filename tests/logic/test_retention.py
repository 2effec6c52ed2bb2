"""Which recordings a folder keeps."""

import functools
import itertools
import os

import pytest

from benchmarks.forgery import rewritten
from constrictor.replay import retention
from constrictor.storage import pruning
from support import recordings
from support.memory_game import MemoryGame

QUICK = {"server": {"countdown_s": 0}, "deathmatch": {"time_limit_s": 1, "overtime_s": 0}}


@functools.cache
def recording(*, is_quit=False):
    game = MemoryGame(QUICK, mode="deathmatch", bots=2, min_players=0)
    files = recordings.record(game)
    game.run(0.3 if is_quit else 1.3)
    game.host.stop("The server was stopped.")
    return files[0].getvalue()


@pytest.fixture
def add(tmp_path):
    serials = itertools.count()

    def add(data, mode="deathmatch", ending=""):
        serial = next(serials)
        path = tmp_path / retention.automatic_name(f"2030-01-01_20-00-{serial:02}", mode)
        (path := path.with_stem(path.stem + ending)).write_bytes(data)
        os.utime(path, (serial, serial))
        return path

    return add


def test_the_last_ten_are_kept(tmp_path, add):
    played = [add(recording()) for _ in range(12)]
    retention.forget_old(tmp_path)
    assert sorted(tmp_path.iterdir()) == played[2:]


@pytest.mark.parametrize("ending", ["_best_ever", "2", "-2", " (1)"])
@pytest.mark.parametrize("mode", ["deathmatch", "gun_game"])
def test_a_word_added_to_its_name_keeps_a_recording(tmp_path, add, mode, ending):
    data = rewritten(recording(), mode=mode)
    renamed, _, newest = add(data, mode, ending), add(data, mode), add(data, mode)
    retention.trim(tmp_path, 1)
    assert sorted(tmp_path.iterdir()) == [renamed, newest]


@pytest.mark.parametrize("kind", ["practice", "quit", "crash"])
def test_practice_and_matches_soon_left_take_none_of_the_ten_places(tmp_path, add, kind):
    data = {
        "practice": rewritten(recording(), mode="practice"),
        "quit": recording(is_quit=True),
        "crash": recording()[:-9],
    }[kind]
    played = [add(recording()) for _ in range(10)]
    minor = [add(data, "practice" if kind == "practice" else "deathmatch") for _ in range(5)]
    retention.forget_old(tmp_path)
    assert sorted(tmp_path.iterdir()) == played + minor[-retention.MINOR_KEPT :]


def test_a_match_that_is_left_late_takes_a_place(tmp_path, add, monkeypatch):
    monkeypatch.setattr(retention, "SOON_S", 0)
    played = [add(recording(is_quit=True)) for _ in range(11)]
    retention.forget_old(tmp_path)
    assert sorted(tmp_path.iterdir()) == played[1:]


def test_a_recording_that_another_server_is_writing_stays(tmp_path, add):
    running, _, newest = (add(recording()) for _ in range(3))
    with running.open("ab") as file:
        pruning.hold(file)
        retention.trim(tmp_path, 1)
    assert sorted(tmp_path.iterdir()) == [running, newest]
    retention.trim(tmp_path, 1)
    assert list(tmp_path.iterdir()) == [newest]
