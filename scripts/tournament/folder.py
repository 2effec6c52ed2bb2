"""The folder that one tournament writes: recordings, a line for each match, and bots' output."""

import itertools
import json
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from constrictor.replay import retention

OUTPUT_BYTES_MAX = 16 * 1024**2


class TournamentFolder:
    def __init__(self, parent: Path, matches: int) -> None:
        """Make one that no other tournament has had. Raises OSError."""
        parent.mkdir(parents=True, exist_ok=True)
        moment = time.strftime(retention.MOMENT_FORMAT)
        for copy in itertools.count(1):
            self.path = parent / (f"{moment}-{copy}" if copy > 1 else moment)
            with suppress(FileExistsError):
                self.path.mkdir()
                break
        self.output = self.path / "output.txt"
        self._digits, self._output_bytes, self._lock = len(str(matches)), 0, threading.Lock()

    def recording(self, number: int) -> Path:
        return self.path / f"match-{number:0{self._digits}}{retention.SUFFIX}"

    def keep_match(self, entry: dict[str, Any]) -> None:
        """Raises OSError."""
        with (self.path / "matches.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(entry | {"recording": self.recording(entry["match"]).name}), file=file)

    def keep_output(self, number: int, text: str) -> None:
        """Call from any thread. Match 0 is a worker's start."""
        data = f"[{f'match {number}' if number else 'start'}] {text}".encode()
        with self._lock, suppress(OSError):
            if self._output_bytes <= OUTPUT_BYTES_MAX:
                self._output_bytes += len(data)
                is_full = self._output_bytes > OUTPUT_BYTES_MAX
                with self.output.open("ab") as file:
                    file.write(b"The rest is left out.\n" if is_full else data)

    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.path.rmdir()
