"""Shares a tournament's matches out among its workers, and replaces those that die."""

import itertools
import queue
import time
from argparse import Namespace
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from constrictor.tournament.messages import PlayOrder, Report, WorkerReady, WorkerRefusal
from constrictor.tournament.results import MatchResult
from scripts.tournament.folder import TournamentFolder
from scripts.tournament.worker_process import Reports, WorkerProcess

WAIT_S = 0.1
_REPORTS_MAX = 4096
_UNEXPLAINED_DEATHS_MAX = 3
"""In a row, outside any bot's code."""


class WorkerPool:
    def __init__(
        self, options: Namespace, orders: Sequence[PlayOrder], folder: TournamentFolder
    ) -> None:
        self._options, self._waiting, self._folder = options, deque(orders), folder
        self._reports: Reports = queue.Queue(_REPORTS_MAX)
        self._workers: list[WorkerProcess] = []
        self._pulses = TemporaryDirectory(prefix="constrictor-", ignore_cleanup_errors=True)
        self._serials, self._unexplained_deaths = itertools.count(), 0
        self._jobs = 1
        """Until one has loaded the map: it alone bakes it, or says what is wrong with the game."""

    def work(self) -> Iterator[Report]:
        """Wait a moment, and yield what has been reported. Raises OSError."""
        self._deal()
        began_s = time.monotonic()
        yield from self._take_reports(WAIT_S)
        waited_s = min(time.monotonic() - began_s, WAIT_S)  # Time spent suspended is no hang.
        for worker in list(self._workers):
            if ending := worker.ending(waited_s):
                yield from self._take_reports(0)
                yield from self._replace(worker, ending)

    def close(self) -> None:
        """End every worker, and remove the recordings of matches that were not finished."""
        for worker in self._workers:
            worker.stop()
        for worker in list(self._workers):
            self._remove(worker)
        self._pulses.cleanup()

    def _deal(self) -> None:
        for worker in self._workers:
            if worker.is_ready and not worker.order and self._waiting:
                worker.play(self._waiting.popleft())
        unfinished = len(self._waiting) + sum(bool(worker.order) for worker in self._workers)
        while len(self._workers) < min(self._jobs, unfinished):
            pulse = Path(self._pulses.name, str(next(self._serials)))
            self._workers.append(WorkerProcess(self._options, pulse, self._reports, self._folder))

    def _take_reports(self, wait_s: float) -> Iterator[Report]:
        with suppress(queue.Empty):
            while True:
                worker, report = self._reports.get(timeout=wait_s)
                if isinstance(report, WorkerReady):
                    worker.is_ready, self._jobs = True, self._options.jobs
                elif isinstance(report, MatchResult):
                    worker.order, self._unexplained_deaths = None, 0
                wait_s = 0
                yield report

    def _replace(self, worker: WorkerProcess, ending: str) -> Iterator[Report]:
        """Play its match again, with the bot that was running at its death standing still."""
        order, culprit = worker.order, worker.pulse.acting
        self._remove(worker)
        if order and culprit is not None:
            error = f"{order.contenders[culprit].source}: its process {ending}"
            order = order._replace(benched=[*order.benched, (culprit, error)])
        else:
            self._unexplained_deaths += 1
        if order:
            self._waiting.appendleft(order)
        if self._unexplained_deaths >= _UNEXPLAINED_DEATHS_MAX:
            words = "".join(f"\n  | {line}" for line in worker.last_lines)
            yield WorkerRefusal(f"its workers keep dying, and the last {ending}.{words}")

    def _remove(self, worker: WorkerProcess) -> None:
        worker.wait()
        worker.pulse.close()
        self._workers.remove(worker)
        if worker.order:
            with suppress(OSError):
                Path(worker.order.recording).unlink()
