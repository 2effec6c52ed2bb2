"""Levels built as glTF files: loaded, played, packed and replayed in the real engine."""

import hashlib

import numpy as np
import pytest

from benchmarks.processes import read_log
from constrictor.config.rules_file import make_rules
from constrictor.maps import survey
from constrictor.maps.gltf.reader import read_level
from constrictor.maps.level_solids import settle_level
from constrictor.shared import body, mover
from constrictor.shared.commands import COMMAND, CROUCH
from constrictor_kit.arrays import UP
from constrictor_launcher import cache
from support.gltf_levels import AWAY, CORNERS, CUBE, Gltf, yard
from support.processes import run_game
from support.remote_map import remote_map

SERVER = "server", "--bind", "127.0.0.1", "--port", 0, "--min-players", 0, "--matches", 1, "--fast"


@pytest.fixture(scope="module")
def world(tmp_path_factory, prepared_project):
    with remote_map() as remote:
        remote.use_cache(tmp_path_factory.mktemp("cache"))
        yield remote


def load(world, level, folder):
    (path := folder / "a level.glb").write_bytes(level.glb())
    return world.load(path)


def test_a_bare_level_is_solid_as_modelled_and_gets_markers_on_its_floor(world, tmp_path):
    assert load(world, yard(), tmp_path) == ""
    layout = world.layout
    assert layout.name == "a level.glb"
    assert len(layout.spawns) >= 12 and len(layout.loot) >= 16 and len(layout.hills) >= 2
    feet = np.vstack([layout.spawns, layout.loot, layout.hills[:, :3]]) - AWAY
    assert np.abs(feet[:, 1]).max() < 0.01 and 15 < np.abs(feet[:, ::2]).max() < 18.6
    assert (np.abs(feet[:, ::2] - (10, 0)).max(axis=1) > 2).all(), "one is inside the block"
    lines = [(0, 0, 16, 0), (16, 0, 0, 0), (0, 0, 0, -16), (0, -16, 0, 0), (0, 0, -16, 0)]
    ends = np.insert(np.reshape(lines, (-1, 2, 2)), 1, 1, axis=2) + AWAY
    met_m = 16 * world.cast_rays(ends[:, 0], ends[:, 1]).fraction
    assert met_m == pytest.approx([8, 4, 10, 6, 16], abs=0.02)
    middle = len(world.minimap) // 2
    red, green, _ = world.minimap[middle, middle + middle // 3].astype(int)
    assert red > green + 80, "the minimap lacks the block"


def test_a_files_own_markers_are_used_and_only_the_rest_are_placed(world, tmp_path):
    assert load(world, yard(markers=True), tmp_path) == ""
    layout = world.layout
    assert np.allclose(layout.spawns - AWAY, [(-15, 0, 15), (15, 0, 15)], atol=0.01)
    assert np.allclose(layout.hills - [*AWAY, 0], [(0, 0, 5, 3)], atol=0.01)
    assert len(layout.loot) >= 16 and [v.velocity[1] for v in layout.volumes] == [12]
    assert "left out spawn_in_the_block, which is inside a solid" in world.game.output


def test_players_start_indoors_not_on_the_roof_nor_inside_a_thick_open_floor(world, tmp_path):
    level = Gltf()
    cube, open_box = level.mesh(), level.mesh(CORNERS, CUBE[2:])
    level.node("Floor", (0, -3, 0), mesh=open_box, scale=[20, 6, 20])
    level.node("Ceiling", (0, 4, 0), mesh=cube, scale=[24, 1, 24])
    assert load(world, level, tmp_path) == ""
    assert np.abs(world.layout.spawns[:, 1]).max() < 0.01
    assert not world.are_clear(world.layout.spawns + UP, world.layout.spawns + 9 * UP).any()


@pytest.mark.parametrize(
    "faces", [CUBE, np.delete(CUBE, [4, 5], 0)], ids=["closed", "no underside"]
)
def test_players_start_in_a_court_and_neither_on_nor_in_its_thick_walls(world, tmp_path, faces):
    level = Gltf()
    cube = level.mesh(faces=faces)
    level.node("Floor", (0, -0.5, 0), mesh=level.mesh(), scale=[40, 1, 40])
    for side in (-14, 14):
        level.node("Wall", (side, 3, 0), mesh=cube, scale=[12, 6, 40])
        level.node("Wall", (0, 3, side), mesh=cube, scale=[16, 6, 12])
    assert load(world, level, tmp_path) == ""
    feet = np.vstack([world.layout.spawns, world.layout.loot, world.layout.hills[:, :3]])
    assert (np.abs(feet).max(axis=0) < (8, 0.01, 8)).all()
    points = np.array([(14.0, 1, 14), (0, 1, 0)])
    assert survey.are_buried(world, points, 2).tolist() == [faces is CUBE, False]


def test_nobody_is_thrown_out_of_a_leaning_room_of_sheets(world, tmp_path):
    level, shape = Gltf(), np.array([(6, 1.5, 0), (4, 6, 1), (-1, 2, 6)])
    level.node("Floor", (0, -20, 0), mesh=level.mesh(), scale=[20, 1, 20])
    level.node("Room", mesh=level.mesh(CORNERS @ shape.T, CUBE[:, ::-1]))
    assert load(world, level, tmp_path) == ""
    random, rules = np.random.default_rng(1), make_rules().movement
    bodies, commands = np.zeros(80, body.BODY), np.zeros(80, COMMAND)
    bodies["stance"], commands["buttons"][::2] = body.ON_FOOT, CROUCH
    for tick in range(60):
        if tick % 10 == 0:
            speeds = (-18, 0, 18), (-45, 30), (-18, 0, 18)
            bodies["velocity"] = np.column_stack([random.choice(of, 80) for of in speeds])
            bodies["grounded"] = False
        mover.move(bodies, commands, mover.Course.of(world, world.layout), rules)
        assert np.abs(body.chests(bodies) @ np.linalg.inv(shape).T).max() < 0.5


def test_a_level_with_nowhere_to_stand_says_so(world, tmp_path):
    level = Gltf()
    level.node("Wall", mesh=level.mesh(), scale=[20, 20, 0.1])
    assert "it has no ground where a player can stand" in load(world, level, tmp_path)
    assert "No such file" in world.load(tmp_path / "gone.glb")


def test_bots_play_a_level_and_its_recording_opens_wherever_the_file_is(tmp_path):
    level = yard()
    level.node("Unlike any level that another test leaves in the cache")
    (tmp_path / "yard.glb").write_bytes(level.glb())
    (tmp_path / "rules.toml").write_text("[deathmatch]\nscore_limit = 3\n")
    options = "--config", "rules.toml", "--log", "log.jsonl", "--record", "a.replay", "--seed", 1
    game = "--map", "yard.glb", "--mode", "deathmatch", "--bots", 6
    assert run_game(*SERVER, *game, *options, cwd=tmp_path).wait() == 0
    deaths = read_log(tmp_path / "log.jsonl", "death")
    assert len(deaths) >= 3 and all(death["by"] is not None for death in deaths)

    (elsewhere := tmp_path / "elsewhere").mkdir()
    recording = (tmp_path / "a.replay").rename(elsewhere / "a.replay")
    digest = hashlib.sha256(level.glb()).hexdigest()
    (kept,) = cache.folder().glob(f"maps/downloads/{digest}.glb")  # The server put it there.
    kept.unlink()
    refused = run_game("replay", recording, "--verify")
    assert refused.wait() == 2 and "needs its map" in refused.output
    assert "yard.glb" in refused.output
    (tmp_path / "yard.glb").rename(elsewhere / "renamed.glb")
    assert "Verified" in run_game("replay", recording, "--verify").output


def test_a_packed_scene_plays_as_the_scene_does(world, tmp_path):
    assert run_game("pack", "--map", "arena", "--out", "court.glb", cwd=tmp_path).wait() == 0
    with remote_map() as scene:
        assert scene.load("arena", navigation=False) == world.load(tmp_path / "court.glb") == ""
        for name in ("spawns", "loot", "hills", "play_area"):
            assert np.allclose(getattr(scene.layout, name), getattr(world.layout, name), atol=0.02)
        eyes = scene.layout.ground.points() + 1.13 * UP  # Level with no crate's top.
        starts, ends = np.random.default_rng(0).choice(eyes, (2, 500))
        assert (scene.are_clear(starts, ends) == world.are_clear(starts, ends)).mean() > 0.99
        assert np.abs(scene.minimap.astype(int) - world.minimap).mean() < 6


def test_pack_gathers_a_level_from_its_own_folder_and_no_other(tmp_path):
    (folder := tmp_path / "level").mkdir()
    level, pack = yard(), ("pack", "--map", "level.gltf", "--out", "one.glb", "--scale", 2)
    for path in (folder / "the data.bin", tmp_path / "secret.bin"):
        path.write_bytes(level.binary)
    (folder / "level.gltf").write_text(level.text("../secret.bin"))
    refused = run_game(*pack, cwd=folder)
    assert refused.wait() == 1 and "outside its own folder" in refused.output
    assert not (folder / "one.glb").exists()
    (folder / "level.gltf").write_text(level.text("the%20data.bin"))
    assert run_game(*pack, cwd=folder).wait() == 0
    packed = settle_level(read_level((folder / "one.glb").read_bytes()))[1]
    assert np.ptp(packed.fronts[..., 0]) == 80
