"""What a match and a prediction tell their mechanics, which the game's nodes emit as signals."""

import numpy as np

from constrictor.client.prediction import Prediction
from constrictor.match.respawn import PureRespawner
from constrictor.shared import body
from constrictor.shared.commands import FIRE, Intent
from constrictor.shared.events import Spawned
from constrictor.shared.mover import Course
from constrictor.shared.step import Stepper, Triggers
from constrictor.shared.timed import TIMED_MAX
from constrictor.testing.box_world import flat_layout
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Shrink
from constrictor_kit.zones import ZoneRun
from support.memory_game import MemoryGame
from support.sandbox import Sandbox


def test_a_correction_does_not_report_its_shots_again():
    state, noted, shooting = Sandbox((0, 0, 0), (9, 0, 0)).state, [], Triggers()
    shooting.note_shots = lambda players, shots: noted.append((*players, *shots))
    prediction = Prediction(Stepper(state.rules, Course.of(state.world, state.layout), shooting), 1)
    truth = body.copy_of(state.bodies[1])
    prediction.reconcile(truth)
    prediction.run(Intent(FIRE).command())
    truth["position"] += 1
    prediction.reconcile(truth)
    assert prediction.body["shots"][0] == 1 and noted == [(1, 1)]


def test_a_spawn_is_reported_once_however_many_choices_it_took(monkeypatch):
    noted = []
    monkeypatch.setattr(PureRespawner, "note_spawn", lambda _, choice: noted.append(choice))
    game = Sandbox((0, 0, 0), (0, 0, 0), layout=flat_layout(400))
    game.step()
    state = game.state
    state.zone = Shrink(10**9, 1, 0, Circle(0, 0, 400), Circle(0, -110, 40), 1)  # All in sight.
    state.bodies["stance"][1], state.deaths[1], state.spawn_tick[1] = body.DEAD, 1, state.tick
    game.step()
    (spawned,) = (event for event in game.events if isinstance(event, Spawned))
    assert [tuple(choice.position) for choice in noted] == [spawned.position]


def test_the_zone_hurts_by_whole_intervals_and_a_stall_costs_little():
    circle = Circle(0, 0, 10)
    run, damages = ZoneRun(), []
    run.begin([Shrink(10**9, 1, 0, circle, circle, 10)], now_us=0)
    list(run.announce(0))
    for now_us in (499_999, 500_000, 900_000, 1_600_000, 2_000_000, 60_000_000):
        run.pulse(now_us, 0.5)
        damages.append(run.damage)
    assert damages == [0, 5, 0, 10, 5, 15]
    assert circle.outsiders(np.array([(9.0, 50, 0), (0, 0, 11)])) == [1]


def test_a_zone_that_is_often_restarted_costs_a_latecomer_a_bounded_recap():
    game = MemoryGame(min_players=2)
    early, _ = game.start()
    for _ in range(2 * TIMED_MAX):
        game.host.match._zone.start()
        game.run(0.05)
    late = game.join("Late", address="192.0.2.9")
    game.run(1)
    assert sum(isinstance(event, Shrink) for event in late.events) == TIMED_MAX
    assert late.view.zone == early.view.zone == game.state.zone
