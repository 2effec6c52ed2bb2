"""Reads a recording. Whatever the bytes are, it answers with checked data or `RecordingError`."""

import dataclasses
from collections.abc import Mapping
from typing import BinaryIO, TypeVar

import numpy as np

from constrictor.core import schema
from constrictor.core.arrays import Records
from constrictor.core.text import NAME_CHARS_MAX, plain_line
from constrictor.core.ticks import Count
from constrictor.replay import container, contents
from constrictor.replay.columns import Shape, Tables, unpack_section
from constrictor.replay.container import Extent, RecordingError, damaged
from constrictor.replay.contents import INPUT, MOTION, STORY, Block, Header, Notes
from constrictor_kit.timed import SECOND_US

Plain = TypeVar("Plain", Header, Notes)
_TOO_SHORT = "was cut short before anything had happened"
_WORD_CHARS_MAX = 100


def read_header(file: BinaryIO) -> Header:
    """Read no more than is needed to say what a recording is of."""
    for spans in container.find_chunks(file):
        notes, _ = unpack_section(container.read_section(file, spans[0]), {})
        header = _build(Header, notes)
        return dataclasses.replace(
            header,
            mode=_plain(header.mode),
            map=_plain(header.map),
            build={_plain(part): _plain(version) for part, version in header.build.items()},
            causes=tuple(map(_plain, header.causes)),
        )
    raise RecordingError(_TOO_SHORT)


class Recording:
    """The header and the story are read at once. The rest stays in the file until it is needed."""

    def __init__(self, file: BinaryIO) -> None:
        self.header, self._file = read_header(file), file
        self._spans: list[list[Extent]] = []
        for spans in container.find_chunks(file):
            self._spans.append(spans)
            if len(self._spans) > 1 + contents.BLOCKS_MAX:
                raise RecordingError("is longer than a recording can be")
        del self._spans[0]
        if not self._spans:
            raise RecordingError(_TOO_SHORT)
        self.blocks = len(self._spans)
        self.names: list[str] = []
        """One for each row of the story's `arrivals`."""
        self.words: list[str] = []
        """What the story's `entities` number their kinds and labels by."""
        self._ticks: list[int] = []
        self.story = self._read_story()
        """Each table of the whole match, in order of tick."""
        self.last_tick = self.header.start_tick + sum(self._ticks) - 1
        self.start_us, self.end_us = map(self.time_us, (self.header.start_tick, self.last_tick))
        self.is_complete = len(self.story["winners"]) > 0
        self.deaths: Records = self.story["falls"][self.story["falls"]["knocked_down"] == 0]

    def time_us(self, tick: Count) -> Count:
        return tick * SECOND_US // self.header.ticks_per_second

    def tick_at(self, time_us: int) -> int:
        return ((time_us + 1) * self.header.ticks_per_second - 1) // SECOND_US

    def first_tick(self, block: int) -> int:
        return self.header.start_tick + block * self.header.block_ticks

    def block_at(self, tick: int) -> int:
        block = (tick - self.header.start_tick) // self.header.block_ticks
        return max(min(block, self.blocks - 1), 0)

    def motion(self, block: int) -> Tables:
        return self._read_tables(block, 1, MOTION)

    def block(self, block: int) -> Block:
        notes, story = unpack_section(self._section(block, 0), STORY)
        inputs = self._read_tables(block, 2, INPUT)
        return Block(_build(Notes, notes), story, self.motion(block), inputs)

    def _section(self, block: int, section: int) -> bytes:
        return container.read_section(self._file, self._spans[block][section])

    def _read_tables(self, block: int, section: int, shapes: Mapping[str, Shape]) -> Tables:
        _, tables = unpack_section(self._section(block, section), shapes)
        self._check(block, tables)
        return tables

    def _read_story(self) -> Tables:
        parts: dict[str, list[bytes]] = {name: [] for name in STORY}
        size = 0
        for block in range(self.blocks):
            section = self._section(block, 0)
            data, tables = unpack_section(section, STORY)
            notes = _build(Notes, data)
            size += contents.story_bytes(section, notes, tables)
            if size > contents.STORY_BYTES_MAX:
                raise RecordingError("holds more than a recording can")
            missing, is_last = self.header.block_ticks - notes.ticks, block == self.blocks - 1
            if missing < 0 or (not is_last and (missing or len(tables["winners"]))):
                raise damaged(f"block {block} is out of place")
            if len(notes.names) != len(tables["arrivals"]):
                raise damaged(f"block {block} has players without names")
            self._number_words(block, tables["entities"], notes.words)
            self._ticks.append(notes.ticks)
            self._check(block, tables)
            self.names += [plain_line(name, NAME_CHARS_MAX) for name in notes.names]
            for name, table in tables.items():
                parts[name].append(table.tobytes())
        story = {
            name: np.frombuffer(b"".join(parts.pop(name)), STORY[name].dtype) for name in STORY
        }
        if any((np.diff(table["tick"]) < 0).any() for table in story.values()):
            raise damaged("its events are out of order")
        return story

    def _number_words(self, block: int, entities: Records, words: tuple[str, ...]) -> None:
        """Turn a block's own numbers for its words into the whole recording's."""
        for column in ("kind_word", "label_word"):
            if (entities[column][entities["exists"] > 0] >= len(words)).any():
                raise damaged(f"block {block} has entities without words")
            entities[column] += len(self.words)
        self.words += words

    def _check(self, block: int, tables: Tables) -> None:
        first = self.first_tick(block)
        for name, table in tables.items():
            if len(table) and not self._fits(table, first - 1, first + self._ticks[block] - 1):
                raise damaged(f"block {block} has {name} that cannot be")

    def _fits(self, table: Records, first_tick: int, last_tick: int) -> bool:
        for column in table.dtype.names or ():
            words = {"item": self.header.items, "weapon": self.header.items}
            listed = (words | {"cause": self.header.causes}).get(column.partition("_")[0])
            if listed is not None and table[column].max() >= len(listed):
                return False
        return bool(table["tick"].min() >= first_tick and table["tick"].max() <= last_tick)


def _plain(text: str) -> str:
    return plain_line(text, _WORD_CHARS_MAX)


def _build(shape: type[Plain], data: object) -> Plain:
    """Skip the keys that a later release has added."""
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key in shape.__annotations__}
    try:
        return schema.build(shape, data)
    except schema.ValidationError as error:
        raise damaged(_plain(str(error))) from None
