import pytest

from constrictor.match.modes.teams import form_teams
from constrictor.match.state import PendingDamage
from constrictor.shared.commands import FIRE
from constrictor.shared.events import Casualty
from constrictor.shared.timed import OpenHill
from constrictor.testing.box_world import flat_layout
from support.sandbox import Sandbox

AWAY = (60, 0, 60)


@pytest.mark.parametrize("first", [0, 1])
def test_the_last_two_who_kill_each_other_draw_whatever_their_slots(first):
    places = [(0, 0, 0), (20, 0, 0)]
    game = Sandbox(places[first], places[1 - first], loadout=("sniper",))
    for player in (0, 1):
        game.aim(player, game.bodies["position"][1 - player] + (0, 1.62, 0))
        game.hold(player, FIRE)
    game.step()
    assert game.match.result.winners == ()
    assert [row.kills for row in game.match.result.standings] == [1, 1]


def test_a_leaver_drops_their_items_and_a_recent_attacker_gets_the_kill():
    game = Sandbox((0, 0, 0), (20, 0, 0))
    game.aim(0, (20, 1, 0))
    game.tap(0, FIRE)
    game.run(5)
    game.match.leave(1)
    game.step()
    assert [(death.by, death.cause) for death in game.happened(Casualty)] == [(0, "left")]
    assert (len(game.lying()), game.match.result.winners) == (1, (0,))


def test_friends_stay_together_and_strangers_fill_the_gaps():
    teams = form_teams(dict(enumerate(["", "x", "y", "", "x", "y", "y", ""])), 4)
    assert teams[1] == teams[4] != teams[2] == teams[5] == teams[6]
    assert sorted(teams.values()) == [0] * 4 + [1] * 4
    assert set(form_teams(dict(enumerate("aabbcc")), 3, teams_max=2).values()) == {0, 1}


def hill_game(*places, hills=((0, 0, 0, 5),), **hill):
    return Sandbox(*places, mode="hill", layout=flat_layout(hills=hills), rules={"hill": hill})


@pytest.mark.parametrize("exit_", ["dies", "leaves"])
def test_a_shared_hill_scores_nothing(exit_):
    game = hill_game((2, 0, 0), (-2, 0, 0))
    game.run(5)
    assert game.state.hill_contested
    assert not game.state.scores.any()
    if exit_ == "dies":
        game.state.pending_damage.append(PendingDamage(1, 0, "rifle", 500))
    else:
        game.match.leave(1)
    game.step(179)
    assert game.state.scores[0] == 2
    game.step()
    assert game.state.scores[:2].tolist() == [3, 0]


def test_a_floor_above_the_hill_is_not_on_it():
    game = Sandbox(
        (0, 4, 0),
        AWAY,
        mode="hill",
        boxes=[((-1, 3.8, -1), (1, 4, 1))],
        layout=flat_layout(hills=[(0, 0, 0, 5)]),
    )
    game.run(2)
    assert not game.state.scores.any()


def test_the_point_on_the_last_tick_counts():
    game = hill_game((0, 0, 0), AWAY, time_limit_s=1, overtime_s=0)
    game.run(9)
    assert (game.match.result.winners, game.tick - 100) == ((0,), 60)


def test_a_tie_goes_to_overtime_which_is_capped():
    game = hill_game((2, 0, 0), (-2, 0, 0), time_limit_s=1, overtime_s=2)
    game.run(9)
    assert (game.match.result.winners, game.tick - 100) == ((), 180)


def test_the_first_lead_wins_overtime():
    game = hill_game((2, 0, 0), (-2, 0, 0), time_limit_s=1, overtime_s=9)
    game.run(2)
    game.bodies["position"][0] = AWAY
    game.run(9)
    assert (game.match.result.winners, game.tick - 100) == ((1,), 180)


def test_the_hill_moves_and_is_announced_ahead():
    game = hill_game(AWAY, hills=[(0, 0, 0, 5), (30, 0, 0, 5)], move_every_s=3, notice_s=1)
    game.run(2.1)
    first, second = game.happened(OpenHill)
    assert (second.start_us, game.state.hills[0]) == (first.end_us, first)
    assert second.centre != first.centre
    game.run(1)
    assert game.state.hills == [second]


def test_team_deathmatch_balances_newcomers_and_the_whole_side_wins():
    rules = {"deathmatch": {"teams": True, "score_limit": 1}}
    game = Sandbox((0, 0, 0), (9, 0, 0), AWAY, mode="deathmatch", rules=rules)
    game.match.join(3)
    assert game.state.teams[:4].tolist() == [0, 0, 1, 1]
    game.state.pending_damage.append(PendingDamage(0, 2, "rifle", 500))
    game.step()
    assert game.match.result.winners == (2, 3)


def test_a_slot_that_changes_hands_within_a_tick_plays_on():
    game = Sandbox((0, 0, 0), AWAY, mode="deathmatch")
    game.match.leave(1)
    game.match.join(1)
    game.run(0.1)
    assert [death.cause for death in game.happened(Casualty)] == ["left"]
    assert (game.bodies["health"][1], game.state.deaths[1]) == (100, 0)
