import numpy as np
import pytest

from constrictor.match.state import PendingDamage
from constrictor.shared.commands import DROP, JUMP, USE
from constrictor.shared.items import ITEMS_MAX
from support.sandbox import EAST, Sandbox

FAR, FARTHER = (90, 0, 90), (-90, 0, 90)
WALL = ((0.5, 0, -5), (0.8, 3, 5))
PISTOL, SMG, RIFLE, SHOTGUN = 1, 2, 3, 4


def test_one_rifle_has_one_owner_and_its_seventeen_rounds():
    game = Sandbox((-1.2, 0, 0), (1, 0, 0), loadout=())
    game.lay("rifle", (0, 0, 0), 17)
    for buttons in (USE, USE, 0, USE):
        game.hold(0, buttons)
        game.hold(1, buttons)
        game.step()
    assert game.bodies["weapons"][:2].tolist() == [[0, 0, 0], [RIFLE, 0, 0]]
    assert game.bodies["loaded"][:2].sum() == 17
    assert not len(game.lying())


@pytest.mark.parametrize(("x", "taken"), [(1, False), (0.51, False), (0.45, True), (-2.3, False)])
def test_walls_and_distance_put_items_out_of_reach(x, taken):
    game = Sandbox((0, 0, 0), FAR, boxes=[WALL], loadout=())
    game.lay("rifle", (x, 0, 0))
    game.tap(0, USE)
    assert game.bodies["weapons"][0].any() == taken


def test_with_full_hands_the_item_looked_at_is_swapped_for_the_one_held():
    game = Sandbox((0, 0, 0), FAR, loadout=("pistol", "smg", "rifle"))
    game.bodies["loaded"][0, 0], game.bodies["reserve"][0, 0] = 7, 9
    game.lay("sniper", (0.5, 0, 0))
    game.lay("shotgun", (-1.5, 0, 0), 3, 4)
    game.aim(0, (-1.5, 0, 0))
    game.tap(0, USE)
    one = game.bodies[0]
    assert (one["weapons"][0], one["loaded"][0], one["reserve"][0]) == (SHOTGUN, 3, 4)
    assert (PISTOL, 7, 9) in game.lying()[["kind", "loaded", "reserve"]].tolist()


def test_supplies_are_taken_only_as_far_as_there_is_room():
    game = Sandbox((0, 0, 0), FAR)
    game.bodies["medkits"][0] = 3
    for name, amount in (("medkit", 3), ("armour", 100), ("ammo", 1)):
        game.lay(name, (1, 0, 0), amount)
    for _ in range(4):
        game.tap(0, USE)
    assert (game.bodies["medkits"][0], game.bodies["armour"][0]) == (4, 100)
    assert game.lying()["loaded"].tolist() == [2, 1]
    game.bodies["reserve"][0, 0] = 10
    game.tap(0, USE)
    assert game.bodies["reserve"][0].tolist() == [70, 0, 0]


def test_a_weapon_dropped_at_a_wall_can_be_taken_back():
    game = Sandbox((0.14, 0, 0), FAR, boxes=[WALL])
    game.hold(0, yaw_rad=EAST)
    game.tap(0, DROP)
    assert len(game.lying()) == 1
    game.tap(0, USE)
    assert game.bodies["weapons"][0, 0] == RIFLE


@pytest.mark.parametrize("jumping", [False, True])
def test_the_dead_leave_everything_on_the_thin_platform_they_were_on(jumping):
    plank = ((-0.3, 19.98, -5), (0.3, 20, 5))
    game = Sandbox((0, 20, 0), FAR, FARTHER, boxes=[plank], loadout=("rifle", "pistol", "smg"))
    game.bodies["armour"][0], game.bodies["medkits"][0] = 40, 2
    game.tap(0, JUMP * jumping)
    game.run(0.2)
    game.state.pending_damage.append(PendingDamage(0, None, "zone", 500))
    game.step()
    assert game.lying()["loaded"].tolist() == [30, 12, 32, 40, 2]
    assert game.lying()["position"][:, 1] == pytest.approx([20] * 5)
    assert np.abs(game.lying()["position"][:, 0]).max() <= 0.3


def test_a_full_map_gives_up_its_oldest_item():
    game = Sandbox((0, 0, 0), FAR)
    game.state.items["kind"], game.state.item_ticks[9] = PISTOL, 0
    game.tap(0, DROP)
    assert (game.state.items["kind"][9], len(game.lying())) == (RIFLE, ITEMS_MAX)
