"""`tournament`, as a bot's author uses it."""

import json
import re
import signal
from pathlib import Path

import pytest

from constrictor.analysis import read_recording
from support.processes import Game, run_game, until

HEAD = "import os, random\nfrom constrictor.modding import Action, Bot\n"
DICE = f"""{HEAD}
class Dice(Bot):
    shots = 0

    def act(self, view):
        Dice.shots += 1
        if not view.enemies:
            return Action(move_to=view.roam())
        fire = random.random() < 0.5 and Dice.shots < 400
        return Action(move_to=view.enemies[0].position, look_at=view.enemies[0].head, fire=fire)
"""


def write_bot(folder, name, act):
    (folder / f"{name}.py").write_text(f"{HEAD}class Mine(Bot):\n    def act(self, view): {act}\n")
    return f"{name}.py"


def tournament(folder, *flags):
    usual = "--seed", 1, "--json", "table.json", "--record", "kept"
    return Game("tournament", *usual, *flags, cwd=folder)


def table(folder):
    return {row["name"]: row for row in json.loads((folder / "table.json").read_text())}


def test_the_table_is_the_same_on_any_number_of_workers_and_twins_are_level(tmp_path):
    (tmp_path / "dice.py").write_text(DICE)
    (tmp_path / "rules.toml").write_text("deathmatch = { time_limit_s = 25, overtime_s = 0 }")
    tables = []
    for jobs in (1, 2):
        flags = "--matches", 4, "--players", 8, "--config", "rules.toml", "--jobs", jobs
        with tournament(tmp_path, "dice.py", "dice.py", *flags) as run:
            assert run.wait() == 0 and "Dice and Dice#2 are level" in run.output, run.output
        tables.append(table(tmp_path))
    assert tables[0] == tables[1]
    one, other = (row | {"name": ""} for row in tables[0].values())
    assert one == other and one["kills"] > 0 and one["errors"] == 0
    assert len(list(tmp_path.glob("kept/*/*.replay"))) == 8, "the first run's are still there"
    (tmp_path / "dice.py").unlink()
    recording = re.search(r"run\.py replay (\S+)", run.output)[1]
    played = list(Path(recording).parent.glob("*.replay"))
    assert len({read_recording(path).match for path in played}) == len(played) > 1
    assert "Verified" in run_game("replay", recording, "--verify").output


def test_bots_that_misbehave_spoil_only_their_own_results(tmp_path):
    acts = {
        "chatty": "print('x' * 5000, end=''); os.write(1, b'hello')",
        "raising": "1 / 0",
        "exiting": "os._exit(7)",
    }
    bots = [write_bot(tmp_path, name, act) for name, act in acts.items()]
    with tournament(tmp_path, *bots, "hard", "--matches", 2, "--minutes", 0.1) as run:
        assert run.wait() == 0, run.output
    errors = {Path(row["entrant"]).stem: row["errors"] for row in table(tmp_path).values()}
    assert errors == {"chatty": 0, "raising": 2, "exiting": 2, "hard": 0}
    assert run.output.count("raising.py, line 4: ZeroDivisionError") == 1
    assert "exiting.py: its process ended with code 7" in run.output
    assert "hello" not in run.output
    (folder,) = tmp_path.glob("kept/*")
    assert "hello" in (folder / "output.txt").read_text()
    assert sorted(path.stem for path in folder.glob("*.replay")) == ["match-1", "match-2"]


def test_a_file_that_loads_only_once_spoils_only_its_own_results(tmp_path):
    with (tmp_path / write_bot(tmp_path, "once", "pass")).open("a") as file:
        file.write("os.mkdir(__file__ + '.cache')\n")
    with tournament(tmp_path, "once.py", "hard", "--matches", 2, "--minutes", 0.02) as run:
        assert run.wait() == 0 and "once.py, line 5: FileExistsError" in run.output, run.output
    assert {name: row["errors"] for name, row in table(tmp_path).items()} == {"Mine": 2, "hard": 0}


def test_a_file_that_is_edited_meanwhile_plays_on_as_it_was_entered(tmp_path):
    bot = write_bot(tmp_path, "edited", "open(__file__, 'w').close()")
    with tournament(tmp_path, bot, "hard", "--matches", 2, "--minutes", 0.02, "--jobs", 1) as run:
        assert run.wait() == 0, run.output
    assert (table(tmp_path)["Mine"]["matches"], table(tmp_path)["Mine"]["errors"]) == (2, 0)


def test_ctrl_c_keeps_what_was_finished_and_leaves_no_process(tmp_path):
    with tournament(tmp_path, "easy", "--matches", 5000, "--minutes", 0.1, "--jobs", 2) as run:
        until(lambda: list(tmp_path.glob("kept/*/matches.jsonl")), "a match")
        run.signal_group(signal.SIGINT)
        assert run.wait() == 130, run.output
        assert not run.signal_group(0)
    played = table(tmp_path)["normal"]["matches"]
    assert 0 < played == len(list(tmp_path.glob("kept/*/*.replay")))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--json", "absent/table.json"), "cannot write"),
        (("--map", "absent"), "there is no such map"),
    ],
)
def test_what_cannot_work_is_refused_before_any_match(tmp_path, flags, said):
    with tournament(tmp_path, "easy", "hard", *flags) as run:
        assert (run.wait(), run.output.count(said)) == (2, 1), run.output
    assert not list(tmp_path.glob("kept/*")) and not (tmp_path / "table.json").exists()
