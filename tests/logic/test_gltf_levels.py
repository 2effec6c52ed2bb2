"""What is read of a glTF file, and what is refused."""

import copy
import io
import os
import pickle
import warnings
from collections import Counter

import numpy as np
import pytest

from constrictor.core.limits import MAP_BYTES_MAX
from constrictor.maps import level_scenery
from constrictor.maps.gltf.reader import read_level
from constrictor.maps.gltf.writer import write_level
from constrictor.maps.level import Level, Piece
from constrictor.maps.level_solids import settle_level
from constrictor.maps.survey import MapError
from support.fuzzing import mutate
from support.gltf_levels import AWAY, CORNERS, CUBE, TOP, Gltf, png, yard

DOT = np.zeros((1, 1, 3))


def load(level):
    return settle_level(read_level(level if isinstance(level, bytes) else level.glb()))


def volume(faces):
    a, b, c = (faces[:, at].astype(float) - faces[0, 0] for at in range(3))
    return (a * np.cross(b, c)).sum() / 6


def slab(size=20, **node):
    level = Gltf()
    level.node("Slab", mesh=level.mesh(), **{"scale": [size, 1, size], **node})
    return level


def edited(level, *path, to):
    holder = level.json
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = to
    return level


def test_scaled_mirrored_and_moved_meshes_are_solid_the_right_way_out():
    level, solids = load(yard())
    closed = solids.fronts[~solids.is_sheet]
    assert volume(closed) == pytest.approx(40 * 40 + 4 * 3 * 4, rel=1e-3)
    assert solids.is_sheet.sum() == 2 and len(solids.blocking()) == 24 + 4
    (area,) = level.markers
    assert area.position[::2].tolist() == AWAY[::2].tolist() and area.properties["radius_m"] == 30


def test_markers_go_by_name_and_neither_their_group_nor_their_meshes_count():
    level, solids = load(yard(markers=True))
    kinds = Counter(marker.kind for marker in level.markers)
    assert kinds == {"play_area": 1, "spawn": 3, "hill": 1, "launch_volume": 1}
    assert np.allclose(level.markers[1].position - AWAY, (-15, 1, 15))
    assert len(solids.fronts) == 26


def test_scenery_is_merged_with_normals_that_face_out_of_a_mirrored_mesh():
    scenery = level_scenery.merge_scenery(load(yard())[0])
    assert len(scenery) == 4
    for surface in scenery:
        a, b, c = (surface.vertices[surface.faces[:, at]] for at in range(3))
        assert ((np.cross(b - a, c - a) * surface.normals[surface.faces[:, 0]]).sum(1) > 0).all()


def test_each_part_of_a_joined_mesh_is_closed_or_a_sheet_by_itself():
    level, parts = Gltf(), [CUBE, TOP + 8, CUBE[:, ::-1] + 16]
    vertices = np.vstack([np.add(CORNERS, (x, 0, 0)) for x in (0, 2, 4)])
    level.node("Joined", mesh=level.mesh(vertices, np.vstack(parts)), scale=[5, 5, 5])
    assert load(level)[1].is_sheet.tolist() == [False] * 12 + [True] * 14


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_text_file_reads_as_the_binary_one_does(encoding):
    text = edited(yard(), "nodes", 0, "name", to="Cœur").text().replace("\n", "\r\n")
    assert np.array_equal(load(text.encode(encoding))[1].fronts, load(yard())[1].fronts)


def test_what_is_written_reads_back_the_same():
    first, solids = load(yard(markers=True))
    second, again = load(write_level(first))
    assert np.array_equal(solids.blocking(), again.blocking())
    assert [m.properties for m in first.markers] == [m.properties for m in second.markers]
    paints = [[vars(p.surfaces[0].paint) for p in each.pieces] for each in (first, second)]
    assert paints[0] == paints[1] and b"tEXt" not in write_level(first)


def test_strips_fans_sparse_quantised_interleaved_and_instanced_meshes_are_read():
    level, square = Gltf(), np.array([(0, 0, 0), (0, 0, 1), (1, 0, 0), (1, 0, 1)])
    padded = np.column_stack([square * 32767, np.full(4, 9)]).astype("<i2").tobytes()
    shape = {"componentType": 5122, "type": "VEC3", "count": 4, "normalized": True}
    quantised = level.add("accessors", bufferView=level.view(padded, byteStride=8), **shape)
    changes = {
        "count": 3,
        "indices": {"bufferView": level.view(bytes([1, 2, 3])), "componentType": 5121},
        "values": {"bufferView": level.view(square[[1, 3, 2]].astype("<f4").tobytes())},
    }
    sparse = level.add("accessors", componentType=5126, type="VEC3", count=4, sparse=changes)
    modes = ((quantised, 5), (sparse, 6), (quantised, 1))
    mesh = level.add(
        "meshes", primitives=[{"attributes": {"POSITION": a}, "mode": m} for a, m in modes]
    )
    copies = {"attributes": {"TRANSLATION": level.accessor([(0, 0, 0), (2, 0, 0), (4, 0, 0)])}}
    level.node("A", mesh=mesh, scale=[4] * 3, extensions={"EXT_mesh_gpu_instancing": copies})
    faces = load(level)[1].fronts
    doubled = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    assert doubled.tolist() == [[0, 16, 0]] * 12 and faces[..., 0].max() == 20


def test_a_very_distant_level_is_brought_to_the_origin():
    level, solids = load(slab(at=(400_000, 0, 50)))
    assert level.markers[0].position.tolist() == [0, 0, 50] and np.abs(solids.fronts).max() == 60


def test_an_endless_ground_does_not_widen_the_play_area():
    level = slab(9000)
    level.node("House", (100, 0, 0), mesh=0, scale=[30, 5, 40])
    (area,) = load(level)[0].markers
    assert (area.position[0], area.properties["radius_m"]) == (100, 45)


def test_a_jpeg_is_measured_and_a_damaged_picture_is_left_out_by_name():
    image, saved = pytest.importorskip("PIL.Image"), io.BytesIO()
    image.new("RGB", (5000, 8)).save(saved, "JPEG", progressive=True)
    with pytest.raises(MapError, match="5,000 by 8 pixels"):
        load(textured(saved.getvalue()))
    assert load(textured(png(DOT)[:-20]))[0].notes == ("images[0], which is cut short",)


def textured(*pictures):
    level = slab()
    for picture in pictures:
        level.node("Sign", mesh=level.mesh(material=level.paint(picture=picture)))
    return level


def many(count, faces=CUBE, **node):
    level = Gltf()
    mesh = level.mesh(faces=faces)
    level.json["nodes"] = [{"mesh": mesh, **node}] * count
    return edited(level, "scenes", to=[])


REFUSED = {
    "over 64 MB": lambda: bytes(MAP_BYTES_MAX + 1),
    "over 2,000,000 triangles": lambda: many(2000, np.tile(CUBE, (100, 1))),
    "2,000,000 triangles, which": lambda: edited(slab(), "accessors", 1, "count", to=10**11),
    "over 50,000 nodes": lambda: many(50_001),
    "over 5,000 markers": lambda: many(5001, name="loot"),
    "over 300 layers": lambda: many(100, scale=[50, 1, 50], faces=np.tile(CUBE, (2, 1))),
    "3,000,000 JSON values": lambda: b'{"a":[' + b"0," * 3_000_000 + b"0]}",
    "30,000 by 30,000 pixels, and the limit is 4,096": lambda: textured(png(DOT, (30_000,) * 2)),
    "texture pixels": lambda: textured(*[png(DOT, (4096, 4096))] * 9),
    "another file, 'level.bin'": lambda: slab().text("level.bin").encode(),
    "another file, 'res://a.py'": lambda: edited(slab(), "images", to=[{"uri": "res://a.py"}]),
    "without compression": lambda: edited(
        slab(), "extensionsRequired", to=["KHR_draco_mesh_compression"]
    ),
    "its own ancestor": lambda: edited(slab(), "nodes", 0, "children", to=[0]),
    "meshes has no entry 7": lambda: edited(slab(), "nodes", 0, "mesh", to=7),
    "fewer values than are used": lambda: edited(slab(), "accessors", 0, "count", to=5),
    "past the end of its buffer": lambda: edited(slab(), "bufferViews", 0, "byteLength", to=999),
    "is not 3 numbers": lambda: slab(scale=[1, float("nan"), 1]),
    "km from its origin": lambda: slab(1e11),
    "is 8,000 m across.*pack --scale": lambda: slab(8000),
    "only 0.4 m across": lambda: slab(0.4),
    "no solid mesh": lambda: edited(slab(), "nodes", 0, "name", to="Slab-NOCOL"),
    "cut short": lambda: slab().glb()[:-9],
    "not glTF 2.0": lambda: edited(slab(), "asset", "version", to="1.0"),
    "not glTF: neither": lambda: b"",
    "JSON in UTF-8": lambda: slab().text().encode("utf-16"),
    "Git LFS": lambda: b"version https://git-lfs",
    "JSON is damaged": lambda: b'{"a":' + b"[" * 100_000,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_file_that_cannot_be_played_says_why(reason):
    with pytest.raises(MapError, match=reason):
        load(REFUSED[reason]())


ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 5, 6, 0.5, 5121, 2**31, 10**11, 10**30, 1e-30, "VEC4"]
ODD_VALUES += [float("nan"), "", "\ud800", "data:;base64,=", "play_area", [], [0], [[]], {}]
ODD_VALUES += [[0, 0, 0], [1e11] * 3, [0] * 4, [1e9] * 16, {"index": 0}, {"radius_m": 1e-9}]
KEYS = ["matrix", "byteStride", "byteOffset", "sparse", "mode", "normalized", "uri", "children"]
KEYS += ["extras", "sampler", "emissiveTexture", "NORMAL", "COLOR_0", "rotation", "extensions"]


def places(top):
    holders = [top]
    for holder in holders:
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            yield holder, key
            if type(value) in (dict, list):
                holders.append(value)


def test_fuzzed_files_are_refused_or_read_and_nothing_else():
    random, outcomes, sound = np.random.default_rng(16), Counter(), yard(markers=True)
    for number in range(int(os.environ.get("CONSTRICTOR_FUZZ", 1200))):
        level = pickle.loads(pickle.dumps(sound))  # Much faster than deepcopy.
        for _ in range(random.integers(1, 4) if number % 3 else 0):
            holder, key = (found := list(places(level.json)))[random.integers(len(found))]
            if isinstance(holder, dict) and random.random() < 0.3:
                key = KEYS[random.integers(len(KEYS))]
            holder[key] = copy.deepcopy(ODD_VALUES[random.integers(len(ODD_VALUES))])
        if number % 6 == 3 and isinstance(binary := mutate(random, level.binary), bytes):
            level.binary = binary
        data = level.glb() if number % 6 else mutate(random, level.glb())
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                read, solids = load(data if isinstance(data, bytes) else b"{}")
            except MapError as refusal:
                outcomes["refused"] += bool(str(refusal).encode())
                continue
            merged = level_scenery.merge_scenery(read)
        scenery = Level(tuple(Piece((surface,), np.eye(4)[None]) for surface in merged), ())
        assert np.isfinite(solids.fronts).all() and b"NaN" not in write_level(scenery)[:4000]
        outcomes["read"] += 1
    assert min(outcomes["refused"], outcomes["read"]) > outcomes.total() / 10
