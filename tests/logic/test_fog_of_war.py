"""Fog of war's parts: the height grid, the watch, whom rays are spent on, and Embree's rays."""

import dataclasses
import itertools

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.maps import survey
from constrictor.match.state import State
from constrictor.server.replication import sight_lines
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.shared import body
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.world import height_grid
from constrictor.world.queries import RayHits
from constrictor_kit.geometry import Circle
from support.memory_game import MemoryGame

RIDGE = ((-50, 0, -6), (50, 5, 6))
POST = ((-0.4, 0, -0.4), (0.4, 3, 0.4))


def grid_of_ridge():
    heights = np.zeros((100, 100), np.int16)
    heights[44:56] = 5 / height_grid.STEP_M
    return height_grid.HeightGrid(-50, -50, 1, heights)


def face_off(boxes, grid=None):
    """Return a match with two enemies, 60 m apart across the origin."""
    layout = dataclasses.replace(flat_layout(), height_grid=grid)
    state = State(make_rules({}), layout, BoxWorld(boxes), bytes(16), 0)
    state.teams[:2], state.bodies["stance"][:2] = (0, 1), body.ON_FOOT
    state.bodies["position"][:2] = (0, 0, 30), (0, 0, -30)
    return state, FogOfWar()


def run(state, sight, ticks, latency_s=0.0):
    """Return whether the first knew of the second on each tick, and the rays that it all took."""
    known, rays = [], 0
    for _ in range(ticks):
        state.tick += 1
        sight.update(state, np.full(len(state.bodies), latency_s))
        known.append(bool(sight.known(state, np.array([0]))[0, 1]))
        rays += sight.rays_cast
    return known, rays


def test_a_hill_hides_for_a_ray_a_second_where_a_wall_takes_dozens():
    by_terrain, by_wall = (run(*face_off([RIDGE], p), 300, 0.2) for p in (grid_of_ridge(), None))
    assert not any(by_terrain[0]) and not any(by_wall[0])
    assert by_terrain[1] <= 6 and by_wall[1] > 150


def test_terrain_with_a_gap_under_it_hides_nobody_for_long():
    assert all(run(*face_off([], grid_of_ridge()), 120)[0])
    state, sight = face_off([RIDGE], grid_of_ridge())
    run(state, sight, 30)
    state.world = BoxWorld()
    assert all(run(state, sight, 200)[0][75:])


def test_the_height_grid_is_the_lowest_floor_and_void_where_there_is_none():
    class Shelf(BoxWorld):
        def cast_rays(self, starts, ends):
            fraction, normal = super().cast_rays(starts, ends)
            return RayHits(np.where(starts[:, 0] > 5.5, 1, fraction), normal)

    roof = ((-3, 3, -3), (3, 3.3, 3))
    grid = survey.find_height_grid(Shelf([roof]), Circle(0, 0, 10), top_m=3.3)
    assert (grid.west_m, grid.cell_m, grid.heights.shape) == (-11, 1, (22, 22))
    assert set(grid.heights[1:-1, 1:16].ravel()) <= {-1, 0}
    assert (grid.heights[:, 16:] == height_grid.VOID).all() and (
        grid.heights[0] == height_grid.VOID
    ).all()
    starts = np.array([(-9, 1, 0), (-9, -1, 0), (6, -1, 0), (500, -1, -500)], float)
    assert grid.buries(starts, starts + np.array([3, 0, 1])).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("movers", "latencies_s", "glimpsed"),
    [
        ((), (0.2, 0.2), False),
        ((0,), (0, 0), False),
        ((0,), (0.2, 0), True),  # Their own eyes will have cleared the post,
        ((0,), (0, 0.2), False),  # but on the other's screen they are further behind it yet.
    ],
)
def test_the_watch_looks_ahead_for_a_viewer_and_not_for_whom_they_see(
    movers, latencies_s, glimpsed
):
    velocities = np.zeros((2, 3))
    velocities[list(movers), 0] = 7
    feet = np.array([(0, 0, 10), (0, 0, -10)], float)
    motion = sight_lines.Motion(feet, velocities, np.full(2, 1.8), np.array(latencies_s))
    assert sight_lines.are_glimpsed(BoxWorld([POST]), motion, np.array([[0, 1]])).tolist() == [
        glimpsed
    ]


@pytest.mark.parametrize(
    ("edge_m", "latency_s", "known"), [(0.7, 0.2, True), (0.7, 0.02, False), (2.5, 0.2, False)]
)
def test_an_enemy_is_sent_early_only_if_a_step_within_the_round_trip_would_show_them(
    edge_m, latency_s, known
):
    """The viewer stands still behind two trunks, which are no single wall."""
    trunks = [((-9, 0, 27), (0.1, 4, 28)), ((0, 0, 25), (edge_m, 4, 26))]
    assert run(*face_off(trunks), 120, latency_s)[0][20:] == [known] * 100


@pytest.mark.parametrize(
    ("boxes", "latency_s", "traits"),
    [
        ([((-9, 0, 27), (0.1, 4, 28)), ((0, 0, 25), (3.5, 4, 26))], 0.4, {"speed": 3}),
        ([((-9, 0, 27), (1.5, 4, 28))], 0.5, {"speed": 3}),
        ([((-9, 0, 27), (0.1, 2.7, 28)), ((0, 0, 25), (9, 2.7, 26))], 0.4, {"jump": 3}),
        ([((-9, 0, 27), (9, 2.4, 28))], 0.5, {"jump": 3}),
    ],
)
def test_a_nimble_viewer_is_sent_an_enemy_sooner_and_nobody_else_is(boxes, latency_s, traits):
    """At 0.4 s the sight lines are watched, and at 0.5 s only solid cover hides."""
    state, sight = face_off(boxes)
    assert not any(run(state, sight, 120, latency_s)[0][20:])
    state.set_traits(0, **traits)
    state.traits.schedule(state.bodies)
    assert all(run(state, sight, 120, latency_s)[0][60:])
    walled, sight = face_off([RIDGE])
    walled.bodies[0] = state.bodies[0]
    assert not any(run(walled, sight, 120, latency_s)[0][20:])


def test_rays_go_to_bots_only_for_their_eyes_until_a_client_looks_through_them():
    posts = [((x, 0, z), (x + 2, 3, z + 2)) for x in range(-40, 40, 7) for z in range(-40, 40, 7)]
    rules = {"health": {"refill": True}}

    def play(**options):
        game = MemoryGame(rules, boxes=posts, layout=flat_layout(45), bots=20, **options)
        (client,), rays = game.start(1), []
        game.after_tick = lambda: rays.append(game.host.replicator.sight.rays_cast)
        game.run(2)
        return game, client, sum(rays[-60:])

    game, client, rays = play()
    assert (game.host.latencies_s >= 0).nonzero()[0].tolist() == [client.player]
    assert game.host.replicator.sight.sees[:20, :20].any()
    assert rays * 3 < play(bot_latency_s=0)[2]

    client.body["stance"] = body.DEAD
    game.run(0.5)
    assert client.view.is_watching and game.host.latencies_s[client.view.subject] > 0


def triangles_of(boxes):
    found = []
    for box, axis, side in itertools.product(np.array(boxes, float), range(3), range(2)):
        across, up = (axis + 1) % 3, (axis + 2) % 3
        face = np.tile(box[side], (4, 1))
        face[:, across], face[:, up] = box[[0, 1, 1, 0], across], box[[0, 0, 1, 1], up]
        found += [face[corners][:: 1 if side else -1] for corners in ([0, 1, 2], [0, 2, 3])]
    return np.array(found)


@pytest.mark.only_on("linux-x86_64")
def test_embree_answers_as_a_world_does_from_inside_solids_too():
    embree_rays = pytest.importorskip("constrictor.maps.embree_rays", reason="no wheel here")
    boxes = [((0, 1, 0), (4, 5, 4)), ((1, 2, 1), (3, 4, 6)), ((5, 1, 0), (5.2, 6, 7))]
    world, rays = BoxWorld(boxes), embree_rays.EmbreeRays(triangles_of(boxes))
    starts, ends = np.random.default_rng(0).uniform((-1, 0.5, -1), (7, 7, 7), (2, 2000, 3))
    expected, found = world.cast_rays(starts, ends), rays.cast_rays(starts, ends)
    assert 0.2 < (expected.fraction < 1).mean() < 0.8
    assert found.fraction == pytest.approx(expected.fraction, abs=1e-4)
    assert found.normal == pytest.approx(expected.normal, abs=1e-4)
    assert (rays.are_clear(starts, ends) == (expected.fraction == 1)).all()
    assert rays.cast_rays(starts[:0], ends[:0]).normal.shape == (0, 3)
    assert rays.are_clear(starts[:0], ends[:0]).shape == (0,)
    assert rays.are_clear(starts[:1], starts[:1]).tolist() == [True]
