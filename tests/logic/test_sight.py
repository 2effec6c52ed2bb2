"""The kit's fog of war, in a world of one wall."""

import numpy as np
import pytest

from constrictor_kit.sight import (
    LINGER_S,
    RETEST_SEEN_S,
    SURVEY_S,
    SightTable,
    Silhouettes,
    Viewers,
)

BEHIND, BESIDE = (0, 2, -5), (0, 2, 9)


class Yard:
    """The wall is the plane z = 0, wherever `is_solid(x, y)`. Viewers start at z = 5."""

    def __init__(self, is_solid=lambda x, y: True, eyes=((0, 1.7, 5),), tops=(BEHIND,)):
        self.is_solid, self.table = is_solid, SightTable(self.trace)
        self.eyes, self.tops = np.array(eyes, float), np.array(tops, float)
        self.viewers, self.targets = list(range(len(eyes))), list(range(len(tops)))
        self.speed, self.jump_m, self.round_trip_s, self.range_m = 6, 0, 0.2, 100
        self.rays, self.rays_max, self.wanted = 0, 10_000, True

    def trace(self, starts, ends):
        assert np.isfinite([starts, ends]).all()
        self.rays += len(starts)
        crosses = (starts[:, 2] > 0) != (ends[:, 2] > 0)
        shares = starts[:, 2] / np.where(crosses, starts[:, 2] - ends[:, 2], 1)
        x, y, _ = (starts + (ends - starts) * shares[:, None]).T
        return np.where(crosses & self.is_solid(x, y), shares, 1.0)

    def survey(self):
        rows, columns, self.rays = len(self.eyes), len(self.tops), 0
        traits = (np.full(rows, each) for each in (self.speed, self.jump_m, self.round_trip_s))
        sizes = (np.full(columns, each) for each in (2, 0.5, self.range_m))
        return self.table.update(
            Viewers(list(self.viewers), self.eyes.copy(), *traits),
            Silhouettes(list(self.targets), self.tops.copy(), *sizes),
            np.full((rows, columns), self.wanted),
            SURVEY_S,
            self.rays_max,
        )

    def watch(self, seconds):
        return np.array([self.survey() for _ in range(round(seconds / SURVEY_S))])


def test_a_wall_hides_and_open_ground_does_not():
    assert (Yard(tops=[BEHIND, BESIDE]).watch(3) == [False, True]).all()


def test_what_is_out_of_range_or_not_wanted_costs_no_ray():
    far, unwanted = Yard(tops=[(0, 2, 109)]), Yard(tops=[BESIDE])
    unwanted.wanted = False
    for yard in (far, unwanted):
        assert not yard.watch(2).any() and yard.rays == 0
    far.tops[0, 2] = 106
    assert far.survey().all()


def test_running_at_a_thin_wall_shows_nothing_through_it():
    yard = Yard(eyes=[(0, 1.7, 3.3)], tops=[(0, 2, -3.3)])
    for _ in range(6):
        yard.eyes[0, 2] -= 0.5
        yard.tops[0, 2] += 0.5
        assert not yard.survey().any()
    assert not yard.watch(3).any()


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("round_trip_s", "is_shown"), [(0, False), (0.2, True)])
def test_a_longer_round_trip_peeks_further_round_a_corner(side, round_trip_s, is_shown):
    yard = Yard(lambda x, y: x * side < 1.15)
    yard.round_trip_s = round_trip_s
    assert (yard.watch(3) == is_shown).all()


@pytest.mark.parametrize("jump_m", [0, 1.1])
def test_a_jump_looks_over_a_wall(jump_m):
    yard = Yard(lambda x, y: y < 2.2)
    yard.jump_m = jump_m
    assert (yard.watch(3)[5:] == bool(jump_m)).all()


@pytest.mark.parametrize(("mover", "step_m"), [("eyes", 0.5), ("tops", 0.8)])
def test_motion_is_seen_before_it_clears_the_corner(mover, step_m):
    yard = Yard(lambda x, y: x < 1.3)
    yard.speed = 0
    assert not yard.survey().any()
    getattr(yard, mover)[0, 0] += step_m
    assert yard.survey().all()


def test_feet_are_seen_under_a_wall():
    assert Yard(lambda x, y: y > 1.2).watch(2).any()


def test_a_slit_off_the_line_between_them_is_found():
    assert Yard(lambda x, y: abs(x - 0.45) > 0.05).watch(60).mean() > 0.3


def test_a_sighting_lingers_and_is_not_retested_at_once():
    yard = Yard(lambda x, y: False)
    assert yard.survey().all() and yard.rays
    yard.is_solid = lambda x, y: True
    for _ in range(int(RETEST_SEEN_S / SURVEY_S)):
        assert yard.survey().all() and yard.rays == 0
    assert RETEST_SEEN_S + yard.watch(2).sum() * SURVEY_S == pytest.approx(LINGER_S, abs=0.1)


def test_a_new_key_forgets_only_its_own_sightings():
    yard = Yard(lambda x, y: False, eyes=[(0, 1.7, 5)] * 2, tops=[BEHIND] * 3)
    yard.survey()
    yard.is_solid, yard.viewers, yard.targets = lambda x, y: True, ["new", 0], [2, "new", 0]
    assert yard.survey().tolist() == [[False, False, False], [True, False, True]]


def test_a_tight_budget_is_kept_and_shared_in_turn():
    yard = Yard(eyes=[(0, 1.7, 5)] * 4, tops=[BEHIND] * 10)
    yard.rays_max = 100
    for _ in range(60):
        assert not yard.survey().any() and 80 < yard.rays <= 100 and yard.table.is_behind
    yard.is_solid = lambda x, y: False
    assert not yard.survey().all() and yard.watch(0.3)[-1].all()


def test_a_pair_that_gets_no_rays_is_withheld_at_first_and_then_shown():
    yard = Yard()
    yard.rays_max = 0
    shown = yard.watch(3)
    assert not shown[:4].any() and shown[6:].all()
    yard.rays_max = 100
    assert not yard.watch(1)[-1].any()


def test_a_place_that_is_not_finite_spoils_nothing():
    yard = Yard(eyes=[(0, 1.7, 5), (np.nan, 0, 0)], tops=[BESIDE, (np.nan, 0, 0)])
    assert yard.survey().tolist() == [[True, False], [False, False]]
    yard.eyes[1], yard.tops[1] = yard.eyes[0], BESIDE
    assert yard.survey().all()
