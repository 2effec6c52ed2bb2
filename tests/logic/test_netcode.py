"""Whole games over in-memory links: prediction, interpolation, rewind and agreement."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from benchmarks.marksmanship import RANGE_RULES, Dodger, Marksman
from constrictor.shared.commands import CROUCH, FIRE, JUMP, SPRINT, Intent
from constrictor.shared.events import Damaged, Ended, Shots
from constrictor.testing.box_world import flat_layout
from constrictor_kit.bad_link import BAD_LINK, Conditions
from support.memory_game import MemoryGame

QUICK = tomllib.loads((Path(__file__).parents[2] / "rules/quick.toml").read_text())
BRISK = [phase | {"wait_s": 1, "shrink_s": 1.5} for phase in QUICK["zone"]["phases"]]
HURRY = {
    "hill": {"score_limit": 2},
    "deathmatch": {"score_limit": 2, "teams": True},
    "zone": {"phases": BRISK},
}


@pytest.mark.parametrize(
    ("mode", "loss"), [("royale", 0.25), ("royale", 0), ("hill", 0.25), ("deathmatch", 0.1)]
)
def test_everyone_agrees_on_the_result(mode, loss):
    game = MemoryGame(
        QUICK, HURRY, mode=mode, layout=flat_layout(25), bots=2, min_players=3, matches=1
    )
    link = Conditions(240, 30, loss, duplicates=0.25)
    clients = [game.join(link=link, fps=fps, pilot="auto") for fps in (10, 20, 30)]
    game.run_until(lambda: all(c.disconnect for c in clients), 90)
    (result,) = game.logged(Ended)
    assert result.winners
    assert {client.view.result for client in clients} == {result}
    assert {client.view.zones_were_fair for client in clients} == {mode == "royale" or None}


def test_the_next_match_starts_clean():
    game = MemoryGame(
        {"deathmatch": {"time_limit_s": 2, "overtime_s": 0}, "loot": {"filled_share": 1}},
        mode="deathmatch",
    )
    (client,) = game.start(1)
    client.pilot.intent = Intent(FIRE)
    first = game.host.match
    game.run_until(lambda: client.view.result, 3)
    client.pilot.intent = Intent()
    game.run(1.2)
    assert game.host.match not in (None, first)
    assert (client.view.phase, client.view.result, client.view.body["shots"]) == (
        "playing",
        None,
        0,
    )
    known = client.view.items["kind"] > 0
    assert known.any()
    assert (client.view.items["kind"] == game.state.items["kind"])[known].all()


class Restless:
    def __init__(self):
        self.random, self.intent = np.random.default_rng(3), Intent()

    def command(self, view):
        if self.random.random() < 0.1:
            buttons = int(self.random.choice([SPRINT, SPRINT | JUMP, CROUCH, FIRE]))
            self.intent = Intent(
                buttons, *self.random.uniform(-1, 1, 4), slot=self.random.integers(3)
            )
        return self.intent.command()


@pytest.mark.parametrize("link", [Conditions(100), Conditions(200, 20, duplicates=0.2), BAD_LINK])
def test_prediction_needs_no_corrections(link):
    boxes = [
        ((x, 0, z), (x + 2, 0.3 + (x + 9) / 9, z + 2))
        for x in range(-9, 9, 4)
        for z in range(-9, 9, 4)
    ]
    game = MemoryGame(mode="deathmatch", boxes=boxes, layout=flat_layout(12, spawns=[(2, 0, 2)]))
    (client,) = game.start(1, link=link)
    game.run(1)
    client.pilot = Restless()
    game.run(10)
    assert client.body["shots"] > 5
    assert client.session.prediction.corrections == 0


def test_a_correction_is_smoothed():
    game, xs = MemoryGame(mode="deathmatch"), []
    (client,) = game.start(1, link=Conditions(100), fps=60)
    game.run(1)
    client.after_frame = lambda: xs.append(client.view.position[0])
    client.body["position"][0] += 1
    game.run(1)
    assert client.session.prediction.corrections == 1
    assert xs[-1] - xs[0] == pytest.approx(1, abs=0.01)
    assert np.diff(xs).max() < 0.2


def test_held_packets_cause_no_freeze():
    game, xs = (
        MemoryGame(layout=flat_layout(200, spawns=[(-60, 0, 0), (-60, 0, 20)]), min_players=2),
        [],
    )
    watcher, runner = game.start(2, link=Conditions(100, held=0.1), fps=60)
    runner.pilot.intent = Intent(right=1)
    game.run(4)
    watcher.after_frame = lambda: xs.append(watcher.view.avatars["position"][0, 0])
    game.run(10)
    assert np.diff(xs).min() > 0
    assert np.subtract(xs[6:], xs[:-6]).min() > 0.8 * 4.8 / 10  # Nor slows much, over any 0.1 s.
    assert watcher.session.interpolation.delay_us < 160_000


def test_a_stalled_client_catches_up_within_two_seconds():
    game = MemoryGame(mode="deathmatch")
    (client,) = game.start(1, link=BAD_LINK)
    client.pilot.intent = Intent(forward=1, yaw_rad=1)
    game.run(5)
    client.frozen = True
    game.run(5)
    assert not client.body["velocity"].any()
    client.frozen = False
    game.run(2)
    assert abs(client.view.now_us - game.now_us) < 30_000
    assert client.session.interpolation.delay_us < 260_000
    assert game.host.connection_handler.ring.queues["depth"][client.player] < 10


def shooting_range(link, lie_ms=0, reverse_s=0.5, **server):
    layout = flat_layout(200, spawns=[(0, 0, 0), (0, 0, 30)])
    game = MemoryGame(
        RANGE_RULES, {"server": server}, mode="deathmatch", layout=layout, min_players=2
    )
    shooter, target = game.start(2, link=link, fps=60)
    target.pilot = Dodger(reverse_s)
    game.run(2.5)
    shooter.pilot = Marksman()
    send = shooter.send

    def lie(method, data, reliable):
        commands = np.frombuffer(bytearray(data[10:]), Intent().command().dtype)
        commands["view_ms"] += np.uint16(lie_ms % 2**16)
        send(method, data[:10] + commands.tobytes(), reliable=reliable)

    shooter.send = lie
    return game, shooter


def landed(game):
    shots = sum(len(batch.players) for batch in game.logged(Shots))
    return sum(hit.headshot for hit in game.logged(Damaged)), shots


def test_on_the_bad_link_shots_land_on_the_drawn_head():
    game, _ = shooting_range(BAD_LINK)
    game.run(16)
    heads, shots = landed(game)
    assert shots >= 500
    assert heads >= 0.98 * shots


@pytest.mark.parametrize(
    ("aim_at_ms", "lands"), [(0, True), (-900, False), (-250, False), (600, False)]
)
def test_only_an_honest_view_lands(aim_at_ms, lands):
    """The liar aims at where the target really was, or will be, at the time it claims."""
    game, shooter = shooting_range(Conditions(100), lie_ms=aim_at_ms, reverse_s=99)
    shooter.pilot = Marksman(lead_s=aim_at_ms / 1000)
    game.run(1)
    heads, shots = landed(game)
    assert shots > 20
    assert heads == shots * lands


def test_a_host_can_lower_the_rewind():
    game, _ = shooting_range(Conditions(200), reverse_s=99, rewind_max_ms=100)
    game.run(1)
    assert landed(game)[0] == 0 < landed(game)[1]
