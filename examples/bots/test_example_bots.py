from chaser import Chaser
from duellist import Duellist
from scavenger import Scavenger

from constrictor.modding import AIM
from constrictor.testing import Sandbox


def test_the_chaser_kills_someone_who_stands_still():
    game = Sandbox((0, 0, 0), (3, 0, -20), bots={0: Chaser})
    game.until(lambda: not game.is_alive(1), seconds=5)


def test_the_scavenger_fetches_a_gun_and_uses_it():
    game = Sandbox((0, 0, 0), (0, 0, -40), bots={0: Scavenger}, loadout=())
    game.lay("rifle", (2, 0, -8), loaded=30, reserve=90)
    game.until(lambda: game.weapon_of(0) == "rifle", seconds=4)
    game.until(lambda: game.state.bodies[1]["health"] < 100, seconds=10)


def test_the_duellist_uses_its_sights_at_close_range():
    game = Sandbox((0, 0, 0), (0, 0, -5), bots={0: Duellist})
    game.until(lambda: not game.is_alive(1), seconds=5)
    assert game.state.bodies[0]["buttons"] & AIM
