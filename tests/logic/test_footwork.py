"""Slides and mantles."""

import numpy as np
import pytest

from constrictor.shared import body
from constrictor.shared.commands import CROUCH, JUMP, SPRINT, Intent
from constrictor.shared.footwork import are_sliding
from support.memory_game import MemoryGame
from support.sandbox import Sandbox

FAR = (200, 0, 0)


def run_with(buttons_at, ticks, rules=()):
    game = Sandbox((0, 0, 0), FAR, rules=rules)
    game.hold(0, SPRINT, forward=1)
    game.run(0.4)
    start = game.bodies["position"][0, 2]
    for tick in range(ticks):
        game.hold(0, SPRINT | buttons_at(tick))
        game.step()
    return game, float(start - game.bodies["position"][0, 2])


def test_a_slide_outruns_a_sprint_at_first_and_ends_in_a_crouch():
    game, metres = run_with(lambda tick: CROUCH, 24)
    assert metres > 7.2 * 0.4 * 1.15 and are_sliding(game.bodies[0], game.state.rules.movement)
    game.run(0.7)
    assert np.hypot(*game.bodies["velocity"][0, ::2]) == pytest.approx(2.4)
    assert run_with(lambda tick: CROUCH, 24, {"movement": {"slide_s": 0}})[1] < 1.5


@pytest.mark.parametrize("period", [2, 8, 30, 50])
def test_tapping_crouch_is_no_way_to_travel(period):
    assert (
        run_with(lambda tick: CROUCH * (tick % period < period // 2), 200)[1]
        < 7.2 * 200 / 60 * 1.12
    )


def test_a_walker_does_not_slide():
    game = Sandbox((0, 0, 0), FAR)
    game.hold(0, forward=1)
    game.run(0.4)
    game.hold(0, CROUCH)
    game.run(0.1)
    assert not are_sliding(game.bodies[0], game.state.rules.movement)


@pytest.mark.parametrize(
    ("height_m", "ceiling_m", "mantles", "arrives"),
    [
        (0.9, 9, False, True),
        (1.6, 9, True, True),
        (2.1, 9, True, True),
        (2.5, 9, False, False),
        (2, 3, False, False),
    ],
)
def test_a_jump_mantles_a_ledge_in_reach_that_has_room(height_m, ceiling_m, mantles, arrives):
    boxes = [((-5, 0, -30), (5, height_m, -0.5)), ((-5, ceiling_m, -30), (5, 10, -0.5))]
    game, tasks = Sandbox((0, 0, 0), FAR, boxes=boxes), set()
    for tick in range(80):
        game.hold(0, JUMP * (tick < 3), forward=1)
        game.step()
        tasks.add(int(game.bodies["task"][0]))
    assert (body.CLIMBING in tasks) == mantles
    assert game.bodies["position"][0, 1] == pytest.approx(height_m * arrives, abs=0.01)


def test_both_are_predicted_with_no_correction():
    game = MemoryGame(min_players=2, boxes=[((-5, 0, -60), (5, 2, -12))])
    ann, _ = game.start()
    ann.body["position"] = 0, 0, 0
    game.run(0.4)
    before, slid = ann.session.prediction.corrections, False
    for buttons, seconds in ((SPRINT, 0.5), (SPRINT | CROUCH, 0.3), (SPRINT, 1.2), (JUMP, 1.2)):
        ann.pilot.intent = Intent(buttons, forward=1)
        game.run(seconds)
        slid |= are_sliding(ann.view.body, ann.view.rules.movement)
    assert slid and ann.body["position"][1] == pytest.approx(2)
    assert ann.session.prediction.corrections == before
