"""Who is ahead, and how a match ended."""

from typing import NamedTuple

from constrictor.client.view import View
from constrictor.config.rules import Contest
from constrictor.core.limits import NOBODY
from constrictor.core.text import isolated
from constrictor.interface.landmarks import SQUAD_KINDS, teammates
from constrictor.shared.events import Standing

_WINNERS_NAMED_MAX = 4


class Side(NamedTuple):
    name: str
    score: int


class Verdict(NamedTuple):
    title: str
    detail: str
    is_victory: bool


def match_title(view: View) -> str:
    return f"{view.info.title} on {view.layout.name.capitalize()}"


def contest_of(view: View) -> Contest | None:
    """Return the rules of a mode that is played to a score, as far as a client is told them."""
    info = view.info
    if not info.score_limit:
        return None
    built_in = {"hill": view.rules.hill, "deathmatch": view.rules.deathmatch}.get(view.mode)
    return built_in or Contest(info.teams, (), info.score_limit, info.time_limit_s, 0, 1)


def ranked(view: View) -> list[Standing]:
    """Order the scoreboard: best first, with each team together and leavers last."""
    winners = view.result.winners if view.result else ()  # A mod may place nobody else.
    return sorted(
        view.standings.values(),
        key=lambda row: (
            *(row.team == NOBODY, row.player not in winners, row.placement, -row.score),
            *(row.team if view.info.teams else 0, -row.kills, -row.damage, row.player),
        ),
    )


def places(view: View) -> dict[int, int]:
    """Return each player's place: the final one, or else the one that the scores give now."""
    rows = view.standings.values()
    if view.result or not contest_of(view):
        return {row.player: row.placement for row in rows}
    scores = {row.team: row.score for row in rows if row.team != NOBODY}.values()
    return {
        row.player: 0 if row.team == NOBODY else sum(s > row.score for s in scores) + 1
        for row in rows
    }


def rivals(view: View) -> tuple[Side, Side]:
    """Return the subject's side, and the best of the others."""
    own = view.standings.get(view.subject)
    others = (row for row in view.standings.values() if row.team != NOBODY)
    best = max(
        (row for row in others if own is None or row.team != own.team),
        key=lambda row: row.score,
        default=None,
    )
    own_name = view.name_of(view.subject) if view.is_watching else "You"
    best_name = view.name_of(best.player) if best else "Nobody"
    if view.info.teams:
        own_name, best_name = "Your team", "Enemy team"
    return Side(own_name, own.score if own else 0), Side(best_name, best.score if best else 0)


def verdict(view: View) -> Verdict:
    winners = view.result.winners if view.result else ()
    if not winners:
        return Verdict("Draw", "The match ended with no winner", is_victory=False)
    names = ", ".join(isolated(view.name_of(player)) for player in winners[:_WINNERS_NAMED_MAX])
    more = len(winners) - _WINNERS_NAMED_MAX
    detail = f"{'Winners' if winners[1:] else 'Winner'}: {names}" + f" and {more} more" * (more > 0)
    if view.player in winners:
        return Verdict("Victory!", detail, is_victory=True)
    own = None if view.player is None else view.standings.get(view.player)
    placed = f"You placed {ordinal(own.placement)}" if own and own.placement else "Match over"
    return Verdict(placed, detail, is_victory=False)


def triumph(view: View) -> str:
    """Say what the player has just won."""
    own = None if view.player is None else view.standings.get(view.player)
    kills = own.kills if own else 0
    feat = f"The last standing of {len(view.standings)}" if _is_royale(view) else match_title(view)
    return f"{feat}  ·  {counted(kills, 'kill')}"


def fairness(view: View) -> str:
    return {
        True: "Zones checked: they were fixed before the match began",
        False: "The zones were not those that the server promised",
        None: "",
    }[view.zones_were_fair]


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def ordinal(number: int) -> str:
    endings = {1: "st", 2: "nd", 3: "rd"} if number % 100 not in (11, 12, 13) else {}
    return f"{number}{endings.get(number % 10, 'th')}"


def squad(view: View) -> list[int]:
    """List the teammates to keep an eye on. A team larger than a squad has no such list."""
    mates = [] if contest_of(view) else teammates(view)
    return mates if len(mates) <= len(SQUAD_KINDS) else []


def squads_left(view: View) -> str:
    if not (view.info.teams and _is_royale(view)):
        return ""
    count = len({row.team for row in view.standings.values() if not row.placement} - {NOBODY})
    return counted(count, "squad")


def _is_royale(view: View) -> bool:
    """Tell whether the last side left wins. Of a mod, a client can only guess that by its zone."""
    return view.mode == "royale" or (view.zone is not None and not contest_of(view))
