"""Launch, hurt and kill volumes."""

import dataclasses

import pytest

from constrictor.maps.survey import MapError, without_hazards
from constrictor.shared import body
from constrictor.shared.commands import Intent
from constrictor.shared.entities import Entity
from constrictor.shared.events import Casualty, Damaged
from constrictor.testing.box_world import flat_layout
from constrictor.world.layout import LAUNCH_LEVEL_MAX_M_PER_S, LAUNCH_UP_MAX_M_PER_S, Volume
from constrictor_kit.bad_link import Conditions
from support.memory_game import MemoryGame
from support.sandbox import Sandbox

PAD = Volume("launch", (0, 0, -3), 1.2, 0.5, velocity=(0, 20, -8))


def layout_with(*volumes, **markers):
    return dataclasses.replace(flat_layout(**markers), volumes=volumes)


def test_a_launch_is_predicted_with_no_corrections_and_its_landing_is_soft():
    game = MemoryGame(mode="deathmatch", layout=layout_with(PAD, spawns=[(0, 0, 0)]))
    (client,) = game.start(1, link=Conditions(120, 0, 0), fps=60)
    game.run(0.5)
    client.pilot.intent, heights = Intent(forward=1), []
    client.after_frame = lambda: heights.append(client.view.position[1])
    game.run(3.5)
    assert max(heights) == pytest.approx(10, abs=0.5) and heights[-1] == pytest.approx(0, abs=0.01)
    assert client.session.prediction.corrections == 0 and not game.logged(Damaged)


def test_only_the_next_landing_is_soft():
    sandbox = Sandbox((0, 0, -3), (50, 0, 0), layout=layout_with(PAD))
    sandbox.run(2.5)
    assert not sandbox.happened(Damaged)
    sandbox.bodies["position"][0, 1] = 10
    sandbox.run(1.5)
    assert [hit.cause for hit in sandbox.happened(Damaged)] == ["fall"]


@pytest.mark.parametrize("gap_m", [3.0, 3.1, 3.2, 3.3, 3.4])
def test_the_hardest_launch_passes_through_no_thin_wall_or_ceiling(gap_m):
    hardest = 0, LAUNCH_UP_MAX_M_PER_S, -LAUNCH_LEVEL_MAX_M_PER_S
    boxes = [((-9, 0, -gap_m - 0.1), (9, 9, -gap_m)), ((-9, gap_m + 2, -9), (9, gap_m + 2.1, 9))]
    layout = layout_with(Volume("launch", (0, 0, 0), 1, 0.5, hardest))
    sandbox = Sandbox((0, 0, 0), (50, 0, 0), layout=layout, boxes=boxes)
    for _ in range(60):
        sandbox.step()
        _, y, z = sandbox.state.position_of(0)
        assert y < gap_m + 0.5 and z > -gap_m


def test_a_hurt_volume_hurts_at_its_rate_and_a_kill_volume_kills_at_once():
    fire, pit = Volume("hurt", (0, 0, 0), 2, 2, damage_per_s=10), Volume("kill", (9, 0, 0), 2, 2)
    places = (0, 0, 0), (9, 0, 0), (2.5, 0, 0), (30, 0, 0)
    sandbox = Sandbox(*places, layout=layout_with(fire, fire, pit))
    sandbox.step()
    assert [(fall.player, fall.cause) for fall in sandbox.happened(Casualty)] == [(1, "hazard")]
    sandbox.run(2)
    assert sandbox.bodies["health"][[0, 2]] == pytest.approx([80, body.HEALTH_MAX])


def test_a_bot_stops_short_of_a_kill_volume():
    layout = layout_with(Volume("kill", (0, 0, -6), 3, 2))
    sandbox = Sandbox((0, 0, 0), (90, 0, 0), layout=layout, bots=[0], mode="deathmatch")
    sandbox.state.entities["bait"] = Entity("flag", (0, 0, -6), pursuers=(0,))
    sandbox.until(lambda: sandbox.gap_m(0, (0, 0, -6)) < 4, 3)
    sandbox.run(2)
    assert not sandbox.happened(Casualty)


def test_a_bake_puts_nothing_in_a_hazard():
    fire = Volume("hurt", (0, 0, 0), 9, 2, damage_per_s=1)
    layout = without_hazards(layout_with(fire, PAD, spawns=[(1, 0, 0), (20, 0, 0)]))
    assert layout.spawns.tolist() == [[20, 0, 0]]
    assert not layout.ground.holds(2, 2) and layout.ground.holds(14, 2)
    with pytest.raises(MapError, match="every spawn point"):
        without_hazards(layout_with(fire, spawns=[(1, 0, 0)]))
