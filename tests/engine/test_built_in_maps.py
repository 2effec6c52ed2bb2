"""The island and the arena, loaded by a real MapWorld."""

from collections import Counter

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.maps import survey
from constrictor.shared import body, body_size
from constrictor.shared.commands import COMMAND, STICK_MAX, TURN, UNITS_PER_RADIAN, angles_of
from constrictor.shared.mover import Course, move
from constrictor_kit.arrays import UP
from support.remote_map import remote_map

AT_LEAST = {"island": (120, 600, 4, 6), "arena": (24, 40, 4, 1)}
"""Spawn points, loot points, hills and places."""


@pytest.fixture(scope="module", params=AT_LEAST)
def world(request):
    with remote_map() as world:
        assert world.load(request.param) == ""
        yield world


def markers(layout):
    return np.vstack([layout.spawns, layout.loot, layout.hills[:, :3]])


def test_every_marker_is_kept_and_gives_no_warning(world):
    layout, found = world.layout, world.warnings()
    assert [entry for entry in found if entry[2]] == []
    placed = Counter(kind for _, kind, _ in found)
    kept = [len(layout.spawns), len(layout.loot), len(layout.hills), len(layout.places)]
    assert kept == [placed[kind] for kind in ("SpawnPoint", "LootPoint", "Hill", "NamedPlace")]
    assert (np.array(kept) >= AT_LEAST[layout.name]).all()


def test_every_marker_is_free_dry_and_on_the_floor(world):
    feet = markers(world.layout)
    hits = world.cast_rays(feet + UP * 0.1, feet - UP * 0.1)
    assert hits.fraction == pytest.approx(0.5, abs=0.02)
    assert hits.normal[:, 1].min() >= body_size.WALKABLE_NORMAL_Y
    assert survey.have_room(world, feet).all()
    assert feet[:, 1].min() > world.layout.water_level_m


def test_fog_of_war_s_rays_and_height_grid_agree_with_the_engine(world):
    random = np.random.default_rng(0)
    starts, ends = random.choice(world.layout.ground.points(), (2, 20_000))
    near = np.linalg.norm(ends - starts, axis=1) < 230
    starts, ends = (
        p[near] + random.uniform((0, 0.5, 0), (0.1, 2, 0.1), (near.sum(), 3))
        for p in (starts, ends)
    )
    expected, (found, clear) = world.cast_rays(starts, ends), world.sight_rays(starts, ends)
    assert 0.1 < clear.mean() < 0.9 and (clear != (expected.fraction == 1)).mean() < 0.001
    assert (np.abs(found.fraction - expected.fraction) > 0.002).mean() < 0.005
    buried = world.layout.height_grid.buries(starts, ends)
    assert not (buried & clear).any()
    assert buried.mean() > 0.4 if world.layout.name == "island" else not buried.any()


def test_every_marker_can_be_walked_to_without_passing_through_anything(world):
    spawns = world.layout.spawns
    lost, blocked = [], []
    for index, goal in enumerate(markers(world.layout)):
        corners = world.walk(spawns[index * 7 % len(spawns)], goal)
        if np.linalg.norm(corners[-1] - goal) > 0.6:
            lost.append(goal.round(1).tolist())
        chest = corners + UP * 1.2
        blocked += chest[:-1][~world.are_clear(chest[:-1], chest[1:])].round(1).tolist()
    assert (lost, blocked) == ([], [])


def test_the_mover_can_follow_paths_up_stairs_and_through_doors(world):
    layout, movement = world.layout, make_rules().movement
    goals = markers(layout)[len(layout.spawns) :]
    starts = layout.spawns[
        [np.linalg.norm(layout.spawns - goal, axis=1).argmin() for goal in goals]
    ]
    paths = [list(world.walk(start, goal)) for start, goal in zip(starts, goals, strict=True)]
    bodies = np.zeros(len(paths), body.BODY)
    bodies["position"], bodies["stance"] = starts, body.ON_FOOT
    terrain = Course(world, layout.play_area, layout.water_level_m)
    for _ in range(3000):
        ahead = np.array([path[0] for path in paths]) - bodies["position"]
        for row in np.flatnonzero(np.linalg.norm(ahead * (1, 0.3, 1), axis=1) < 0.4):
            paths[row].pop(0)
        commands = np.zeros(len(bodies), COMMAND)
        commands["forward"] = STICK_MAX
        commands["yaw"] = np.round(angles_of(ahead)[0] * UNITS_PER_RADIAN) % TURN
        move(bodies, commands, terrain, movement)
        bodies, paths = bodies[[bool(path) for path in paths]], [path for path in paths if path]
        if not paths:
            break
    assert bodies["position"].astype(float).round(1).tolist() == []


def test_there_is_a_floor_everywhere_in_the_play_area(world):
    area = world.layout.play_area
    spots = np.random.default_rng(1).uniform(-1, 1, (4000, 3)) * (area.radius_m, 0, area.radius_m)
    spots = spots[area.contains(spots)]
    assert not world.are_clear(spots + UP * (world.layout.top_m + 1), spots - UP * 20).any()


def test_standable_ground_is_dry_and_can_be_left(world):
    layout = world.layout
    points = layout.ground.points()
    assert points[:, 1].min() > layout.water_level_m
    assert 0.4 < len(points) * layout.ground.cell_m**2 / (np.pi * layout.play_area.radius_m**2) < 1
    for start in np.random.default_rng(2).choice(points, 100):
        assert np.linalg.norm(world.walk(start, layout.spawns[0])[-1] - layout.spawns[0]) < 0.6


def test_another_process_gives_the_very_same_answers(world):
    random = np.random.default_rng(3)
    starts = random.choice(markers(world.layout), 3000) + random.normal((0, 1, 0), 1.5, (3000, 3))
    ends = starts + random.normal(0, 15, starts.shape)

    def answers(world):
        paths = [world.find_path(*pair) for pair in zip(starts[:50], starts[50:], strict=False)]
        contacts = world.touch_capsules(starts, np.full(len(starts), 1.4), body_size.RADIUS_M)
        return [array.tobytes() for array in (*world.cast_rays(starts, ends), *contacts, *paths)]

    with remote_map() as other:
        assert other.load(world.layout.name) == ""
        assert not any("Baking" in progress for progress in other.progress)
        assert other.layout.digest == world.layout.digest
        assert answers(other) == answers(world)
