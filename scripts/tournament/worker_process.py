"""A tournament's end of one worker."""

import os
import queue
import subprocess
import sys
import threading
from argparse import Namespace
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from constrictor.config.command_line import MOD_ENVIRONMENT
from constrictor.tournament import messages
from constrictor.tournament.messages import PlayOrder, Report
from scripts.maps import catalogue
from scripts.system.child_processes import game_command, start_child
from scripts.tournament.folder import TournamentFolder
from scripts.tournament.pulse import Pulse

SILENCE_MAX_S = 120.0
"""With no tick played. The watchdog stops most hangs far sooner, but on Windows not all."""
_EXIT_WAIT_S = 3.0
_LAST_LINES, _LAST_LINE_CHARS = 12, 300
_VARIABLES = {
    **MOD_ENVIRONMENT,
    "OPENBLAS_NUM_THREADS": "1",  # Every core has a worker already.
    "MALLOC_ARENA_MAX": "1",
}

Reports: TypeAlias = "queue.Queue[tuple[WorkerProcess, Report]]"


class WorkerProcess:
    def __init__(
        self, options: Namespace, pulse: Path, reports: Reports, folder: TournamentFolder
    ) -> None:
        """Raises OSError."""
        self.pulse, self._reports, self._folder = Pulse(pulse, is_new=True), reports, folder
        self.order: PlayOrder | None = None
        self.is_ready = False
        self.last_lines: deque[str] = deque(maxlen=_LAST_LINES)
        self._seen_tick, self._silent_s = 0, 0.0
        self._process = start_child(game_command(*_arguments(options, pulse)), _VARIABLES)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def play(self, order: PlayOrder) -> None:
        self.order, self._silent_s = order, 0.0
        self.pulse.set_tick(0)
        assert self._process.stdin is not None
        with suppress(OSError):  # `ending` will say that it has died.
            self._process.stdin.write(messages.encode(order))
            self._process.stdin.flush()

    def ending(self, elapsed_s: float) -> str:
        """Say how it has ended, if it has. One that has been stuck for too long is ended."""
        is_stuck = self.order is not None and self.pulse.tick == self._seen_tick
        self._seen_tick, self._silent_s = self.pulse.tick, (self._silent_s + elapsed_s) * is_stuck
        if self._silent_s > SILENCE_MAX_S:
            self.wait()
            return f"hung for {SILENCE_MAX_S:.0f} s"
        if (code := self._process.poll()) is None:
            return ""
        self._reader.join(_EXIT_WAIT_S)
        return f"ended on signal {-code}" if code < 0 else f"ended with code {code}"

    def stop(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        """End it. One that does not heed the end of its input is killed."""
        self.stop()
        try:
            self._process.wait(_EXIT_WAIT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join(_EXIT_WAIT_S)

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            while line := pipe.readline(messages.LINE_CHARS_MAX):
                text, message = messages.decode(line)
                if text:
                    self.last_lines.append(text.rstrip()[:_LAST_LINE_CHARS])
                    self._folder.keep_output(self.order.fixture.number if self.order else 0, text)
                if message is not None and not isinstance(message, PlayOrder):
                    self._reports.put((self, message))


def usable_cores() -> int:
    """Count those that this process is allowed, which in a container may be few of them."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
        with suppress(OSError, ValueError):  # With no quota, it reads "max".
            quota_us, period_us = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
            cores = min(cores, -(-quota_us // period_us))
    return cores


def _arguments(options: Namespace, pulse: Path) -> list[str]:
    """Every path is whole, since an exported build's child starts in another folder."""
    flags = {
        "mode": options.mode,
        "map": options.map and catalogue.source_of(options.map),
        "config": options.config,
        "bots": options.players,
        "record": options.record,
        "tournament-worker": pulse,
    }
    chosen = [f"--{flag}={value}" for flag, value in flags.items() if value]
    return ["server", "--min-players=0", *chosen, *(f"--mod={mod}" for mod in options.mod)]
