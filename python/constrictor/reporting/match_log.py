"""What the match logs of a server and a client share. A line is made without its times.

docs/hosting.md lists the events and their fields.
"""

from collections.abc import Iterator
from typing import Any

from constrictor.shared import zones
from constrictor.shared.events import Ended
from constrictor.shared.match_id import match_id
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.wire.messages import Started
from constrictor.world.layout import Layout
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Shrink, Timed

Line = dict[str, Any]
DATED_EVENTS = frozenset({"listening", "join", "leave", "chat", "match_start", "match_end"})
_LAST_OF_A_MATCH = frozenset({"match_end", "reconnecting", "left"})
"""A client that comes back into the match is told of its start again."""


class MatchTracker:
    """Gives the `match` of a `match_start` to each line that follows, until that match ends."""

    def __init__(self) -> None:
        self._match: str | None = None

    def take(self, line: Line) -> str | None:
        """Return the next line's match, which is written with its times and not as a field."""
        match: str | None = line.pop("match", self._match)
        self._match = None if line["event"] in _LAST_OF_A_MATCH else match
        return match


def start_line(started: Started, mode: str, layout: Layout) -> Line:
    match = match_id(started.match_number)
    return {"event": "match_start", "match": match, "mode": mode, "map": layout.name}


def shared_lines(entry: object) -> Iterator[Line]:
    match entry:
        case Shrink(phase=zones.STOPPED):
            yield {"event": "zone_stopped"}
        case Shrink():
            ends = {"from": list(entry.origin), "to": list(entry.target)}
            yield _timed("zone", entry) | {"phase": entry.phase} | ends
        case Flight() | Airdrop():
            ends = {"from": rounded(entry.origin), "to": rounded(entry.target)}
            yield _timed("plane" if isinstance(entry, Flight) else "airdrop", entry) | ends
        case OpenHill():
            yield _timed("hill", entry) | {
                "position": rounded(entry.centre),
                "radius": entry.radius_m,
            }
        case Ended():
            yield {"event": "match_end", "winners": list(entry.winners)}


def _timed(event: str, timed: Timed) -> Line:
    start, duration = timed.start_us / SECOND_US, timed.duration_us / SECOND_US
    return {"event": event, "start": start, "duration": duration}


def circle_field(circle: Circle | None) -> list[float] | None:
    return None if circle is None else rounded(circle)


def rounded(values: tuple[float, ...] | list[float]) -> list[float]:
    return [round(value, 3) for value in values]
