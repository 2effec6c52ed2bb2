import pytest
from gun_game import GunGame

from constrictor.modding import ValidationError
from constrictor.testing import Sandbox

SHORT = {"ladder": ["rifle", "pistol"], "kills_per_weapon": 1}


def test_a_kill_earns_the_next_weapon_and_the_last_one_wins():
    game = Sandbox((0, 0, 0), (9, 0, 0), (0, 0, 9), mode=GunGame, settings=SHORT)
    assert (game.weapon_of(0), game.labels_for(0)) == ("rifle", ["Weapon 1 of 2"])
    game.kill(1, by=0)
    assert (game.weapon_of(0), game.labels_for(0)) == ("pistol", ["Weapon 2 of 2"])
    assert game.winners is None
    game.kill(2, by=0)
    assert game.winners == (0,)


def test_a_punch_sets_its_victim_back():
    game = Sandbox((0, 0, 0), (9, 0, 0), (0, 0, 9), mode=GunGame, settings=SHORT)
    game.kill(1, by=0)
    game.kill(0, by=2, cause="melee")
    game.until(lambda: game.is_alive(0), seconds=5)
    assert (game.weapon_of(0), game.score_of(0), game.score_of(2)) == ("rifle", 0, 0)


def test_there_is_never_anything_to_pick_up():
    game = Sandbox((0, 0, 0), (9, 0, 0), mode=GunGame, settings={"restock_s": 1})
    game.kill(1, by=0)
    game.run(1.5)
    assert len(game.lying()) == 0


def test_a_ladder_of_unknown_weapons_is_refused():
    with pytest.raises(ValidationError, match="ladder: bow is not a weapon"):
        Sandbox((0, 0, 0), mode=GunGame, settings={"ladder": ["bow"]})
