from infection import GREEN, SURVIVORS, ZOMBIES, Infection

from constrictor.modding import SPRINT, USE
from constrictor.testing import Sandbox

PLACES = (0, 0, 0), (20, 0, 0), (40, 0, 0), (60, 0, 0)


def outbreak(*places, **settings):
    """Return a game, its first zombie, and the survivors."""
    game = Sandbox(*places, mode=Infection, settings={"head_start_s": 0, **settings})
    game.step()
    (zombie,) = game.state.members(ZOMBIES).tolist()
    return game, zombie, game.state.members(SURVIVORS).tolist()


def is_zombie(game, player):
    is_green = game.state.traits_of(player).tint == GREEN
    return game.state.team_of(player) == ZOMBIES and is_green and game.weapon_of(player) == "fists"


def test_one_player_turns_after_the_head_start():
    game = Sandbox(*PLACES, mode=Infection, settings={"head_start_s": 2})
    assert 1.9 < game.until(lambda: len(game.state.members(ZOMBIES)), seconds=3) < 2.1
    assert sum(is_zombie(game, player) for player in range(4)) == 1


def test_the_killed_come_back_as_zombies_and_the_last_survivor_loses():
    game, zombie, (first, *others) = outbreak(*PLACES)
    game.kill(first, by=zombie)
    game.until(lambda: game.is_alive(first), seconds=5)
    assert is_zombie(game, first) and game.winners is None
    for survivor in others:
        game.kill(survivor, by=first)
    assert set(game.winners) == {zombie, first, others[0]}


def test_a_zombie_outruns_a_survivor():
    game, zombie, (survivor,) = outbreak(*PLACES[:2], zombie_speed=1.5)
    for player in (zombie, survivor):
        game.hold(player, SPRINT, forward=1)
    game.run(5)
    assert game.gap_m(zombie, PLACES[zombie]) > 1.4 * game.gap_m(survivor, PLACES[survivor])


def test_only_survivors_pick_things_up():
    game, zombie, (survivor,) = outbreak(*PLACES[:2])
    for player in (zombie, survivor):
        game.lay("sniper", PLACES[player])
    before = len(game.lying())
    game.tap(zombie, USE)
    assert len(game.lying()) == before and is_zombie(game, zombie)
    game.tap(survivor, USE)
    assert len(game.lying()) == before - 1


def test_the_first_zombie_keeps_no_grenade():
    game = Sandbox(*PLACES[:2], mode=Infection, settings={"head_start_s": 1})
    for player in (0, 1):
        game.lay("frag", PLACES[player])
        game.tap(player, USE)
    game.run(1)
    for player in (0, 1):
        assert bool(game.state.bodies[player]["frags"]) != is_zombie(game, player)


def test_survivors_win_on_time():
    game, _, survivors = outbreak(*PLACES, time_limit_s=2)
    game.run(2)
    assert list(game.winners) == survivors


def test_a_latecomer_is_a_zombie_even_one_who_left_as_a_survivor():
    game, _, (quitter, *_) = outbreak(*PLACES)
    game.leave(quitter)
    newcomers = game.join(), game.join(returning=quitter)
    game.until(lambda: all(map(game.is_alive, newcomers)), seconds=5)
    assert all(is_zombie(game, player) for player in newcomers)


def test_another_turns_if_the_only_zombie_leaves():
    game, zombie, survivors = outbreak(*PLACES)
    game.leave(zombie)
    game.run(6)
    assert sum(is_zombie(game, player) for player in survivors) == 1 and game.winners is None


def test_a_bot_zombie_hunts_down_a_survivor_who_is_far_away():
    game = Sandbox((0, 0, 0), (120, 0, 0), mode=Infection, bots=[1])
    game.mode.infect(game.state, 1)
    game.until(lambda: game.winners, seconds=20)
    assert game.winners == (1,)
