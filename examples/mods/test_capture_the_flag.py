from capture_the_flag import CaptureTheFlag

from constrictor.testing import Sandbox, flat_layout

WEST, EAST = (-15.0, 0.0, 0.0), (15.0, 0.0, 0.0)
MIDDLE, ASIDE = (0.0, 0.0, 0.0), (0.0, 0.0, 280.0)


def start(**options):
    """Player 0 defends the west, and player 1 the east."""
    layout = flat_layout(300, spawns=[WEST, (0, 0, 5), EAST])
    return Sandbox(MIDDLE, ASIDE, mode=CaptureTheFlag, layout=layout, **options)


def visit(game, player, *places):
    for place in places:
        game.move(player, place)
        game.step()


def test_the_enemy_s_flag_scores_at_one_s_own_base():
    game = start()
    visit(game, 0, EAST)
    flag = game.state.entities["flag", 1]
    assert (flag.carried, flag.player) == (True, 0) and "Your flag is taken" in game.labels_for(1)
    visit(game, 0, WEST)
    assert game.score_of(0) == 1 and game.state.entities["flag", 1].position == EAST


def test_nobody_scores_until_their_own_flag_is_home():
    game = start()
    visit(game, 0, EAST)
    visit(game, 1, WEST, MIDDLE)
    visit(game, 0, WEST)
    game.kill(1, by=0)
    assert game.score_of(0) == 0 and game.state.entities["flag", 0].position == MIDDLE
    visit(game, 0, MIDDLE, WEST)
    assert game.score_of(0) == 1


def test_a_leaver_drops_the_flag_and_in_time_it_goes_home():
    game = start(settings={"return_s": 1})
    visit(game, 0, EAST, MIDDLE)
    game.match.leave(0)
    game.run(0.9)
    assert game.state.entities["flag", 1].position == MIDDLE
    game.run(0.2)
    assert game.state.entities["flag", 1].position == EAST


def test_a_bot_fetches_the_flag_and_wins():
    game = start(bots=[0], settings={"score_limit": 1})
    game.until(lambda: game.winners == (0,), seconds=15)
