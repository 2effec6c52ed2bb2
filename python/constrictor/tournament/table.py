"""A tournament's outcome: its rows, which are also its JSON, and the same in words."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, TypedDict

from constrictor.tournament.contenders import Contender
from constrictor.tournament.ratings import rate
from constrictor.tournament.results import MatchResult

_DIGITS = 3
_BAR_CHARS = 30


class TableRow(TypedDict):
    name: str
    entrant: str
    rating: float
    uncertainty: float
    matches: int
    wins: int
    kills: int
    deaths: int
    place: float | None
    errors: int
    ahead_of: list[str]


def table_of(contenders: Sequence[Contender], results: Sequence[MatchResult]) -> list[TableRow]:
    """Return a row for each entrant, best first."""
    ratings, rows = rate(len(contenders), results), []
    showings = [showing for result in results for showing in result.showings]
    for entrant, (contender, rating) in enumerate(zip(contenders, ratings, strict=True)):
        own = [showing for showing in showings if showing.entrant == entrant]
        row = TableRow(
            name=contender.name,
            entrant=contender.source,
            rating=round(rating.mean, _DIGITS),
            uncertainty=round(rating.uncertainty, _DIGITS),
            matches=len(own),
            wins=sum(showing.has_won for showing in own),
            kills=sum(showing.kills for showing in own),
            deaths=sum(showing.deaths for showing in own),
            place=round(fmean(showing.place for showing in own), _DIGITS) if own else None,
            errors=sum(bool(showing.error) for showing in own),
            ahead_of=[c.name for c, r in zip(contenders, ratings, strict=True) if rating.leads(r)],
        )
        rows.append(row)
    return sorted(rows, key=lambda row: -row["rating"])


def match_entry(contenders: Sequence[Contender], result: MatchResult) -> dict[str, Any]:
    """Return a match as JSON, with its entrants best first."""
    entrants = [
        {"name": contenders[showing.entrant].name, "place": round(showing.place, _DIGITS)}
        | {"won": showing.has_won, "kills": showing.kills, "deaths": showing.deaths}
        | {"error": showing.error or None}
        for showing in sorted(result.showings, key=lambda showing: showing.rank)
    ]
    course = {"seconds": round(result.seconds, 1), "stopped": result.was_stopped}
    return {"match": result.number, "round": result.round, **course, "entrants": entrants}


def table_lines(rows: Sequence[TableRow]) -> list[str]:
    cells = [["Name", "Rating", "Matches", "Wins", "Kills", "Deaths", "Place", "Errors"]]
    for row in rows:
        rating = f"{row['rating']:.1f} +/- {row['uncertainty']:.1f}"
        counts = row["matches"], row["wins"], row["kills"], row["deaths"]
        place = "-" if row["place"] is None else f"{row['place']:.1f}"
        cells.append([row["name"], rating, *map(str, counts), place, str(row["errors"])])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for name, *rest in cells
    ]


def remarks(rows: Sequence[TableRow], results: Sequence[MatchResult]) -> list[str]:
    """Say how far the table can be trusted."""
    lines = [_compare(*pair) for pair in pairwise(row for row in rows if row["matches"])]
    if absent := [row["name"] for row in rows if not row["matches"]]:
        lines.append(f"These did not play: {', '.join(absent)}.")
    if stopped := sum(result.was_stopped for result in results):
        lines.append(f"Stopped by --minutes, and placed by score: {stopped} of the matches.")
    if len(results) != len(rows) * len({result.round for result in results}):
        lines.append(f"Not all had the same slots: that takes whole rounds of {len(rows)} matches.")
    return lines


def progress_line(done: int, matches: int, elapsed_s: float) -> str:
    filled = _BAR_CHARS * done // matches
    line = f"[{'#' * filled:-<{_BAR_CHARS}}] {done}/{matches} matches, {_clock(elapsed_s)}"
    is_under_way = 0 < done < matches
    return f"{line}, {_clock(elapsed_s * (matches - done) / done)} left" if is_under_way else line


def _compare(upper: TableRow, lower: TableRow) -> str:
    first, second = upper["name"], lower["name"]
    if second in upper["ahead_of"]:
        return f"{first}'s lead over {second} is significant."
    if upper["rating"] == lower["rating"]:
        return f"{first} and {second} are level."
    return f"{first}'s lead over {second} is not yet significant."


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
