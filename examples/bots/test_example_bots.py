from chaser import Chaser
from duellist import Duellist
from scavenger import Scavenger

from constrictor.modding import StandardBot
from constrictor.testing import Sandbox, flat_layout


def test_the_chaser_kills_someone_who_stands_still():
    game = Sandbox((0, 0, 0), (3, 0, -20), bots={0: Chaser})
    game.until(lambda: not game.is_alive(1), seconds=5)


def test_the_scavenger_fetches_a_gun_and_uses_it():
    game = Sandbox((0, 0, 0), (0, 0, -40), bots={0: Scavenger}, loadout=())
    game.lay("rifle", (2, 0, -8), loaded=30, reserve=90)
    game.until(lambda: game.weapon_of(0) == "rifle", seconds=4)
    game.until(lambda: game.state.bodies[1]["health"] < 100, seconds=10)


def test_the_duellist_outshoots_the_bot_that_it_is_built_on():
    game = Sandbox(
        (0, 0, 0), (0, 0, 15), bots={0: Duellist, 1: StandardBot}, layout=flat_layout(20)
    )
    game.until(lambda: game.score_of(0) + game.score_of(1) >= 6, seconds=120)
    assert game.score_of(0) >= 5
