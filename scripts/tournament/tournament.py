"""The `tournament` command: checks what it can, has workers play, and gives the table."""

import json
import os
import secrets
from argparse import Namespace
from pathlib import Path

from constrictor.mods.faults import ModError
from constrictor.storage import files
from constrictor.tournament import schedule, table
from constrictor.tournament.contenders import enter
from constrictor.tournament.messages import (
    PlayOrder,
    Report,
    WorkerLoading,
    WorkerReady,
    WorkerRefusal,
)
from constrictor.tournament.results import MatchResult
from godot import OS, Node, exposed
from scripts.system.process import fail, on_stop_signal, pace_by_hand
from scripts.tournament.folder import TournamentFolder
from scripts.tournament.pool import WorkerPool
from scripts.tournament.progress_bar import ProgressBar
from scripts.tournament.worker_process import usable_cores

EXIT_FAILED, EXIT_REFUSED, EXIT_INTERRUPTED = 1, 2, 130
_SPARRING_PARTNER = "normal"
_SEEDS = 10**6
_SHOWN_FLAGS = ("matches", "players", "seed", "jobs")


@exposed
class Tournament(Node):
    options: Namespace

    def _ready(self) -> None:
        self._is_interrupted = self._has_begun = False
        self._results: list[MatchResult] = []
        self._failing: set[int] = set()
        on_stop_signal(lambda: setattr(self, "_is_interrupted", True))
        try:
            self._prepare(self.options)
        except (ModError, OSError) as error:
            fail(self, _in_words(error), EXIT_REFUSED)
        pace_by_hand()

    def _prepare(self, options: Namespace) -> None:
        if options.json:
            files.check_replaceable(options.json)
        if len(options.entrants) == 1:
            print(f"There is one entrant, so it plays against {_SPARRING_PARTNER}.")
            options.entrants.append(_SPARRING_PARTNER)
        self._contenders = enter(options.entrants)
        count = len(self._contenders)
        options.matches = options.matches or schedule.usual_matches(count)
        options.players = options.players or schedule.usual_players(count)
        options.jobs = min(options.jobs or usable_cores(), options.matches)
        options.seed = secrets.randbelow(_SEEDS) if options.seed is None else options.seed
        options.record = options.record or Path(OS.get_user_data_dir(), "tournaments")
        self._folder = folder = TournamentFolder(options.record, options.matches)
        limit_s = options.minutes * 60
        orders = [
            PlayOrder(fixture, self._contenders, str(folder.recording(fixture.number)), limit_s, [])
            for fixture in schedule.schedule(count, options.players, options.matches, options.seed)
        ]
        self._pool, self._bar = WorkerPool(options, orders, folder), ProgressBar(options.matches)

    def _process(self, delta: float) -> None:
        try:
            for report in self._pool.work():
                # Ctrl-C reaches the workers too, and their deaths are then no fault.
                if isinstance(report, WorkerRefusal) and not self._is_interrupted:
                    self._finish(report.problem, EXIT_FAILED if self._has_begun else EXIT_REFUSED)
                    return
                self._take(report)
        except OSError as error:
            self._finish(_in_words(error), EXIT_FAILED)
            return
        except Exception:  # It would only fail again in the next frame.
            self._finish("the tournament has met a fault, and stops", EXIT_FAILED)
            raise
        if len(self._results) == self.options.matches:
            self._bar.show(len(self._results))
            self._finish()
        elif self._is_interrupted:
            self._finish("interrupted", EXIT_INTERRUPTED)
        elif self._has_begun:
            self._bar.show(len(self._results))

    def _take(self, report: Report) -> None:
        options = self.options
        if isinstance(report, WorkerLoading) and not self._has_begun:
            print(report.text)
        elif isinstance(report, WorkerReady) and not self._has_begun:
            self._has_begun = True
            flags = (f"--{flag} {getattr(options, flag)}" for flag in _SHOWN_FLAGS)
            print(f"Playing {report.game}, with", *flags)
        elif isinstance(report, MatchResult):
            self._results.append(report)
            self._folder.keep_match(table.match_entry(self._contenders, report))
            for showing in report.showings:
                if showing.error and showing.entrant not in self._failing:
                    self._failing.add(showing.entrant)
                    self._bar.clear()
                    name = self._contenders[showing.entrant].name
                    print(f"{name} was stopped in match {report.number}. {showing.error}")

    def _finish(self, problem: str = "", code: int = 0) -> None:
        """Whatever ended it, the matches that were finished count."""
        self.set_process(False)
        self._bar.clear()
        self._pool.close()
        self._folder.remove_if_empty()
        try:
            if self._results:
                self._report(sorted(self._results))
        except OSError as error:
            problem, code = f"cannot write {self.options.json}: {error.strerror}", EXIT_FAILED
        if code:
            fail(self, problem, code)
        else:
            self.get_tree().quit()

    def _report(self, results: list[MatchResult]) -> None:
        rows, folder = table.table_of(self._contenders, results), self._folder
        print("", *table.table_lines(rows), "", *table.remarks(rows, results), sep="\n")
        for row in rows:
            if "#" in row["name"]:
                print(f"{row['name']} is {row['entrant']}")
        pace = f"{60 * len(results) / self._bar.elapsed_s:.1f} a minute"
        print(f"Played {len(results)} of {self.options.matches} matches, at {pace}.")
        if folder.output.exists():
            print(f"What was printed is in {folder.output}")
        first = str(folder.recording(results[0].number))
        print("Each match is recorded, and listed in matches.jsonl beside it. To watch one:")
        print(
            " ",
            os.environ.get("CONSTRICTOR_COMMAND", "constrictor"),
            "replay",
            f'"{first}"' if " " in first else first,
        )
        if self.options.json:
            files.replace(self.options.json, json.dumps(rows, indent=2).encode() + b"\n")


def _in_words(error: ModError | OSError) -> str:
    if isinstance(error, OSError):
        return f"cannot write {error.filename}: {error.strerror}" if error.filename else str(error)
    return str(error)
