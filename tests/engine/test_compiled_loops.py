"""The compiled loops give the very bits that their source does, and stand aside for an edit."""

import collections
import dataclasses
import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from constrictor.loops import LOOPS, library
from constrictor.maps import contacts, ray_batches, walkways
from constrictor.shared import body, spread
from constrictor.shared.commands import ALL_BUTTONS, Intent
from constrictor.testing.box_world import flat_layout
from constrictor.world.height_grid import STEP_M, HeightGrid
from constrictor.world.layout import Volume
from constrictor_kit.bad_link import Conditions
from constrictor_launcher import loops
from support.memory_game import MemoryGame
from support.processes import ROOT

WALLS = [((x, 0, z), (x + 9, 1.2 + x % 3, z + 1)) for x in range(-40, 40, 16) for z in (-20, 5, 25)]
RULES = {
    "server": {"fog_watch_ms": 100},
    "loot": {"filled_share": 1},
    "health": {"refill": True},
    "royale": {"plane": True},
}


@pytest.fixture
def load(prepared_project, monkeypatch):
    """Start from the source, and leave the other tests' loops as they were."""
    for each in LOOPS.values():
        monkeypatch.setattr(each, "compiled", None)
    return library.use_compiled.__wrapped__


class Masher:
    def __init__(self, seed):
        self.random, self.intent = np.random.default_rng(seed), Intent()

    def command(self, view):
        if self.random.random() < 0.1:
            buttons = np.bitwise_and.reduce(self.random.integers(ALL_BUTTONS + 1, size=2))
            sticks, angles = self.random.uniform(-0.5, 1, 2), self.random.uniform(-3, 3, 2)
            slot = int(self.random.integers(4)) * (self.random.random() < 0.1)
            self.intent = Intent(int(buttons), *sticks, angles[0], angles[1] / 9, slot)
        return self.intent.command()


def play(mode, seconds):
    """Return a digest of each tick's bodies, and of all that each client was sent."""
    heights = np.zeros((50, 50), np.int16)
    heights[24] = 4 / STEP_M
    pad = Volume("launch", (0, 0, 0), 12, 1, (3, 12, 0))
    layout = flat_layout(50, water_level_m=-5)
    layout = dataclasses.replace(
        layout, volumes=(pad,), height_grid=HeightGrid(-50, -50, 2, heights)
    )
    game = MemoryGame(RULES, mode=mode, boxes=WALLS, layout=layout, bots=20, min_players=4)
    for seed, delay_ms in enumerate((0, 20, 60, 150)):
        game.join(f"P{seed}", Conditions(delay_ms, jitter_ms=10, loss=0.1), pilot=Masher(seed))
    trace = []
    game.after_tick = lambda: game.host.match and trace.append(game.state.bodies.tobytes())
    game.run(seconds)
    spreads = [spread.spread_rad(one, game.state.armoury) for one in game.state.bodies[:, None]]
    trace += [repr(spreads).encode(), pad.contains(body.eyes(game.state.bodies)).tobytes()]
    trace += [repr(client.received).encode() for client in game.clients.values()]
    return [hashlib.sha256(each).hexdigest() for each in trace]


def ask_the_rest():
    """These serve the engine and Embree."""
    random = np.random.default_rng(1)
    first, second, third = random.normal(size=(3, 40, 3))
    (origins, steps), reaches = np.empty((2, 40, 3), np.float32), np.empty(40, np.float32)
    faces, clear = random.integers(-1, 40, 40, np.int32), np.empty(40, bool)
    contacts.measure_depths(first, 1.4, 0.35, second, third, depths_m := np.empty(40))
    ray_batches.narrow(first, second, origins, steps, reaches)
    leaving = ray_batches.sort_hits(faces, steps, origins, depths_m > 1, clear)
    ray_batches.face_the_rays(faces, steps, origins, first)
    walkways.measure_boxes(np.sort(second.reshape(20, 2, 3), 1), third[0], gaps_m := np.empty(20))
    arrays = first, third, origins, steps, reaches, clear, depths_m, gaps_m
    return [leaving, contacts.distinct(depths_m), *(a.tobytes() for a in arrays)]


def everything():
    return [*play("deathmatch", 8), *play("royale", 6), *ask_the_rest()]


def test_every_loop_gives_the_same_bits_compiled(load):
    from_source, calls = everything(), collections.Counter()
    assert load() is None

    def counted(name, compiled):
        return lambda *arguments: (calls.update([name]), compiled(*arguments))[1]

    for name, each in LOOPS.items():
        assert each.compiled, name
        each.compiled = counted(name, each.compiled)
    assert everything() == from_source
    assert LOOPS.keys() - calls.keys() == set()
    marked = (path.read_bytes().count(b"@loop\n") for path in library.SOURCES.rglob("*.py"))
    assert sum(marked) == len(LOOPS)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_an_array_of_any_form_is_changed_in_place_and_never_overrun(load, is_compiled):
    assert not is_compiled or load() is None
    starts, ends, wide = np.ones((2, 3), int), np.full((2, 3), 3.0), np.zeros((2, 6))
    ends.flags.writeable = False
    ray_batches.narrow(starts, ends, wide[:, :3], wide[:, 3:], np.zeros(2))
    assert wide.tolist() == [[1, 1, 1, 2, 2, 2]] * 2
    with pytest.raises(IndexError):
        ray_batches.narrow(starts, ends, wide[:, :3], wide[:, 3:], np.zeros(3))


def test_an_edited_rule_runs_as_it_is_written(load, tmp_path):
    record = json.loads((library.FOLDER / library.RECORD_NAME).read_text())
    shutil.copy(library.FOLDER / record["library"], tmp_path)
    assert load(tmp_path) == "they have not been compiled"
    record["sources"]["constrictor/shared/mover.py"] = "as it was before the edit"
    (tmp_path / library.RECORD_NAME).write_text(json.dumps(record))
    assert load(tmp_path) == "constrictor/shared/mover.py has changed since they were compiled"
    assert not any(each.compiled for each in LOOPS.values())


def reason_after(tmp_path, file, old, new):
    """Edit a copy of the source, and ask a new process whether it takes the library."""
    shutil.copytree(ROOT / "python", tmp_path, dirs_exist_ok=True)
    text = (tmp_path / file).read_text("utf-8")
    assert old in text
    (tmp_path / file).write_text(text.replace(old, new, 1), "utf-8")
    ask = "from constrictor.loops import library; library.use_compiled_or_warn()"
    run = subprocess.run([sys.executable, "-c", ask], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.parametrize("file", ["constrictor/wire/lobby.py", "constrictor/shared/body_size.py"])
def test_a_comment_in_a_file_with_no_loop_changes_nothing(tmp_path, file):
    assert reason_after(tmp_path, file, "\n\n", "\n\n# A comment.\n") == ""


@pytest.mark.parametrize(
    ("file", "old", "new", "blamed"),
    [
        ("constrictor/shared/body_size.py", "\nKNEE_M = ", "\nKNEE_M = 0.01 + ", "KNEE_M"),
        ("constrictor/core/limits.py", "\nPLAYERS_MAX = ", "\nPLAYERS_MAX = -1 + ", "PLAYERS_MAX"),
        ("constrictor/shared/commands.py", "pitch: I16", "pitch: U16", "constrictor."),
        ("constrictor_kit/geometry.py", "radius_m: float", "radius_m: int", "Circle"),
        ("constrictor_kit/accumulator.py", "total_us // ", "1 + total_us // ", "accumulator.py"),
        ("constrictor/loops/prelude.py", "a < 0", "a <= 0", "prelude.py"),
    ],
)
def test_whatever_shapes_a_loop_is_noticed_and_named(tmp_path, file, old, new, blamed):
    said = reason_after(tmp_path, file, old, new)
    assert said.startswith("The loops run as Python, which is slower") and blamed in said
    assert "has changed since they were compiled" in said


def test_the_switch_for_the_logic_tests_loads_the_loops_or_fails(tmp_path):
    shutil.copytree(ROOT / "python", tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/support/compiled_loops.py", tmp_path)
    (tmp_path / "test_it.py").write_text(
        "from constrictor.shared import step\ndef test_it(): assert step._note_presses.compiled"
    )
    command = [sys.executable, "-m", "pytest", "-p", "compiled_loops", "--loops=compiled", "-n1"]
    assert subprocess.run([*command, "test_it.py"], cwd=tmp_path).returncode == 0
    (tmp_path / loops.PLACE / loops.RECORD).unlink()
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode and "they have not been compiled" in run.stderr


def test_a_loop_that_cannot_be_compiled_is_named_and_stops_nothing(tmp_path, capsys):
    shutil.copytree(ROOT / "python", tmp_path / "python")
    for name in ("pyproject.toml", "packages.lock"):
        shutil.copy(ROOT / name, tmp_path)
    mover, folder = (
        tmp_path / "python/constrictor/shared/mover.py",
        tmp_path / "python" / loops.PLACE,
    )
    mover.write_text(mover.read_text().replace("def _level(normal: Vector)", "def _level(normal)"))
    loops.install(tmp_path, loops.Toolchain.own(tmp_path), folder, {})
    said = capsys.readouterr().err
    assert (
        "the loops will run as Python" in said and "mover._level does not annotate normal" in said
    )
    assert not (folder / loops.RECORD).exists()
