"""The game as a person plays it: real keys and clicks in, logs and the screen out."""

import itertools
import math
import os
import signal
import socket
import time
import tomllib
from datetime import UTC, datetime

import numpy as np
import pytest

from benchmarks.forgery import read
from constrictor.interface.input_sampler import MOUSE_RAD_PER_COUNT
from constrictor.replay.container import RecordingError
from constrictor.replay.contents import PING_KINDS
from constrictor.server.connection_handler import SILENCE_US
from constrictor.shared.commands import angles_of
from support.desk import GOLD, Desk, living_processes, logged
from support.processes import Game, until

DUEL = """
server = { countdown_s = 0.1, results_s = 3600.0 }
respawn = { protection_s = 0.0 }
deathmatch = { score_limit = 1 }
weapons.rifle = { damage = 50.0, spread_deg = 0.0, recoil_deg = 0.0 }
"""
NAME = "[b]{0}%s"
CENTRE = (0.3, 0.2, 0.75, 0.9)
VERDICT, VICTORY = (0.35, 0, 0.65, 0.45), (255, 209, 71)


@pytest.fixture
def duel(on_the_range, tmp_path):
    """A server whose match the first kill wins."""
    (tmp_path / "duel.toml").write_text(DUEL)
    flags = ("--mode", "deathmatch", "--map", "range", "--config", tmp_path / "duel.toml")
    listen = ("--bind", "127.0.0.1", "--port", 0, "--log", tmp_path / "server.jsonl")
    flags += ("--record", tmp_path / "duel.replay")
    with Game("--headless", "--", "server", *flags, *listen, program=on_the_range) as server:
        server.address = server.wait_for_output(r"^Listening on (\S+)")[1]
        yield server


def standing_target(server, program):
    flags = ("--headless", "--fps", 5)
    return Game("--headless", "--", "join", server.address, *flags, program=program)


def place(log):
    return np.array(logged(log, "sample")[-1]["position"])


def pings(path):
    try:
        rows = read(path.read_bytes()).story["pings"]
    except RecordingError:  # Nothing has been written yet.
        return []
    return [(player, PING_KINDS[kind]) for player, kind in rows[["player", "kind"]].tolist()]


def walk(desk, key, log):
    """Hold a key until the player has gone a metre. Return the yaw of the way they went."""
    start = place(log)
    desk.do("keydown", key)
    until(lambda: np.linalg.norm(place(log) - start) > 1, f"{key} to move the player")
    desk.do("keyup", key)
    return float(angles_of(rest(log) - start)[0])


def rest(log):
    def is_still():
        return len({tuple(line["position"]) for line in logged(log, "sample")[-4:]}) == 1

    until(is_still, "the player to stop")
    return place(log)


def turned(before_rad, after_rad):
    """To the right."""
    return math.remainder(before_rad - after_rad, math.tau)


def test_keys_move_the_player_and_a_click_hits_the_target(display, on_the_range, duel, tmp_path):
    log, server_log = tmp_path / "client.jsonl", tmp_path / "server.jsonl"
    target = standing_target(duel, on_the_range)
    flags = ("--log", log, "--fps", 10, "--lag", 60, "--name", NAME)
    slot = {"display": display, "home": tmp_path, "program": on_the_range, "size": (480, 270)}
    with target, Desk("--", "join", duel.address, *flags, **slot) as desk:
        desk.take_focus()
        me = int(desk.wait_for_output(r"^Joined as player (\d+)")[1])
        until(lambda: len(logged(server_log, "spawn")) == 2, "both to spawn")
        spawns = {line["player"]: line["position"] for line in logged(server_log, "spawn")}
        until(lambda: logged(log, "sample") and math.dist(place(log), spawns[me]) < 0.1, "a body")

        yaw = walk(desk, "w", log)
        assert turned(yaw, float(angles_of(-np.array(spawns[me]))[0])) == pytest.approx(0, abs=0.02)
        assert turned(yaw, walk(desk, "d", log)) == pytest.approx(math.pi / 2, abs=0.02)

        desk.press("Return")
        until(lambda: desk.find(GOLD, (0, 0.7, 0.3, 0.9), 20), "the chat's field")
        desk.do("type", f"wd {NAME}\n")
        said = until(lambda: logged(server_log, "chat"), "the chat")[0]
        assert said["text"] == f"wd {NAME}"
        assert datetime.fromisoformat(said["time"]).tzinfo == UTC

        bearing = float(angles_of(np.array(spawns[1 - me]) - rest(log))[0])
        counts = round(turned(yaw, bearing) / MOUSE_RAD_PER_COUNT)
        assert abs(counts) > 50, "the shot would hit without any turn"
        desk.act("mousemove_relative", "--", counts, 0)
        recording, ping = tmp_path / "duel.replay", (me, "enemy")
        until(lambda: desk.press("q") or ping in pings(recording), "a ping")
        desk.act("mousemove_relative", "--", -counts, 0)
        desk.do("mousemove_relative", "--", counts, 10, "click", 1)
        hit = until(lambda: logged(server_log, "damage"), "a hit")[0]
        assert (hit["by"], hit["player"], hit["cause"]) == (me, 1 - me, "rifle")
        assert len(logged(server_log, "shot")) == 1

        duel.process.kill()
        desk.wait_for_output("^Disconnected: The server stopped answering", 30)
        until(lambda: desk.find(GOLD, CENTRE, 100), "the reason, over the menu")
        desk.signal_group(signal.SIGINT)
        assert desk.wait() == 0


def test_the_practice_range_with_real_keys(display, on_the_range, tmp_path):
    log, server_log = tmp_path / "client.jsonl", tmp_path / "server.jsonl"
    (tmp_path / "range.toml").write_text("server.countdown_s = 0.1\nmovement.crouch_m_per_s = 1.2")
    flags = ("--mode", "practice", "--map", "range", "--config", tmp_path / "range.toml")
    listen = ("--bind", "127.0.0.1", "--port", 0, "--log", server_log)
    slot = {"display": display, "home": tmp_path, "program": on_the_range, "size": (480, 270)}

    def wait_for(event, **fields):
        return until(lambda: logged(server_log, event, **fields), f"{event} {fields}")[0]

    def press(key):
        """Wait for the server too: its log has a line ten times a second."""
        desk.press(key)
        lines = len(logged(server_log, "sample"))
        until(lambda: len(logged(server_log, "sample")) > lines + 1, "the server's log")

    def gather(key, item):
        """Sidle along the rack, taking everything. In steps, or a slow frame could pass one by."""

        def step():
            start = place(log)
            desk.do("keydown", key)
            until(lambda: math.dist(place(log), start) > 0.35, f"{key} to move the player")
            desk.do("keyup", key)
            press("e")  # One more would swap the item for the next.
            return logged(server_log, "pickup", item=item)

        desk.do("keydown", "c")
        until(step, item)
        desk.do("keyup", "c")

    def turn(right_deg, down_deg):
        counts = (round(math.radians(deg) / MOUSE_RAD_PER_COUNT) for deg in (right_deg, down_deg))
        desk.do("mousemove_relative", "--", *counts)

    slots = itertools.cycle("123")

    def fire_the_next_weapon():
        press(next(slots))
        shots = len(logged(server_log, "shot"))
        until(lambda: desk.act("click", 1) or len(logged(server_log, "shot")) > shots, "a shot")
        return logged(server_log, "shot", item="launcher")

    with Game("--headless", "--", "server", *flags, *listen, program=on_the_range) as server:
        address = server.wait_for_output(r"^Listening on (\S+)")[1]
        with Desk("--", "join", address, "--log", log, "--fps", 10, **slot) as desk:
            desk.take_focus()
            until(lambda: logged(log, "sample") and place(log).any(), "a body")
            desk.do("keydown", "c")
            walk(desk, "w", log)
            walk(desk, "w", log)
            gather("d", "smoke")
            assert wait_for("pickup", item="armour")["tier"] in (1, 2, 3)
            for key, item in (("v", "frag"), ("x", "smoke")):
                desk.act("keydown", key)
                desk.do("keyup", key)
                wait_for("explosion", item=item)
            gather("a", "launcher")
            turn(0, 80)
            until(fire_the_next_weapon, "a rocket")
            assert wait_for("damage", cause="launcher")["by"] is None
            turn(180, -80)
            desk.do("keydown", "w")
            until(lambda: desk.do("key", "space") or place(log)[1] > 1.95, "a mantle onto 2 m")
            desk.do("keyup", "w")


def test_from_the_menu_through_a_match_to_the_results(display, on_the_range, duel, tmp_path):
    log = tmp_path / "server.jsonl"
    target = standing_target(duel, on_the_range)
    with target, Desk(display=display, home=tmp_path, program=on_the_range) as desk:
        desk.take_focus()
        desk.wait_for_title()
        desk.press("Down", "Down", "Return")
        join = until(lambda: desk.find(GOLD, (0.7, 0.7, 0.9, 0.95), 600), "the form")
        desk.do("type", duel.address)
        desk.do("mousemove", *join, "click", 1)
        me = int(desk.wait_for_output(r"^Joined as player (\d+)")[1])
        until(lambda: len(logged(log, "spawn")) == 2, "both to spawn")
        until(lambda: desk.find((255, 255, 255), (0, 0.9, 0.25, 1), 500), "a full bar of health")

        spawns = {line["player"]: np.array(line["position"]) for line in logged(log, "spawn")}
        (yaw, bearing), _ = angles_of(np.array([-spawns[me], spawns[1 - me] - spawns[me]]))
        counts = round(turned(yaw, bearing) / MOUSE_RAD_PER_COUNT)
        desk.do("mousemove_relative", "--", counts, 10, "mousedown", 1)
        assert until(lambda: logged(log, "match_end"), "the result")[0]["winners"] == [me]
        desk.do("mouseup", 1)
        until(lambda: desk.find(VICTORY, VERDICT, 300), "the word Victory")

        duel.process.terminate()
        desk.wait_for_output("^Disconnected: The server was stopped")
        until(lambda: desk.find(GOLD, (0.5, 0.4, 0.75, 0.7), 300), "the reason")
        desk.press("Return")
        desk.wait_for_title()
        desk.close_window()
        assert desk.wait() == 0
    assert tomllib.loads(desk.settings_path.read_text())["recent_servers"] == [duel.address]
    assert tomllib.loads(desk.settings_path.with_name("career.toml").read_text())["wins"] == 1


def test_play_listens_on_loopback_and_its_server_dies_with_the_game(display, tmp_path):
    with Desk(display=display, home=tmp_path) as desk:
        desk.take_focus()
        desk.do("mousemove", *desk.wait_for_title(), "click", 1)
        desk.wait_for_output(r"^Listening on 127\.0\.0\.1:\d+")
        assert len(living_processes(desk.process.pid)) == 2
        os.kill(desk.process.pid, signal.SIGKILL)
        until(lambda: not living_processes(desk.process.pid), "the server to end", 30)


def test_a_join_that_never_gets_in_says_why_and_fails(display, tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*deaf.getsockname())
        with Desk("join", address, "--fps", 2, display=display, home=tmp_path) as desk:
            assert desk.wait() == 1
    assert f"constrictor: No server answered at {address}" in desk.output


def test_a_solo_match_outlasts_a_suspended_window(display, tmp_path):
    with Desk(display=display, home=tmp_path) as desk:
        desk.take_focus()
        desk.do("mousemove", *desk.wait_for_title(), "click", 1)
        desk.wait_for_output(r" Match 1: ")
        os.kill(desk.process.pid, signal.SIGSTOP)
        time.sleep(SILENCE_US / 1e6 + 1)  # The length of the suspension is what is tested.
        os.kill(desk.process.pid, signal.SIGCONT)
        desk.wait_for_output(r"Trying to reconnect\n(.*\n)*Joined as player 23")
        until(lambda: desk.find((255, 255, 255), (0, 0.9, 0.25, 1), 500), "a full bar of health")
        assert " left: " not in desk.output


def test_the_menus_look_the_same_in_a_language_that_runs_from_the_right(display, tmp_path):
    places = []
    for language in ("en", "ar"):
        flags = "godot", "--", "--language", language
        with Desk(*flags, display=display, home=tmp_path) as desk:
            desk.take_focus()
            places.append(desk.wait_for_title())
    assert places[0] == places[1]
