"""The practice range."""

import numpy as np

from constrictor.shared import body
from constrictor.shared.commands import FIRE
from constrictor.shared.events import Casualty
from constrictor.testing import Sandbox


def test_the_range_racks_every_item_and_stands_a_fallen_target_up_again():
    game = Sandbox(
        (0, 0, 0), mode="practice", rules={"weapons": {"pistol": {"spread_deg": 0, "damage": 500}}}
    )
    game.state.spawn_tick[0] = game.tick
    game.run(0.2)
    assert len(set(game.lying()["kind"])) == len(game.state.armoury.item_names) - 1
    targets = game.bodies["position"][game.state.teams == 1]
    assert np.linalg.norm(targets - game.bodies["position"][0], axis=1)[
        [0, -1]
    ].round().tolist() == [80, 10]
    game.aim(0, targets[-1] + (0, 1, 0))
    game.tap(0, FIRE)
    (fall,) = game.happened(Casualty)
    game.until(lambda: game.bodies["stance"][fall.player] == body.ON_FOOT, 2)
    assert game.match.result is None
