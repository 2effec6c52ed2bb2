"""What the reader makes of files that are cut short, damaged, huge or not recordings at all."""

import io
import lzma
import sys
import tracemalloc

import msgpack
import numpy as np
import pytest

from benchmarks.forgery import read, rewritten
from constrictor.replay import aim, columns, container, contents
from constrictor.replay.columns import Column, Shape, pack_section, unpack_section
from constrictor.replay.container import RecordingError
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.writing import Writer
from constrictor.testing.box_world import flat_layout
from support import recordings
from support.recordings import FIXTURES, chunk_of, file_of, sections_of

DATA = (FIXTURES / "format_1.replay").read_bytes()
CHUNKS = sections_of(DATA)
ENDS = [sum(spans[-1]) for spans in container.find_chunks(io.BytesIO(DATA))]


def section_of(notes, entries, numbers=b""):
    index = msgpack.packb([notes, entries])
    return len(index).to_bytes(4, "little") + index + numbers


def test_tables_come_back_exactly():
    shapes, random = (
        {"t": Shape(wide=Column(-(2**52), 2**52), coarse=Column(-99, 9999, 16))},
        np.random.default_rng(1),
    )
    for wide in (
        random.integers(-(2**52), 2**52, 300),
        np.arange(300) ** 2,
        np.arange(300) % 256 - 128,
    ):
        table = shapes["t"].of_columns(wide=wide, coarse=random.uniform(0, 9000, 300))
        notes, tables = unpack_section(pack_section("note", {"t": table}, shapes), shapes)
        assert notes == "note" and tables["t"].tolist() == table.tolist()
        assert tables["t"]["wide"].tolist() == wide.tolist()


def test_a_later_release_may_add_tables_and_columns():
    byte = Column(0, 255)
    later = {"new": Shape(a=byte), "old": Shape(added=byte, kept=byte)}
    tables = {"new": later["new"].of_rows([9]), "old": later["old"].of_rows([(1, 2)])}
    _, found = unpack_section(
        pack_section(None, tables, later), {"old": Shape(kept=byte, gone=byte)}
    )
    assert found["old"].tolist() == [(2, 0)]


@pytest.mark.parametrize("gain", [1.0, 4.37, 14.563, 90.2])
def test_aim_is_stored_exactly_and_a_mouse_as_its_counts(gain):
    random, players = np.random.default_rng(2), np.repeat([0, 7, 8], [180, 1, 180])
    counts = np.rint(random.normal(0, 200 / gain, (2, len(players))))
    angles = np.rint(counts.cumsum(axis=1) * gain + 65_000.3).astype(np.int64)
    yaw, pitch = angles[0].astype(np.uint16), angles[1].astype(np.int16)
    shape, parts = contents.INPUT["commands"], aim.split_aim(players, yaw, pitch)
    table = shape.of_columns(**{name: parts.get(name, players * 0) for name in shape.names})
    assert [axis.tolist() for axis in aim.join_aim(table)] == [yaw.tolist(), pitch.tolist()]
    assert table["yaw_counts"][1:180].tolist() == counts[0, 1:180].tolist()
    assert np.count_nonzero(table["yaw_rest"]) < len(table) / 4


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["crash", "power cut"])
@pytest.mark.parametrize("extra", [0, 1, 19, 21, 500])
def test_a_file_cut_short_plays_up_to_its_last_whole_block(extra, tail):
    recording = read(DATA[: ENDS[2] + extra] + tail)
    replay_player = ReplayPlayer(recording, flat_layout())
    replay_player.advance(60_000_000)
    assert (recording.blocks, recording.is_complete) == (2, False)
    assert replay_player.now_us - replay_player.start_us == pytest.approx(6e6, abs=2e4)
    assert replay_player.view.phase == "playing" and len(replay_player.view.avatars)


def test_no_changed_byte_goes_unnoticed():
    for at in [*range(50), *range(ENDS[-2], ENDS[-2] + 24), *range(50, len(DATA), 211), -1]:
        data = bytearray(DATA)
        data[at] ^= 0x10
        with pytest.raises(RecordingError):
            read(data)


def bomb():
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 4096}]
    packed = lzma.compress(bytes(1 << 20), lzma.FORMAT_RAW, filters=filters)
    return container.OPENING + chunk_of(packed[:-1] * 1000 + b"\0", b"", b"")


def with_story(entries, numbers=b"", blocks=1):
    story = section_of({"ticks": 180, "names": []}, entries, numbers)
    return file_of(CHUNKS[:1]) + container.pack_chunk([story, b"", b""]) * blocks


REFUSALS = {
    "is empty": lambda: b"",
    "is not a Constrictor recording": lambda: b"\x89PNG\r\n\x1a\n" + bytes(99),
    "is in format 4, and this release reads formats 1 to 3": lambda: container.SIGNATURE + b"\4\0",
    "cut short before anything": lambda: DATA[: ENDS[0] + 30],
    "unfinished or too large": bomb,
    "does not unpack": lambda: container.OPENING + chunk_of(b"\x7f" * 9, b"", b""),
    "index is too large": lambda: file_of([[b"\xff" * 8, b"", b""]]),
    "index is malformed": lambda: file_of([[b"\5\0\0\0\xdd\x7f\xff\xff\xff", b"", b""]]),
    "table of items is too large": lambda: with_story(
        {"items": [10**6, 0, "row", b"\0", b"\0"]}, bytes(10**6)
    ),
    "player is out of range": lambda: with_story(
        {"winners": [1, 0, "player", b"\0", b"\x08"]}, b"\2"
    ),
    "block . has .* that cannot be": lambda: file_of([CHUNKS[0], *CHUNKS[2:]]),
    "is longer than a recording can be": lambda: with_story({}, blocks=contents.BLOCKS_MAX + 1),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_bad_file_is_refused_with_the_reason_in_little_memory(reason):
    data = REFUSALS[reason]()
    tracemalloc.start()
    try:
        with pytest.raises(RecordingError, match=reason):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < 4 * container.SECTION_BYTES_MAX
    finally:
        tracemalloc.stop()


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("w+b") as file:
        file.write(DATA)
        file.truncate(container.FILE_BYTES_MAX + 1)
        with pytest.raises(RecordingError, match="is over 1 GiB"):
            Recording(file)


def test_the_writer_stops_before_the_reader_would_refuse(monkeypatch):
    recording = read(data := rewritten(DATA))  # Today's format has more columns to count.
    everything = sum(len(chunk[0]) for chunk in recordings.sections_of(data)[1:])
    everything += sum(table.nbytes for table in recording.story.values())
    monkeypatch.setattr(contents, "STORY_BYTES_MAX", everything)
    with pytest.raises(RecordingError, match="holds more than a recording can"):
        read(data)
    writer = Writer(recording.header)
    parts = [writer.opening]
    with pytest.raises(OverflowError):
        parts.extend(writer.pack(recording.block(number)) for number in range(recording.blocks))
    assert read(b"".join(parts)).blocks == len(parts) - 1 > 0


def test_the_busiest_block_fits():
    assert (
        contents.SLOTS * 2 * 180 * len(contents.INPUT["commands"].names) < columns.VALUES_MAX * 0.9
    )


def test_text_in_a_file_stays_plain():
    def edit(block):
        object.__setattr__(block.notes, "names", ("\x1b[2J\n{0}%s",) * len(block.notes.names))

    recording = read(rewritten(DATA, edit, map="\x1b]0;x\x07\n", build={"\r": "\0"}))
    assert set(recording.names) == {"[2J {0}%s"}
    assert (recording.header.map, recording.header.build) == ("]0;x", {"": ""})


def test_fuzzed_files_are_read_or_refused():
    outcomes = recordings.fuzz_reader(DATA[: ENDS[1]], flat_layout(), seed=1, files=40)
    assert min(outcomes["accepted"], outcomes["refused"]) >= 5


def test_a_python_without_lzma_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "lzma", None)
    with pytest.raises(OSError, match="built without its lzma module"):
        read(DATA)
