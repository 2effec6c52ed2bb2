"""Maps made only of editor nodes, dropped into a copy of the project; and their bakes."""

import base64
import itertools
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

from constrictor.testing.box_world import BoxWorld
from constrictor.world.layout import Volume
from constrictor_kit.arrays import UP
from support.processes import ROOT, run_game
from support.remote_map import remote_map

YARD = (ROOT / "tests/engine/yard.tscn").read_text()
BLOCK = ((8, 0, -13), (12, 3, -7))
BAKE = "res://scenes/maps/tools/bake.tscn"
BROKEN = [
    (YARD.replace('script = ExtResource("area")', ""), "needs one PlayArea"),
    (YARD.replace("radius_m = 25.0", "radius_m = 1e9"), "needs a radius from"),
    (YARD.replace('ExtResource("spawn")', "null"), "no spawn point"),
    (YARD.replace("wedge.gltf", "gone.gltf"), "res://gone.gltf, which is missing"),
    (YARD[:700] + "(", "damaged"),
]


def wedge_gltf() -> str:
    """A ramp, 8 m long and 4 m high. The "-col" in its name asks the importer for a collider."""
    corners = np.array([(x, y, z) for z in (0, 4) for x, y in ((0, 0), (8, 0), (8, 4))], "<f4")
    faces = [0, 2, 1, 3, 4, 5, 0, 3, 5, 0, 5, 2, 1, 2, 5, 1, 5, 4]
    data = corners[faces].tobytes()
    bounds = {"min": [0, 0, 0], "max": [8, 4, 4]}
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Ramp-col", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 18, "type": "VEC3", **bounds}
            ],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "buffers": [{"byteLength": len(data), "uri": uri}],
        }
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory, prepared_project):
    root = tmp_path_factory.mktemp("project")
    for folder in ("addons", "python", "scripts/maps", "scenes/maps/tools"):
        shutil.copytree(ROOT / folder, root / folder, symlinks=True)
    for folder in (".godot", "scripts/system"):
        (root / folder).mkdir()
    for file in ("scripts/system/child_processes.py", ".godot/extension_list.cfg"):
        shutil.copy(ROOT / file, root / file)
    (root / "project.godot").write_text(
        'config_version=5\n[physics]\n3d/physics_engine="Jolt Physics"\n'
        '[python]\nsearch_paths=PackedStringArray("res://python")\n'
    )
    (root / "wedge.gltf").write_text(wedge_gltf())
    assert run_game("godot", "--", "--path", root, "--headless", "--import").wait() == 0
    (root / "scenes/maps/yard.tscn").write_text(YARD)
    return root


@contextmanager
def open_project(project, cache, **options):
    with remote_map("--headless", "--path", project, **options) as world:
        world.use_cache(cache)
        yield world


@pytest.fixture
def extra(project):
    """The file of a second map, which is gone again after the test."""
    path = project / "scenes/maps/extra.tscn"
    yield path
    path.unlink(missing_ok=True)


def baked_now(world) -> bool:
    return any("navigation" in progress for progress in world.progress)


def processes_in(group: int) -> list[str]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = status.read_text().rpartition(")")[2].split()[:3]
            found += [status.parent.name] if int(its_group) == group and state != "Z" else []
    return found


@pytest.fixture(scope="module")
def yard(project):
    with open_project(project, project / ".cache") as world:
        assert world.load("yard") == ""
        yield world


def test_the_engine_and_the_world_of_boxes_agree(yard):
    boxes, random = BoxWorld([BLOCK]), np.random.default_rng(0)
    starts, ends = random.uniform((4, -1, -17), (16, 6, -3), (2, 2000, 3))
    expected, found = boxes.cast_rays(starts, ends), yard.cast_rays(starts, ends)
    assert 0.2 < (expected.fraction < 1).mean() < 0.8
    assert found.fraction == pytest.approx(expected.fraction, abs=1e-4)
    assert found.normal == pytest.approx(expected.normal, abs=1e-4)
    assert (yard.are_clear(starts, ends) == (expected.fraction == 1)).all()
    assert (boxes.are_clear(starts, ends) == (found.fraction == 1)).all()

    # Embree cannot tell the floor from the bottom of the block that stands on it.
    level = starts + (ends - starts) * (starts[:, 1:2] / (starts - ends)[:, 1:2])
    under = ((level > BLOCK[0]) & (level < BLOCK[1]))[:, ::2].all(axis=1)
    apart = ~(under & (starts[:, 1] * ends[:, 1] < 0))
    for_fog, clear = yard.sight_rays(starts[apart], ends[apart])
    assert for_fog.fraction == pytest.approx(expected.fraction[apart], abs=1e-4)
    assert for_fog.normal == pytest.approx(expected.normal[apart], abs=1e-4)
    assert (clear == (expected.fraction[apart] == 1)).all()

    heights_m = random.choice((0.85, 1.4, 1.8), len(starts))
    expected, found = (world.touch_capsules(starts, heights_m, 0.35) for world in (boxes, yard))
    assert 0.2 < (expected.depth_m > 0).mean() < 0.8
    # The engine rounds a box's edges off with a radius of 4 cm.
    assert found.depth_m == pytest.approx(expected.depth_m, abs=0.03)
    assert not found.depth_m[expected.depth_m == 0].any()
    assert not found.normal[found.depth_m == 0].any()
    shallow = (expected.depth_m > 0.03) & (expected.depth_m < 0.3)
    assert (found.normal * expected.normal).sum(axis=1)[shallow].min() > 0.9


def test_both_worlds_take_empty_and_pointless_questions(yard):
    nothing, point = np.zeros((0, 3)), np.array([[0.0, 1, 0]])
    for world in (yard, BoxWorld([BLOCK])):
        assert world.cast_rays(nothing, nothing).normal.shape == (0, 3)
        assert world.are_clear(nothing, nothing).shape == (0,)
        assert world.touch_capsules(nothing, np.zeros(0), 0.35).normal.shape == (0, 3)
        assert world.cast_rays(point, point).fraction.tolist() == [1]


def test_paths_enter_a_csg_hut_by_its_door_and_climb_an_imported_ramp(yard):
    (spawn,), (in_hut, on_ramp) = yard.layout.spawns, yard.layout.loot
    assert [spawn[1], on_ramp[1]] == pytest.approx([0, 3], abs=0.01)
    for goal in (in_hut, on_ramp):
        corners = yard.walk(spawn, goal)
        assert corners[-1] == pytest.approx(goal, abs=0.4)
        assert yard.are_clear(corners[:-1] + UP, corners[1:] + UP).all()
    assert yard.walk(spawn, in_hut)[:, 2].max() > 14
    assert len(yard.find_path(spawn + UP * 30, in_hut)) == 0


def test_ground_and_minimap_show_the_block_in_the_north_east(yard):
    x, z = np.array([10.0, 10, -10, 24]), np.array([-10.0, 0, 10, 24])
    assert yard.layout.ground.is_standable(x, z).tolist() == [False, True, True, False]
    assert yard.layout.top_m == pytest.approx(4)
    red = np.argwhere((yard.minimap[..., 0] > 200) & (yard.minimap[..., 1] < 30))
    assert red.mean(axis=0) / len(yard.minimap) == pytest.approx([0.3, 0.7], abs=0.005)


def test_markers_warn_of_their_mistakes(yard):
    warnings = {name: " ".join(found) for name, _, found in yard.warnings() if found}
    assert set(warnings) == {"PlayArea", "Walled", "Entombed", "Floating", "Astray"}
    assert "no hill" in warnings["PlayArea"]
    assert "inside a solid" in warnings["Walled"]
    assert "inside a solid" in warnings["Entombed"]
    assert "no walkable floor" in warnings["Floating"]
    assert "outside the play area" in warnings["Astray"]


def test_an_unknown_or_broken_map_names_its_cause_and_the_next_map_loads(project, extra, tmp_path):
    with open_project(project, tmp_path, expected_errors=["extra.tscn"]) as world:
        for name in ("nowhere", "tools/bake", "../maps/yard"):
            assert world.load(name).endswith("there is no such map. Known maps: yard.")
        for text, cause in BROKEN:
            extra.write_text(text)
            failure = world.load("extra")
            assert cause in failure
            assert failure.endswith("Known maps: extra, yard.")
        assert world.load("yard") == ""
        world.unload()
        assert world.are_clear(np.array([UP]), np.array([-UP])).all()


def test_an_edit_is_baked_again_and_only_one_that_affects_play_changes_the_digest(
    project, extra, tmp_path
):
    with open_project(project, tmp_path) as world:

        def load(text):
            extra.write_text(text)
            assert world.load("extra", navigation=False) == ""
            return world.layout.digest, baked_now(world)

        digest, _ = load(YARD)
        assert load(YARD) == (digest, False)
        (bake,) = tmp_path.glob("maps/*.bake")
        bake.write_bytes(bake.read_bytes()[:5000])
        assert load(YARD) == (digest, True)
        assert load(YARD.replace("Color(1, 0, 0, 1)", "Color(0, 0, 1, 1)")) == (digest, True)
        edits = [
            ("Vector3(10, 1.5, -10)", "Vector3(10, 1.5, -11)"),
            ("Vector3(1.5, 3, 2)", "Vector3(2, 3, 2)"),
            ("radius_m = 25.0", "radius_m = 24.0"),
        ]
        for edit in edits:
            assert load(YARD.replace(*edit))[0] != digest


def test_two_processes_that_want_one_bake_make_it_once(project, tmp_path):
    with open_project(project, tmp_path) as one, open_project(project, tmp_path) as other:
        with ThreadPoolExecutor() as pool:
            assert list(pool.map(lambda world: world.load("yard"), (one, other))) == ["", ""]
        assert baked_now(one) != baked_now(other)


def test_a_shipped_bake_is_used_and_nothing_is_written(project, yard, extra, tmp_path):
    extra.write_text(YARD)
    command = ("godot", "--", "--headless", "--path", project, BAKE, "--", "bake")
    assert run_game(*command, "--map=extra", "--out", project / "baked").wait() == 0
    refused = run_game(*command, "--map=nowhere")
    assert (refused.wait(), "Known maps: extra, yard" in refused.output) == (1, True)
    with open_project(project, tmp_path) as world:
        assert world.load("extra") == ""
        assert world.layout.digest == yard.layout.digest
    assert list(tmp_path.iterdir()) == []
    shutil.rmtree(project / "baked")


@pytest.mark.only_on("linux")
def test_a_bake_ends_when_it_is_cancelled_or_its_parent_is_killed(project, extra, tmp_path):
    vast = YARD.replace("radius_m = 25.0", "radius_m = 900.0")
    extra.write_text(vast.replace("Vector3(60, 4, 60)", "Vector3(1800, 4, 1800)"))
    with open_project(project, tmp_path) as world:
        parent = world.game.process
        assert world.load("extra", until="navigation") is None
        assert len(processes_in(parent.pid)) == 2
        world.unload()
        assert len(processes_in(parent.pid)) == 1
        assert world.load("extra", until="navigation") is None
        parent.kill()
        deadline = time.monotonic() + 5
        while processes_in(parent.pid) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert processes_in(parent.pid) == []


ODDITIES = {
    "two-faced quad": (-50, 0),
    "one-faced quad": (-40, 0),
    "mirrored box": (-30, 1),
    "squashed ball": (-20, 0.5),
    "sheared box": (-10, 1),
    "upright height map": (0, 0),
    "stretched cylinder": (10, 2),
    "rigid body": (20, 1),
    "mirrored CSG": (30, 1),
    "mirrored grid": (40, 1),
}
"""Each lies across x = 0, on an endless plane: its z, and half its thickness."""


def test_any_collider_is_the_same_solid_to_feet_bullets_sight_and_bots(project, extra):
    extra.write_text((ROOT / "tests/engine/oddities.tscn").read_text())
    with open_project(project, project / ".cache") as world:
        assert world.load("extra") == ""
        for (name, (z, half_m)), side in itertools.product(ODDITIES.items(), (1, -1)):
            start, end = (
                np.array([[side * 5, 1.01, z + 0.01]]),
                np.array([[side * -5, 1.01, z + 0.01]]),
            )
            for_fog, clear = world.sight_rays(start, end)
            for hits in (world.cast_rays(start, end), for_fog):
                assert hits.fraction[0] * 10 == pytest.approx(5 - half_m, abs=0.05), name
                assert hits.normal[0, 0] * side > 0.9, name
            assert not (clear[0] or world.are_clear(start, end)[0]), name
            beside = np.array([[side * (half_m + 0.25), 1.2, z]])
            depth_m, normal = world.touch_capsules(beside, np.array([1.4]), 0.35)
            assert (depth_m[0], normal[0, 0] * side) == pytest.approx((0.1, 1), abs=0.05), name
            path = world.walk(start[0] - UP, end[0] - UP)
            assert abs(path[-1, 0] - end[0, 0]) < 0.5, name
            assert np.abs(path[:, 2] - z).max() > 2.5, name


def test_a_cache_that_cannot_be_written_does_not_stop_a_bake(project, tmp_path):
    (tmp_path / "maps").write_text("A file where the folder would be stops even root.")
    with open_project(project, tmp_path) as world:
        assert (world.load("yard"), baked_now(world)) == ("", True)
        assert (world.load("yard"), baked_now(world)) == ("", False)


VOLUMES = """
[node name="Pad" type="Marker3D" parent="."]
position = Vector3(0, 0, -8)
rotation = Vector3(0, 1.5707964, 0)
script = ExtResource("launch")
forward_m_per_s = 5.0
[node name="Fire" type="Marker3D" parent="."]
position = Vector3(-10, 0, 9)
script = ExtResource("hurt")
[node name="Speck" type="Marker3D" parent="."]
script = ExtResource("kill")
radius_m = 0.0
"""


def test_volumes_are_baked_into_the_layout(project, extra, tmp_path):
    scripts = "".join(
        f'[ext_resource type="Script" path="res://scripts/maps/{name}_volume.py" id="{name}"]\n'
        for name in ("launch", "hurt", "kill")
    )
    extra.write_text(YARD.replace("[ext_resource", scripts + "[ext_resource", 1) + VOLUMES)
    with open_project(project, tmp_path) as world:
        assert world.load("extra") == ""
        assert world.layout.volumes == (
            Volume("launch", (0, 0, -8), 1.2, 0.5, velocity=(-5, 16, 0)),
            Volume("hurt", (-10, 0, 9), 3, 2, damage_per_s=20),
        )
        assert len(world.layout.loot) == 1
        assert "under 0.25 m" in {name: said for name, _, said in world.warnings()}["Speck"][0]
