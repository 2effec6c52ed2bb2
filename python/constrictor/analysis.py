"""A recording's tables as numpy columns, with no engine, map or mod. See docs/match-data.md.

recording = read_recording("match.replay")
events = pandas.DataFrame(recording.events)
"""

import os
from functools import cached_property
from pathlib import Path

from constrictor.replay.container import RecordingError
from constrictor.replay.data_tables import Columns, Tabulator
from constrictor.replay.recording import Recording

__all__ = ["Columns", "MatchData", "RecordingError", "read_recording"]


class MatchData:
    """One match. A table is a dict of equally long arrays, and is made when it is first used."""

    def __init__(self, recording: Recording) -> None:
        header, self._tabulator = recording.header, Tabulator(recording)
        self.match = self._tabulator.match
        """As in the match log."""
        self.mode, self.map = header.mode, header.map
        self.unix_time_s = header.unix_time_s
        """When it began."""
        self.duration_s = (recording.last_tick - header.start_tick) / header.ticks_per_second
        self.is_complete = recording.is_complete
        """False if the recording was cut short before the match ended."""

    @cached_property
    def poses(self) -> Columns:
        """Everyone who is alive or due back, ten times a second."""
        return self._tabulator.poses()

    @cached_property
    def events(self) -> Columns:
        """Shots, damage, deaths and the like, in order of time."""
        return self._tabulator.events()

    @cached_property
    def players(self) -> Columns:
        """A row for each stay in the match. Its number is the other tables' `player_id`."""
        return self._tabulator.players()


def read_recording(path: str | os.PathLike[str]) -> MatchData:
    """Raises `OSError` if the file cannot be read, and `RecordingError` if it is not sound."""
    with Path(path).open("rb") as file:
        try:
            return MatchData(Recording(file))
        except RecordingError as error:
            raise RecordingError(f"{path} {error}") from None
