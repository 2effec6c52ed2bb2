"""The match log's places and names of matches, and a recording's tables, against the real match."""

import csv
import errno
import functools
import io
import json
import os
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.forgery import read
from constrictor.analysis import MatchData, read_recording
from constrictor.match.modes import MODES
from constrictor.match.state import PendingDamage
from constrictor.replay import csv_export, csv_text
from constrictor.reporting.client_log import client_lines
from constrictor.reporting.match_log import MatchTracker
from constrictor.reporting.server_log import server_lines
from constrictor.server.host import Host, Options
from constrictor.shared.events import Ended
from constrictor.testing.box_world import flat_layout
from constrictor.wire.messages import Leave, PlayerLeft, Started
from support import recordings
from support.memory_game import MemoryGame
from support.recordings import FIXTURES

OLD = FIXTURES / "format_1.replay"
NO_DELAY = {"respawn": {"delay_s": 0}}


def logged_game(*rules, **options):
    """Return a game that is recorded in `files`, and logged in `lines` as each tick ends."""
    game = MemoryGame(*rules, **{"mode": "deathmatch", "layout": flat_layout(16)} | options)
    game.files, game.lines, tracker = recordings.record(game), [], MatchTracker()
    done = 0

    def log():
        nonlocal done
        for entry in game.journal[done:]:
            for line in server_lines(entry, game.host):
                stamps = {"match": tracker.take(line), "tick": game.tick}
                game.lines.append(json.loads(json.dumps(line)) | stamps)
        done = len(game.journal)

    game.after_tick = log
    return game


def tables_of(game):
    game.host.end_match()
    return MatchData(read(game.files[-1].getvalue()))


def rows(table, **wanted):
    columns = (column.tolist() for column in table.values())
    every = [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
    return [row for row in every if wanted.items() <= row.items()]


def lines(game, event):
    return [line for line in game.lines if line["event"] == event]


def place(row, prefix=""):
    return [row[prefix + axis] for axis in "xyz"]


@functools.cache
def brawl():
    rules = {"deathmatch": {"teams": True, "time_limit_s": 12, "overtime_s": 0}}
    game = logged_game(rules, NO_DELAY, bots=8, min_players=0, start_us=2**32 * 1000)
    bodies, log = {}, game.after_tick

    def remember():
        log()
        if game.host.match:
            bodies[game.tick] = game.state.bodies[:8].copy()

    game.after_tick = remember
    game.run_until(lambda: game.logged(Ended), 20)
    return SimpleNamespace(game=game, bodies=bodies, data=tables_of(game))


def test_two_who_kill_each_other_and_respawn_at_once_are_placed_where_they_fell():
    game = logged_game(NO_DELAY)
    ann, bob = game.start(2)
    spots = {ann.player: [3.25, 0, -7.5], bob.player: [-9.5, 0, 4.25]}
    for (victim, spot), by in zip(spots.items(), reversed(spots), strict=True):
        game.state.bodies["position"][victim] = spot
        game.state.pending_damage.append(PendingDamage(victim, by, "rifle", 500))
    game.run(0.3)
    assert [line["tick"] for line in lines(game, "spawn")[2:]] == [
        line["tick"] for line in lines(game, "death")
    ]
    events = tables_of(game).events
    for event in ("damage", "death"):
        assert len(lines(game, event)) == 2
        for line, row in zip(lines(game, event), rows(events, event=event), strict=True):
            for position in (line["position"], place(row)):
                assert position == pytest.approx(spots[line["player"]], abs=0.05)
            for position in (line["by_position"], place(row, "by_")):
                assert position == pytest.approx(spots[line["by"]], abs=0.05)
            assert row["distance_m"] == pytest.approx(17.34, abs=0.05)


def test_damage_with_no_attacker_has_no_attacker_s_place():
    game = logged_game()
    ann, _ = game.start(2)
    game.state.pending_damage.append(PendingDamage(ann.player, None, "fall", 500))
    game.run(0.2)
    events = tables_of(game).events
    for event in ("damage", "death"):
        (line,), (row,) = lines(game, event), rows(events, event=event)
        assert "position" in line and "by_position" not in line
        assert (row["by"], row["by_id"], row["by_name"], row["by_team"]) == (-1, -1, "", -1)
        assert np.isnan([*place(row, "by_"), row["distance_m"]]).all()


@pytest.mark.parametrize(
    ("event", "error_max_m"), [("shot", 0.3), ("damage", 0.3), ("death", 0.002)]
)
def test_the_events_of_a_recording_are_those_of_the_log(event, error_max_m):
    logged = sorted(lines(brawl().game, event), key=lambda line: (line["tick"], line["player"]))
    found = rows(brawl().data.events, event=event)
    found.sort(key=lambda row: (row["tick"], row["player"]))
    teams = {line["player"]: line["team"] for line in lines(brawl().game, "spawn")}
    assert len(logged) > 5 and set(teams.values()) == {0, 1}
    for line, row in zip(logged, found, strict=True):
        shared = {"match", "tick", "player", "by", "item", "headshot"} & line.keys()
        assert {key: row[key] for key in shared} == {key: line[key] for key in shared}
        assert row["team"] == teams[row["player"]]
        assert row["cause"] == (line["cause"] if event == "death" else "")
        assert place(row) == pytest.approx(line["position"], abs=error_max_m)
        if "by" in line:
            assert place(row, "by_") == pytest.approx(line["by_position"], abs=error_max_m)


def test_a_shot_is_placed_at_its_shooter_s_feet():
    game, bodies = brawl().game, brawl().bodies
    deaths = {(line["tick"], line["player"]): line["position"] for line in lines(game, "death")}
    for shot in lines(game, "shot"):
        tick, player = shot["tick"], shot["player"]
        feet = deaths.get((tick, player), bodies[tick]["position"][player].tolist())
        assert shot["position"] == pytest.approx(feet, abs=0.1)  # A shove may follow the shot.


def test_poses_are_in_seconds_metres_and_degrees():
    data, names = brawl().data, brawl().game.state.armoury.item_names
    assert (np.diff(data.poses["t"]) >= 0).all() and data.duration_s == pytest.approx(12, abs=0.1)
    assert data.poses["elapsed_s"][[0, -1]] == pytest.approx([0, data.duration_s], abs=0.001)
    for row in rows(data.poses, stance="on_foot"):
        true = brawl().bodies[row["tick"]][row["player"]]
        assert row["t"] == pytest.approx(row["tick"] / 60, abs=0.001)
        assert place(row) == pytest.approx(true["position"].tolist(), abs=0.009)
        assert abs((row["yaw_deg"] - int(true["yaw"]) * 360 / 2**16 + 180) % 360 - 180) < 0.71
        assert row["pitch_deg"] == pytest.approx(int(true["pitch"]) * 360 / 2**16, abs=0.71)
        assert row["item"] == names[true["weapons"][true["slot"]]]
        assert row["health"] == np.ceil(true["health"])
    assert len(rows(data.poses, stance="on_foot")) > 900


def test_the_players_are_those_of_the_final_scoreboard():
    (ended,) = brawl().game.logged(Ended)
    names = [line["name"] for line in lines(brawl().game, "join")]
    for row, standing in zip(rows(brawl().data.players), ended.standings, strict=True):
        assert vars(standing).items() <= row.items()
        assert (row["name"], row["bot"]) == (names[row["player"]], True)
        assert row["won"] == (row["player"] in ended.winners) and np.isnan(row["left_s"])


def test_a_newcomer_in_a_leaver_s_slot_has_none_of_their_rows():
    game = logged_game({"server": {"players_max": 3}}, bots=2)
    (ann,) = game.start(1)
    for bot in {0, 1, 2} - {ann.player}:
        game.state.pending_damage.append(PendingDamage(ann.player, bot, "rifle", 10))
    game.run(0.3)
    late = game.join("Late", address="127.0.0.2")
    game.run_until(lambda: late.session and late.view.body["stance"], 3)
    game.run(0.3)
    data = tables_of(game)
    bot, heir = rows(data.players, player=late.player)
    assert (bot["bot"], bot["deaths"]) == (True, 1) and bot["left_s"] <= heir["joined_s"]
    assert bot["damage"] >= 10
    assert (heir["name"], heir["deaths"], heir["damage"], heir["bot"]) == ("Late", 0, 0, False)
    (death,) = rows(data.events, cause="left")
    assert (death["player_id"], death["name"]) == (bot["player_id"], bot["name"])
    assert death["team"] == bot["team"] != -1 and heir["team"] == game.state.teams[late.player]
    for pose in rows(data.poses, player=late.player):
        assert pose["name"] == ("Late" if pose["elapsed_s"] > heir["joined_s"] else bot["name"])


def test_a_leaver_s_death_is_theirs_though_the_slot_was_given_away_before_it():
    game = logged_game(bots=2, min_players=0)
    game.run(0.5)
    left_tick = game.tick
    game.host.match.leave(1)
    game.host.match.join(1)
    game.run(0.5)
    data = tables_of(game)
    (death,) = rows(data.events, cause="left")
    assert (death["tick"], death["player_id"]) == (left_tick + 1, 1)
    assert [row["player_id"] for row in rows(data.events, event="leave")] == [1]
    assert [row["deaths"] for row in rows(data.players, player=1)] == [1, 0]
    for pose in rows(data.poses, player=1):
        assert pose["player_id"] == 1 + (pose["tick"] > left_tick)


def test_one_who_only_watches_from_a_leaver_s_slot_has_no_team_or_score():
    game = logged_game({"server": {"players_max": 3}}, mode="royale")
    ann, bob, _ = game.start(3)
    game.hit(bob, ann, 30)
    slot = ann.player
    ann.request(Leave())
    game.run_until(lambda: game.logged(PlayerLeft), 2)
    game.run(0.5)
    game.join("Watcher", address="127.0.0.2")
    game.run(1)
    leaver, watcher = rows(tables_of(game).players, player=slot)
    assert leaver["damage"] == 30 and leaver["team"] != -1
    assert [watcher[key] for key in ("name", "team", "damage", "placement")] == [
        "Watcher",
        -1,
        0,
        0,
    ]


def test_a_row_has_the_team_of_its_moment():
    class Turncoats(MODES["deathmatch"]):
        def on_death(self, state, death):
            state.teams[death.player] = state.teams[death.by]

    game = logged_game({"deathmatch": {"teams": True}}, NO_DELAY, mode_class=Turncoats)
    ann, *others = game.start(4)
    old = game.state.team_of(ann.player)
    enemy = next(other for other in others if game.state.teams[other.player] != old)
    game.run_until(lambda: (game.tick + 1 - game.state.start_tick) % 12 == 0, 1)
    game.hit(ann, enemy, 500)
    data = tables_of(game)
    (death,) = rows(data.events, event="death")
    assert (death["team"], death["by_team"]) == (old, 1 - old)
    assert lines(game, "spawn")[-1]["team"] == data.players["team"][death["player_id"]] == 1 - old
    for pose in rows(data.poses, player=ann.player):
        assert pose["team"] == (old if pose["tick"] < death["tick"] else 1 - old)


def test_a_spawn_has_the_team_of_the_spawning_though_it_changes_in_that_tick():
    class Fickle(MODES["deathmatch"]):
        def score(self, state, deaths):
            for player in state.present():
                state.set_team(player, 7)

    game = logged_game(mode_class=Fickle)
    game.start(1)
    (spawn,), (change,) = lines(game, "spawn"), lines(game, "team")
    assert (spawn["tick"], spawn["team"], change["team"]) == (change["tick"], 0, 7)


def test_practice_targets_are_players_too():
    game = logged_game(mode="practice", layout=flat_layout(120))
    game.start(1)
    game.run(0.5)
    data = tables_of(game)
    assert data.players["name"].tolist() == ["P0"] + ["Target"] * 6
    assert set(data.poses["name"]) == {"P0", "Target"}


@pytest.mark.parametrize("zone", [{}, {"seed": 7}], ids=["secret zones", "seeded zones"])
def test_both_logs_and_the_recording_give_each_match_one_name_of_its_own(zone):
    game = logged_game({"zone": zone}, mode="royale")
    ann, _ = game.start(2)
    game.host.end_match()  # Its last lines are written once the match has gone.
    game.run_until(lambda: len(lines(game, "match_start")) == 2, 2)
    game.run(0.5)
    game.host.end_match()
    game.run(0.05)
    names = [MatchData(read(file.getvalue())).match for file in game.files]
    assert len(set(names)) == 2
    for event in ("match_start", "match_end"):
        assert [line["match"] for line in lines(game, event)] == names
    starts = [event for event in ann.events if isinstance(event, Started)]
    assert [next(client_lines(start, ann.view))["match"] for start in starts] == names
    assert not any(line["match"] for line in lines(game, "join"))
    assert [line["match"] for line in lines(game, "spawn")] == [names[0]] * 2 + [names[1]] * 2


def test_a_match_keeps_its_name_only_if_it_is_the_same_match():
    def number(*rules, secret=bytes(16), bots=2, run_name=""):
        options = Options(secret, bots, min_players=0, run_name=run_name)
        host = Host(logged_game(*rules).config, options, os.urandom)
        host.lobby.start(0)
        host.tick(1, 0)
        return host.match.number

    others = number(secret=b"x" * 16), number(bots=3), number(NO_DELAY), number(run_name="again")
    assert number() == number() and len({number(), *others}) == 5


def test_old_recordings_have_names_of_their_own():
    paths = list(FIXTURES.iterdir())
    assert len({read_recording(path).match for path in paths}) == len(paths)


@pytest.mark.parametrize("last", ["match_end", "reconnecting", "left"])
def test_lines_after_a_match_belong_to_none(last):
    log = [{"event": "match_start", "match": "m1"}, *({"event": e} for e in ("chat", last, "chat"))]
    assert list(map(MatchTracker().take, log)) == ["m1"] * 3 + [None]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("path", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_the_files_of_every_format_hold_what_the_reader_gives(path, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "_ROWS_AT_ONCE", 50)
    assert csv_export.export_csv(path, folder := tmp_path / "new/folder") == 0
    data = read_recording(str(path))
    assert len(list(folder.iterdir())) == 3
    for name in ("poses", "events", "players"):
        expected = [
            {key: str(value) if value == value else "" for key, value in row.items()}
            for row in rows(getattr(data, name))
        ]
        assert read_csv(folder / f"{name}.csv") == expected != []


def test_an_old_recording_has_its_hill_and_its_scores():
    data = read_recording(FIXTURES / "format_1_hill.replay")
    hill = rows(data.events, event="hill")[-1]
    assert (data.mode, place(hill), hill["radius_m"]) == ("hill", [5.6, 0, 0], 3.2)
    assert data.players["damage"].tolist() == [119, 17, 185, 15]
    assert data.players["won"].tolist() == [False, False, True, True]


def test_a_recording_that_was_cut_short_gives_what_it_has(tmp_path, capsys):
    (tmp_path / "cut").write_bytes(OLD.read_bytes()[: OLD.stat().st_size // 2])
    assert csv_export.export_csv(tmp_path / "cut", tmp_path) == 0
    assert "cut short" in capsys.readouterr().out
    cut, whole = read_recording(tmp_path / "cut"), read_recording(OLD)
    assert not cut.is_complete and not cut.players["won"].any() and cut.match == whole.match
    assert 0 < len(poses := rows(cut.poses)) < len(rows(whole.poses))
    assert poses == rows(whole.poses)[: len(poses)]


MISREAD = ["=1+1", "+1", "-A1", "@SUM(A1)", "007", "1e5", "TRUE", "false", "1-2", "(5)", "'tis"]
MISREAD += ["NA", "None", "nan", "inf", "#N/A", "SEPT2", "May 5", "Mar-1", "Mon, Jan 4", '"x"']
PLAIN = ["Ann", "Cobra 2", "May", "Marco 5", "a,b", 'say "hi"', "a;b", "Zoë", "蛇", "Truest"]


@pytest.mark.parametrize("name", MISREAD + PLAIN)
def test_a_name_that_would_be_misread_gets_an_apostrophe(name):
    text = "".join(csv_text.csv_chunks({"name": np.array([name], object), "n": np.array([-1])}))
    assert list(csv.reader(io.StringIO(text)))[1] == ["'" * (name in MISREAD) + name, "-1"]
    assert len(list(csv.reader(io.StringIO(text), delimiter=";"))[1]) == 1


@pytest.mark.parametrize("name", ["a;=1+1;", "a; @x;", 'a;"=1;', ";-A1;+A1;", "a;'b", "'a;"])
def test_no_formula_comes_of_splitting_at_semicolons_and_the_name_can_be_had_back(name):
    """Excel splits there in much of Europe, and heeds only a quote that begins a cell."""
    table = {"n": np.array([1]), "name": np.array([name], object), "m": np.array([2])}
    _, line = "".join(csv_text.csv_chunks(table)).splitlines()
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in line.split(";"))
    ((_, cell, _),) = csv.reader([line])
    assert cell.removeprefix("'").replace(";'", ";") == name


def test_what_cannot_be_read_or_written_is_refused_with_the_reason(tmp_path, capsys):
    (notes := tmp_path / "notes").write_text("Not a recording at all, but somebody's notes.")
    for path, folder, reason in [
        (notes, tmp_path / "out", f"{notes} is not a Constrictor recording"),
        (tmp_path / "gone", tmp_path / "out", "gone cannot be read: No such file"),
        (OLD, notes, f"cannot write to {notes}: "),
    ]:
        assert csv_export.export_csv(path, folder) == 2
        assert reason in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [notes]
    (taken := tmp_path / "poses.csv").mkdir()
    assert csv_export.export_csv(OLD, tmp_path) == 2
    assert f"cannot write {taken}: " in capsys.readouterr().err


def test_a_disk_that_fills_up_leaves_the_earlier_files_as_they_were(tmp_path, monkeypatch, capsys):
    def until_full(table):
        yield "match\r\n"
        if "event" in table:
            raise OSError(errno.ENOSPC, "No space left on device")

    csv_export.export_csv(OLD, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(csv_export, "csv_chunks", until_full)
    assert csv_export.export_csv(OLD, tmp_path) == 2
    assert "No space left on device" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
