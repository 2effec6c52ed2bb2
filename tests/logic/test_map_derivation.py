"""The pure parts of a bake."""

import dataclasses

import numpy as np
import pytest

from constrictor.maps import survey, terrain
from constrictor.maps.baked import Baked
from constrictor.maps.raster import look_down
from constrictor.maps.walkways import Grain, join_tiles
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.world.height_grid import HeightGrid
from constrictor_kit.geometry import Circle

GRAIN = Grain(0.25)


def slab(x, z, y=0.0):
    return terrain.facets(np.array([[(east, y, south) for east in x] for south in z], dtype=float))


def test_tiles_join_although_their_corners_differ_and_a_roof_over_the_seam_does_not():
    seam = GRAIN.tile_m
    west, east = slab((40, seam), (1, 4, 9)), slab((seam, 56), (2, 7), y=0.1)
    roof = slab((seam, 56), (1, 9), y=3)
    joined = join_tiles(np.vstack([west, east, roof]), GRAIN, seeds=np.array([[41.0, 0, 3]]))
    corners = joined.vertices[joined.triangles]
    assert (corners[..., 0].max(), corners[..., 1].max() < 0.2) == (56, True)
    assert joined.borders.tolist() == [[0, 1]]
    assert (terrain.facet_normals(corners)[:, 1] > 0.9).all()


def test_looking_down_finds_the_highest_triangle_with_north_at_the_top():
    triangles = np.vstack([slab((-2, 2), (-2, 1)), slab((0, 2), (-2, -1), y=5)])
    heights = look_down(triangles, Circle(0, 0, 2), 4).heights_m
    assert heights.tolist() == [[0, 0, 5, 5], [0] * 4, [0] * 4, [-np.inf] * 4]


def test_paint_covers_a_road_to_its_width_and_a_field_to_its_outline():
    road = terrain.Stroke(np.array([(-20.0, 0), (20, 0)]), (1, 0, 0), 6, False)
    field = terrain.Stroke(np.array([(-9.0, 10), (9, 10), (0, 30)]), (0, 0, 1), 0, True)
    picture = terrain.paint([road, field], np.array([0.0]), np.array([2.9, 3.1, 9.9, 10.1, 20]))
    assert (picture[:, 0, 3] > 127).tolist() == [True, False, False, True, True]
    assert picture[[0, 4], 0, :3].tolist() == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize(("water_m", "cells"), [(-1, 11), (0.5, 0)])
def test_ground_is_dry_free_and_inside_the_play_area(water_m, cells):
    outbox = BoxWorld([((0.4, 0, 0.4), (0.6, 3, 0.6))])
    ground = survey.find_ground(outbox, slab((-9, 9), (-9, 9), y=0.2), Circle(0, 0, 2), water_m)
    assert len(ground.points()) == cells
    assert ground.points()[:, 1] == pytest.approx(np.zeros(cells))


def test_a_bake_reads_back_and_a_damaged_one_reads_as_none():
    terrain = HeightGrid(-1, -2, 0.5, np.array([[3, 4]], np.int16))
    layout = dataclasses.replace(flat_layout(), height_grid=terrain)
    walkways = join_tiles(slab((1, 9), (1, 9)), GRAIN, np.array([[2.0, 0, 3]]))
    data = Baked(layout, walkways, np.zeros((4, 4, 3), np.uint8), "sources").encode()
    again = Baked.decode(data)
    assert (again.layout.play_area, again.layout.water_level_m) == (layout.play_area, -np.inf)
    assert np.array_equal(again.layout.ground.points(), layout.ground.points())
    grid = again.layout.height_grid
    assert (grid.north_m, grid.heights.tolist()) == (-2, [[3, 4]])
    assert all(Baked.decode(data[:size]) is None for size in range(0, len(data), 37))
    for place in range(0, len(data), 7):
        assert Baked.decode(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]) is None
