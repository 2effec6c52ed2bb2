import math
from itertools import pairwise

import numpy as np
import pytest

from constrictor.config.rules_file import make_rules
from constrictor.shared import zones
from constrictor.shared.events import Damaged
from constrictor.shared.timed import Airdrop
from constrictor_kit.geometry import Circle
from constrictor_kit.ground import Ground
from constrictor_kit.secret import secret_from_seed
from constrictor_kit.timed import Shrink
from constrictor_kit.zones import Nest, ZoneError, schedule
from support.properties import given, st
from support.sandbox import Sandbox

MAP = Circle(0, 0, 500)
RADII = [290, 180, 105, 60, 30, 12, 0]


def ground_where(is_land):
    x, z = np.meshgrid(*[(np.arange(100) + 0.5) * 10 - 500] * 2)
    return Ground(-500, -500, 10, np.where(is_land(x, z), 0.0, np.nan))


ISLAND_WITH_LAKE = ground_where(lambda x, z: (np.hypot(x, z) < 380) & (np.hypot(x - 60, z) > 110))
ONE_ROCK = ground_where(lambda x, z: (x == 305) & (z == -295))


def check(circles, placement, ground):
    for old, new in pairwise(circles):
        slack_m = old.radius_m - new.radius_m
        assert old.gap_to(new) <= slack_m + 1e-9
        assert placement == "disc" or math.isclose(old.gap_to(new), slack_m)
    assert ground.holds(circles[-1].x, circles[-1].z)


@pytest.mark.parametrize("placement", ["rim", "disc"])
def test_ten_thousand_seeds_nest_and_close_on_land(placement):
    for seed in range(10_000):
        secret = secret_from_seed(seed)
        check(
            Nest(MAP, RADII, placement).draw(ISLAND_WITH_LAKE, secret),
            placement,
            ISLAND_WITH_LAKE,
        )


@pytest.mark.parametrize("placement", ["rim", "disc"])
def test_the_zone_finds_the_only_rock_in_the_sea(placement):
    for seed in range(30):
        check(
            Nest(MAP, RADII, placement).draw(ONE_ROCK, secret_from_seed(seed)),
            placement,
            ONE_ROCK,
        )


@given(st.sets(st.integers(1, 260), min_size=3, max_size=8), st.binary(min_size=16, max_size=16))
def test_any_shrinking_radii_nest(radii, secret):
    radii = [*sorted(radii, reverse=True), 0]
    check(Nest(MAP, radii, "disc").draw(ISLAND_WITH_LAKE, secret), "disc", ISLAND_WITH_LAKE)


def test_disc_is_uniform_by_area_and_rim_by_angle():
    everywhere = ground_where(lambda x, z: x < 999)
    for placement, inner_share in (("disc", 0.25), ("rim", 0)):
        draws = [
            Nest(MAP, [300], placement).draw(everywhere, secret_from_seed(s))[1]
            for s in range(2000)
        ]
        assert np.mean([MAP.gap_to(c) < 100 for c in draws]) == pytest.approx(inner_share, abs=0.03)
        assert np.mean([c.x > 0 > c.z for c in draws]) == pytest.approx(0.25, abs=0.03)


def test_a_secret_gives_the_same_circles_in_every_release():
    circle = Nest(MAP, RADII, "rim").draw(ISLAND_WITH_LAKE, secret_from_seed(7))[-1]
    assert circle == pytest.approx((-267.935307, -14.946635, 0))


@pytest.mark.parametrize("radii", [[500], [300, 300], [300, 301]])
def test_a_circle_that_does_not_shrink_is_an_error(radii):
    with pytest.raises(ZoneError, match="smaller"):
        Nest(MAP, radii, "rim").draw(ISLAND_WITH_LAKE, bytes(16))


def test_ground_that_no_rim_can_reach_is_an_error_with_a_cure():
    with pytest.raises(ZoneError, match="disc"):
        Nest(MAP, [10, 0], "rim").draw(ISLAND_WITH_LAKE, bytes(16))


def test_a_shrink_is_clamped_and_may_take_no_time():
    shrink = Shrink(1_000, 2_000, 0, Circle(0, 0, 140), Circle(70, 0, 70), 1)
    assert [shrink.at(t) for t in (0, 2_000, 9_000)] == [(0, 0, 140), (35, 0, 105), (70, 0, 70)]
    instant = Shrink(1_000, 0, 0, shrink.origin, shrink.target, 1)
    assert [instant.at(t) for t in (999, 1_000)] == [shrink.origin, shrink.target]


@pytest.mark.parametrize(("players", "shortest_s"), [(2, 300), (16, 400), (100, 570), (250, 570)])
def test_default_zones_close_within_ten_minutes(players, shortest_s):
    zone = make_rules().zone
    circles = [MAP] * (len(zone.phases) + 1)
    assert len(zone.phases) >= 6
    assert [p.damage_per_s for p in zone.phases] == sorted({p.damage_per_s for p in zone.phases})
    plan = schedule(zone.phases, circles, 0, zones.pace(zone, players))
    assert shortest_s <= plan[-1].end_us / 1e6 <= 600


def phases(*rows):
    keys = ("radius_share", "wait_s", "shrink_s", "damage_per_s", "airdrop")
    table = [dict(zip(keys, row, strict=False)) for row in rows]
    return {"zone": {"small_match_pace": 1, "phases": table}}


def test_a_metre_inside_is_safe_and_a_metre_outside_hurts():
    game = Sandbox((0, 0, 0), (9, 0, 0), rules=phases((0.2, 0, 0, 10), (0, 99, 1, 10)))
    game.step()
    circle = game.state.zone.origin
    inward = -np.array([circle.x, 0, circle.z]) / math.hypot(circle.x, circle.z)
    for player, gap_m in enumerate((-1, 1)):
        game.bodies["position"][player] = (circle.x, 0, circle.z) + inward * (60 + gap_m)
    game.run(2)
    assert game.bodies["health"][:2].tolist() == [100, 80]
    assert {(hit.by, hit.cause) for hit in game.happened(Damaged)} == {(None, "zone")}


def test_radius_zero_shelters_nobody():
    game = Sandbox((0, 0, 0), (9, 0, 0), rules=phases((0.5, 0, 0, 1), (0, 0, 0, 500)))
    game.step()
    centre = game.state.zone.target
    game.bodies["position"][0] = centre.x, 0, centre.z
    assert not centre.contains(np.array([centre.x, 0, centre.z]))
    game.run(1)
    assert game.match.result.winners == ()


def test_an_airdrop_lands_in_the_announced_circle_and_opens():
    game = Sandbox((0, 0, 0), (9, 0, 0), rules=phases((0.5, 60, 1, 1, True), (0, 9, 9, 9)))
    game.run(24)
    (drop,) = game.happened(Airdrop)
    assert game.state.zone.target.contains(np.array(drop.target))
    assert not len(game.lying())
    game.run(2)
    assert len(game.lying()) == 5
    assert np.linalg.norm(game.lying()["position"] - drop.target, axis=1).max() < 1
