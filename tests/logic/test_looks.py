"""A player's look, and the grass around them."""

import numpy as np
import pytest

from benchmarks.forgery import read
from constrictor.match.state import PendingDamage
from constrictor.presentation import meadow, outfits
from constrictor.presentation.outfits import Look
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.shared import body_size
from constrictor.shared.events import Ended
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor_kit.arrays import UP
from support import recordings
from support.memory_game import MemoryGame


def test_a_chosen_look_reaches_the_others_and_the_replay():
    layout, chosen = flat_layout(16), Look(style=5, skin=3, trim=2)
    game = MemoryGame(layout=layout, min_players=2)
    files = recordings.record(game)
    ann, bob = game.join("Ann", look=chosen.number), game.join("Bob")
    game.run_until(lambda: bob.session and bob.view.body["stance"], 10)
    game.state.pending_damage.append(PendingDamage(bob.player, None, "fall", 999, False, UP))
    game.run_until(lambda: game.logged(Ended), 5)
    replay = ReplayPlayer(read(files[0].getvalue()), layout).view
    for view in (ann.view, bob.view, replay):
        assert outfits.looks(view)[ann.player] == chosen
        assert outfits.looks(view)[bob.player] == Look.of(0, bob.player)
        assert outfits.dress(view, False)[ann.player, 1:] == pytest.approx(
            chosen.colours((0, 0, 0))[1:]
        )


def test_a_newcomers_look_reaches_those_who_were_here_first():
    game, chosen = MemoryGame(min_players=9), Look(style=5, skin=3, trim=2)
    ann = game.join("Ann")
    game.run(0.3)
    bob = game.join("Bob", look=chosen.number)
    game.run(0.3)
    assert outfits.looks(ann.view)[bob.player] == chosen


def test_grass_is_too_low_to_hide_in_and_grows_on_neither_floors_nor_sand():
    z, x = np.indices((9, 9)) * 5.0
    points = np.stack([x, np.where(z < 30, 10.0, 0.5), z], axis=2)
    world = BoxWorld([((0, 9, 0), (10, 10.2, 10))])
    tufts = [meadow.sow(tile, world, seed) for seed, tile in enumerate(meadow.tiles_of(points))]
    x, y, z = np.concatenate([tile.positions for tile in tufts]).T
    assert len(x) > 1000 and z.max() < 30 and y[z < 25] == pytest.approx(10)
    assert not ((x < 10) & (z < 10)).any()
    assert np.concatenate([tile.heights_m for tile in tufts]).max() < body_size.KNEE_M
    assert 0.01 < np.concatenate([tile.petals[:, 3] for tile in tufts]).mean() < 0.4
