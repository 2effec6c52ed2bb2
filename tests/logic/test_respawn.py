from collections import Counter
from dataclasses import replace

import numpy as np

from constrictor.config.rules_file import make_rules
from constrictor.match.state import PendingDamage
from constrictor.shared import body
from constrictor.shared.commands import FIRE
from constrictor.shared.events import Damaged, Spawned
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor_kit.geometry import Circle
from constrictor_kit.spawns import SpawnRule, Surroundings
from support.properties import given, st
from support.sandbox import Sandbox

DEFAULTS = make_rules().respawn
RULES = SpawnRule(220, DEFAULTS.enemy_distance_m, DEFAULTS.choices, 1.62, 0.9)
is_seen = RULES.is_seen
FARTHEST = replace(RULES, choices=1)


def around(*enemies, boxes=(), zone=None):
    feet = np.array(enemies, float).reshape(-1, 3)
    return Surroundings(BoxWorld(boxes), feet, np.add(feet, (0, 1.62, 0)), feet, zone)


def choose(xs, surroundings, rules=FARTHEST, seed=0):
    points = np.array([(x, 0, 0) for x in xs], float)
    random = np.random.default_rng(seed)
    choice = rules.choose(points, surroundings, random)
    return choice and (choice.position[0], choice.seen)


def wall(x, low=0, high=3):
    return (x, low, -9), (x + 1, high, 9)


def test_a_hidden_point_at_the_centre_of_mass_beats_a_far_one_in_the_open():
    surroundings = around((-50, 0, 0), (50, 0, 0), boxes=[wall(-5), wall(5)])
    for rules in (FARTHEST, replace(FARTHEST, enemy_distance_m=0)):
        assert choose([52, 0], surroundings, rules) == (0, False)


def test_one_choice_always_takes_the_farthest_hidden_point():
    surroundings = around((0, 0, 0), boxes=[wall(5)])
    assert {choose([20, 60, -90, 40], surroundings, seed=seed) for seed in range(20)} == {
        (60, False)
    }


def test_three_choices_cannot_be_camped():
    surroundings = around((0, 0, 0), boxes=[wall(5)])
    counts = Counter(choose([20, 30, 40, 50], surroundings, RULES, seed)[0] for seed in range(200))
    assert set(counts) == {30, 40, 50}
    assert max(counts.values()) <= 100


def test_sight_is_three_dimensional_and_of_head_or_body():
    point = np.array([40.0, 0, 0])
    assert not is_seen(point, around((0, 0, 0), boxes=[wall(35)]))
    assert is_seen(point, around((0, 30, 0), boxes=[wall(35)]))
    assert is_seen(point, around((0, 0, 0), boxes=[wall(35, high=1.3)]))
    assert is_seen(point, around((0, 0, 0), boxes=[wall(35, low=1.3)]))
    assert not replace(RULES, visibility_m=39).is_seen(point, around((0, 0, 0)))


def test_with_none_hidden_it_is_the_point_farthest_from_its_nearest_enemy():
    assert choose([70, 0, -80], around((-50, 0, 0), (50, 0, 0))) == (0, True)


def test_near_and_outside_points_are_left_out():
    assert choose([8, 90], around((0, 0, 0), boxes=[wall(5)], zone=Circle(0, 0, 50))) is None
    assert choose([8, 90], around()) in {(8, False), (90, False)}


@given(
    st.lists(st.integers(-90, 90), min_size=1, max_size=8),
    st.lists(st.integers(-90, 90), min_size=1, max_size=4),
    st.lists(st.integers(-90, 90), max_size=4),
)
def test_never_seen_when_a_hidden_point_was_free(xs, enemies, walls):
    surroundings = around(*((x, 0, 0) for x in enemies), boxes=[wall(x + 0.5) for x in walls])
    free = [x for x in xs if min(abs(x - enemy) for enemy in enemies) >= RULES.enemy_distance_m]
    hidden = [x for x in free if not is_seen(np.array([x, 0.0, 0]), surroundings)]
    choice = choose(xs, surroundings, RULES)
    if not free:
        assert choice is None
    else:
        assert choice[0] in (hidden or free)
        assert choice[1] == (not hidden)


def lined_up(points, players):
    layout = flat_layout(spawns=[(20 * index - 70, 0, 0) for index in range(points)])
    return Sandbox(mode="deathmatch", layout=layout, parties=[""] * players)


def test_eight_players_on_one_tick_get_eight_points():
    game = lined_up(8, 8)
    game.step()
    assert len({spawn.position for spawn in game.happened(Spawned)}) == 8


def test_with_every_point_taken_there_is_a_short_wait_and_no_overlap():
    game = lined_up(2, 3)
    game.run(1.9)
    assert len(game.happened(Spawned)) == 2
    game.run(0.3)
    *others, last = (np.array(spawn.position) for spawn in game.happened(Spawned))
    assert min(np.linalg.norm(last - other) for other in others) >= 12


def test_a_hundred_players_fit_on_a_small_map():
    game = Sandbox(mode="deathmatch", layout=flat_layout(25), parties=[""] * 100)
    game.run(3)
    assert len(game.happened(Spawned)) == 100


def test_protection_ends_on_the_first_shot():
    game = Sandbox(mode="deathmatch", parties=["", ""], rules={"respawn": {"protection_s": 2}})
    game.step()
    game.aim(0, body.chests(game.bodies[1]))
    game.aim(1, body.chests(game.bodies[0]))
    game.bodies["position"][1] = (game.bodies["position"][0] + game.bodies["position"][1]) / 2
    game.aim(0, body.chests(game.bodies[1]))
    game.aim(1, body.chests(game.bodies[0]))
    game.tap(0, FIRE)
    game.tap(1, FIRE)
    assert [hit.player for hit in game.happened(Damaged)] == [0]


def test_a_second_life_comes_once_and_only_in_the_early_phases():
    phases = [
        {"radius_share": 0.99, "wait_s": 2, "shrink_s": 0, "damage_per_s": 0},
        {"radius_share": 0, "wait_s": 99, "shrink_s": 9, "damage_per_s": 9},
    ]
    rules = {
        "royale": {"second_life_phases": 1},
        "respawn": {"delay_s": 0.2},
        "zone": {"phases": phases, "small_match_pace": 1},
    }
    game = Sandbox(*((9 * n, 0, 0) for n in range(4)), rules=rules)
    for player, wait_s in ((0, 0.5), (0, 2), (1, 1)):
        game.state.pending_damage.append(PendingDamage(player, None, "fall", 500))
        game.run(wait_s)
    assert [spawn.player for spawn in game.happened(Spawned)] == [0]
    assert game.state.placements[:4].tolist() == [4, 3, 0, 0]
