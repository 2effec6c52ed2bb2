"""What a tournament and its workers tell each other: a line of JSON each.

A worker's lines share a pipe with whatever its bots print, so each starts with a mark.
"""

import json
from typing import NamedTuple, TypeAlias

from constrictor.tournament.contenders import Contender
from constrictor.tournament.results import MatchResult, Showing
from constrictor.tournament.schedule import Fixture

LINE_CHARS_MAX = 1024**2
_MARK = "\x1econstrictor "


class PlayOrder(NamedTuple):
    fixture: Fixture
    contenders: list[Contender]
    recording: str
    seconds_max: float
    benched: list[tuple[int, str]]
    """Entrants that must stand still, and why."""


class WorkerLoading(NamedTuple):
    text: str


class WorkerReady(NamedTuple):
    game: str


class WorkerRefusal(NamedTuple):
    """No worker could go on."""

    problem: str


Report: TypeAlias = WorkerLoading | WorkerReady | WorkerRefusal | MatchResult
_KINDS = {
    k.__name__: k for k in (PlayOrder, WorkerLoading, WorkerReady, WorkerRefusal, MatchResult)
}


def encode(message: PlayOrder | Report) -> str:
    return f"{_MARK}{json.dumps([type(message).__name__, message])}\n"


def decode(line: str) -> tuple[str, PlayOrder | Report | None]:
    """Return any other text that is on the line, and its message."""
    text, mark, rest = line.rpartition(_MARK)
    if not mark:
        return line, None
    try:
        kind, fields = json.loads(rest)
        message: PlayOrder | Report = _KINDS[kind](*fields)
    except (ValueError, TypeError, KeyError):
        return line, None
    if isinstance(message, MatchResult):
        message = message._replace(showings=[Showing(*each) for each in message.showings])
    elif isinstance(message, PlayOrder):
        contenders = [Contender(*each) for each in message.contenders]
        message = message._replace(fixture=Fixture(*message.fixture), contenders=contenders)
    return text and f"{text}\n", message
