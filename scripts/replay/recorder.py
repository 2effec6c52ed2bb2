"""Records a server's matches, each to its own file. Packing and writing are done on a thread."""

import itertools
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from constrictor.match.match import MatchConfig
from constrictor.replay import retention
from constrictor.replay.capture import Entrant, RawBlock, RecordedMatch
from constrictor.replay.contents import Header
from constrictor.replay.transcript import transcribe
from constrictor.replay.writing import Writer
from constrictor.storage import files, pruning
from scripts.replay.this_build import this_build

BACKLOG_BLOCKS_MAX = 20
"""A minute of play. A disk that is further behind ends the recording."""
OPEN_FILES_MAX = 8
"""Being written at once. Each holds a thread, which a hung disk never gives back."""
WAIT_MAX_S = 30.0
_TOO_SLOW = "the disk is not keeping up"


class Recorder:
    """Raises OSError if nothing could be written there. A later failure ends only one recording."""

    def __init__(
        self, target: Path, *, may_wait: bool, bytes_max: int | None = None, is_quiet: bool = False
    ) -> None:
        """`may_wait` holds the match up for the disk, which is harmless on simulated time.

        `bytes_max` limits a folder, as each recording starts and ends.
        """
        self._bytes_max, self._is_quiet = bytes_max, is_quiet
        self._target, self._may_wait, self._build = target, may_wait, this_build()
        self._recordings: list[RecordingFile] = []
        if not _is_stream(target):
            files.check_writable(target)

    def record(
        self,
        config: MatchConfig,
        secret: bytes,
        start_tick: int,
        parties: dict[int, str],
        entrant: Callable[[int], Entrant],
    ) -> RecordedMatch | None:
        self._recordings = list(filter(RecordingFile.is_running, self._recordings))
        if len(self._recordings) >= OPEN_FILES_MAX:
            _complain(self._target, _TOO_SLOW)
            return None
        recording = RecordingFile(self._target, may_wait=self._may_wait, bytes_max=self._bytes_max)
        match = RecordedMatch(config, secret, start_tick, parties, entrant, recording.add)
        recording.start(match.header(int(time.time()), self._build), is_quiet=self._is_quiet)
        self._recordings.append(recording)
        return match

    def close(self) -> None:
        for recording in self._recordings:
            recording.finish()


class RecordingFile:
    """One match's file."""

    def __init__(self, target: Path, *, may_wait: bool, bytes_max: int | None = None) -> None:
        self._target, self._bytes_max = target, bytes_max
        self._path, self._may_wait, self._is_over = target, may_wait, False
        self._blocks: queue.Queue[RawBlock | None] = queue.Queue(BACKLOG_BLOCKS_MAX)

    def start(self, header: Header, *, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        self._thread = threading.Thread(target=self._run, args=(header,), daemon=True)
        self._thread.start()

    def is_running(self) -> bool:
        return self._thread.is_alive()

    def add(self, block: RawBlock | None) -> None:
        if not self._is_over:
            try:
                self._blocks.put(block, block=self._may_wait, timeout=WAIT_MAX_S)
            except queue.Full:
                self._fail(_TOO_SLOW)

    def finish(self) -> None:
        self.add(None)
        self._thread.join(0 if self._is_over else WAIT_MAX_S)

    def _run(self, header: Header) -> None:
        try:
            with self._create(header) as file:
                self._tidy()
                self._write(file, header)
            self._tidy()
        except OSError as error:
            self._fail(error.strerror or str(error))
        except OverflowError as error:
            self._fail(str(error))
        finally:
            self._is_over = True
            with suppress(queue.Empty):  # The match may be waiting to add one.
                while True:
                    self._blocks.get_nowait()

    def _tidy(self) -> None:
        if self._target.is_dir():
            retention.mark_newest(self._path)
        if self._bytes_max is not None:
            retention.trim(self._target, self._bytes_max)

    def _create(self, header: Header) -> BinaryIO:
        if _is_stream(self._path):
            return self._path.open("wb")
        self._path, file = files.create_first(self._names(header))
        pruning.hold(file)
        return file

    def _names(self, header: Header) -> Iterator[Path]:
        """In a folder the next second is tried, since any ending could be its owner's renaming."""
        target, is_folder = self._target, self._target.is_dir()
        for later in itertools.count():
            if is_folder:
                moment = time.localtime(header.unix_time_s + later)
                name = time.strftime(retention.MOMENT_FORMAT, moment)
                yield target / retention.automatic_name(name, header.mode)
            else:
                yield target.with_stem(f"{target.stem}-{later + 1}") if later else target

    def _write(self, file: BinaryIO, header: Header) -> None:
        writer = Writer(header)
        file.write(writer.opening)
        file.flush()
        if not self._is_quiet:
            print(f"Recording to {self._path}")
        while not self._is_over and (block := self._blocks.get()) is not None:
            file.write(writer.pack(transcribe(block, header.causes)))
            file.flush()
            if block.is_last:
                return

    def _fail(self, reason: str) -> None:
        self._is_over = True
        _complain(self._path, reason)


def _complain(path: Path, reason: str) -> None:
    print(f"constrictor: stopped recording to {path}: {reason}", file=sys.stderr)


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()
