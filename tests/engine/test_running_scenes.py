"""F6 in the editor starts the engine with a scene's path, as these do."""

import signal

import pytest

from support.processes import Game, run_game


def f6(scene, *arguments):
    return "godot", "--", "--headless", "--scene", f"res://scenes/{scene}.tscn", *arguments


def test_a_map_is_played_against_bots():
    with Game(*f6("maps/arena")) as game:
        game.wait_for_output("^Joined as player")
        game.wait_for_output("(?i)match.* 8 players")


def test_the_server_s_scene_serves_this_computer_and_names_a_misspelt_model(tmp_path):
    (rules := tmp_path / "rules.toml").write_text('weapons.smg.model = "snipper"')
    with Game(*f6("server", "--", "--port", 0, "--map", "arena", "--config", rules)) as game:
        game.wait_for_output("has no 'snipper'.*sniper")
        game.wait_for_output(r"^Listening on 127\.0\.0\.1:")
        game.signal_group(signal.SIGINT)
        assert game.wait() == 0


@pytest.mark.parametrize(
    ("scene", "advice"),
    [
        ("interface/hud/hud", "Press F5"),
        ("editor/turntable", "Press F5"),
        ("swarm", "constrictor swarm"),
    ],
)
def test_a_part_says_why_it_cannot_run(scene, advice):
    game = run_game(*f6(scene))
    assert game.wait() == 1 and advice in game.output


def test_a_model_is_shown():
    assert run_game(*f6("items/medkit", "--quit-after", 5)).wait() == 0
