"""Makes recordings in memory, and alters them as a forger or a later release would."""

import io
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.forgery import read, rewritten
from constrictor.analysis import MatchData
from constrictor.match.mechanics import pure_mechanics
from constrictor.replay import container, contents
from constrictor.replay.capture import RecordedMatch
from constrictor.replay.container import RecordingError
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.report import read_routes
from constrictor.replay.transcript import transcribe
from constrictor.replay.verification import Mismatch, verify
from constrictor.replay.writing import Writer
from constrictor.testing.box_world import BoxWorld
from support.fuzzing import SPLICES

FIXTURES = Path(__file__).parents[1] / "recordings"
BUILD = {"simulation code": "abc"}


def record(game):
    """Have a `MemoryGame` record its matches. Return the list that gains a file for each."""
    files = []

    def recorder(*arguments):
        def deliver(take):
            file.write(writer.pack(transcribe(take, header.causes)))

        match = RecordedMatch(*arguments, deliver)
        header = match.header(1_800_000_000, BUILD)
        writer, file = Writer(header), io.BytesIO()
        file.write(writer.opening)
        files.append(file)
        return match

    game.recorder = recorder
    return files


def sections_of(data):
    """Return each chunk's sections, unpacked."""
    file = io.BytesIO(data)
    chunks = list(container.find_chunks(file))
    return [[container.read_section(file, span) for span in spans] for spans in chunks]


def file_of(chunks):
    return container.OPENING + b"".join(map(container.pack_chunk, chunks))


def chunk_of(*packed):
    """Frame sections that are packed already, or claim to be."""
    sizes = np.array([*map(len, packed), zlib.crc32(b"".join(packed))], "<u4").tobytes()
    return sizes + zlib.crc32(sizes).to_bytes(4, "little") + b"".join(packed)


def fuzz_reader(data, layout, seed, files, verified_share=0.0):
    """Put damaged files through all that reads one. Any other exception than a refusal is a fault.

    Most damage is done under the checksums, which would otherwise stop nearly all of it.
    """
    random, outcomes = np.random.default_rng(seed), Counter()
    chunks = sections_of(data)
    packed = [container.pack_chunk(chunk) for chunk in chunks]
    for _ in range(files):
        way, number = random.random(), int(random.integers(len(chunks)))
        if way < 0.1:
            damaged = _mutate(random, data)
        elif way < 0.35:
            damaged = rewritten(data, lambda block: _push_to_limits(random, block))
        else:
            chunk, section = list(chunks[number]), int(random.integers(3)) * (number > 0)
            chunk[section] = _mutate(random, chunk[section])
            parts = [*packed[:number], container.pack_chunk(chunk), *packed[number + 1 :]]
            damaged = container.OPENING + b"".join(parts)
        try:
            _use(read(damaged), layout, random, random.random() < verified_share)
            outcomes["accepted"] += 1
        except (RecordingError, Mismatch):
            outcomes["refused"] += 1
    return outcomes


def _mutate(random, data):
    data = bytearray(data)
    for _ in range(random.integers(1, 4)):
        # The index is at the front, and is where a byte changes most.
        at, way = int(random.integers(len(data)) * random.random()), random.random()
        if way < 0.8:
            data[at] = random.integers(256)
        elif way < 0.9:
            del data[at : at + int(random.integers(1, 12))]
        else:
            splice = SPLICES[random.integers(len(SPLICES))]
            data[at : at + len(splice)] = splice
    return bytes(data)


def _push_to_limits(random, block):
    tables = block.story | block.motion | block.input
    shapes = contents.STORY | contents.MOTION | contents.INPUT
    for name in random.choice([name for name in tables if len(tables[name])], 3):
        shape, column = shapes[name], int(random.integers(len(shapes[name].names)))
        if shape.names[column] != "tick":
            rows = random.random(len(tables[name])) < 0.5
            limits = shape.lows[column], shape.highs[column]
            tables[name][shape.names[column]][rows] = random.choice(limits, rows.sum())


def _use(recording, layout, random, verifies):
    replay_player = ReplayPlayer(recording, layout)
    read_routes(recording)
    data = MatchData(recording)
    for table in (data.poses, data.events, data.players):
        assert len(set(map(len, table.values()))) == 1
    for time_us in random.integers(replay_player.start_us, replay_player.end_us + 1, 2).tolist():
        replay_player.seek(time_us)
        replay_player.follow_next(1)
        replay_player.find_kill(1)
        replay_player.advance(4_000_000)
        view = replay_player.view
        assert np.isfinite(view.avatars["position"]).all() and np.isfinite(view.position).all()
        assert (view.avatars["weapon"] < len(view.armoury.weapons)).all()
        assert (view.items["kind"] < len(view.armoury.item_names)).all()
    if verifies:
        list(verify(recording, layout, BoxWorld(), pure_mechanics(), BUILD))
