"""All that a client or a recording needs to know of a mode. Neither needs the mode's code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from constrictor.config.rules import Rules
from constrictor.core.schema import Within

TITLE_CHARS_MAX = 40


class ModeListing(NamedTuple):
    """What the menus know of a mode. Each field but the last is the `Mode`'s of that name."""

    name: str
    title: str
    default_map: str
    rules_table: str
    mod: Path | None = None


BUILT_IN_MODES = {
    "royale": ModeListing("royale", "Battle royale", "island", "royale"),
    "hill": ModeListing("hill", "King of the Hill", "arena", "hill"),
    "deathmatch": ModeListing("deathmatch", "Deathmatch", "arena", "deathmatch"),
    "practice": ModeListing("practice", "Practice range", "island", ""),
}
BUILT_IN_TITLES = {name: listing.title for name, listing in BUILT_IN_MODES.items()}


@dataclass(frozen=True)
class ModeInfo:
    title: Annotated[str, Within(0, TITLE_CHARS_MAX)]
    teams: bool = False
    """Whether players share sides."""
    score_limit: Annotated[int, Within(0, 100_000)] = 0
    """0 for a mode that is not played to a score."""
    time_limit_s: Annotated[float, Within(0, 7200)] = 0.0


def stand_in_name(mode: str, player: int) -> str:
    """Name a body that has no player behind it."""
    return "Target" if mode == "practice" else f"Player {player}"


def assumed_info(mode: str, rules: Rules) -> ModeInfo:
    """Describe a mode from its name alone, as a recording from before mods requires."""
    title = BUILT_IN_TITLES.get(mode, mode[:TITLE_CHARS_MAX])
    contest = {"hill": rules.hill, "deathmatch": rules.deathmatch}.get(mode)
    if contest is None:
        return ModeInfo(title, teams=rules.royale.squad_size > 1)
    return ModeInfo(title, contest.teams, contest.score_limit, contest.time_limit_s)
