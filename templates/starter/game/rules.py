"""Who may join, what they are called, what hurts how much, and who wins.

Nothing here imports `godot`, so `pytest` tests it with no engine. Only the server uses a `Match`.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

PLAYERS_MAX = 16
KILLS_TO_WIN = 5
FULL_HEALTH = 100.0
NAME_LENGTH_MAX = 16
DEFAULT_NAME = "Player"


def has_room(players: int) -> bool:
    return players < PLAYERS_MAX


def health_after(health: float, damage: float) -> float:
    """Damage never heals, and health stops at 0."""
    return max(health - max(damage, 0.0), 0.0)


def clean_name(text: str) -> str:
    """Return one short line, with no control characters and no stray spaces."""
    text = unicodedata.normalize("NFKC", text)  # Fancy letters become the plain ones.
    text = "".join(letter for letter in text if letter.isprintable() or letter.isspace())
    text = " ".join(text.split())
    return text[:NAME_LENGTH_MAX].strip() or DEFAULT_NAME


def unique_name(name: str, others: Iterable[str]) -> str:
    """A second Ann becomes "Ann 2"."""
    taken = {other.casefold() for other in others}
    candidate, number = name, 1
    while candidate.casefold() in taken:
        number += 1
        suffix = f" {number}"
        candidate = name[: NAME_LENGTH_MAX - len(suffix)].strip() + suffix
    return candidate


@dataclass
class Score:
    name: str
    slot: int
    """From 0 to 15. It gives the player a colour."""
    kills: int = 0
    deaths: int = 0


class Match:
    """The players, by peer id, and their scores in this round."""

    def __init__(self) -> None:
        self.scores: dict[int, Score] = {}
        self.is_round_over = False
        self.winner: str | None = None

    def add_player(self, peer: int, wanted_name: str) -> Score:
        """Ask `has_room` first."""
        others = self.scores.values()
        name = unique_name(clean_name(wanted_name), [other.name for other in others])
        free_slots = set(range(PLAYERS_MAX)) - {other.slot for other in others}
        self.scores[peer] = Score(name, min(free_slots))
        return self.scores[peer]

    def remove_player(self, peer: int) -> Score:
        return self.scores.pop(peer)

    def start_round(self) -> None:
        self.is_round_over, self.winner = False, None
        for score in self.scores.values():
            score.kills = score.deaths = 0

    def count_death(self, victim: int, killer: int | None) -> None:
        """The zone, the victim and a killer who has left get no kill."""
        if self.is_round_over:
            return
        self.scores[victim].deaths += 1
        if killer != victim and killer in self.scores:
            self.scores[killer].kills += 1
            if self.scores[killer].kills >= KILLS_TO_WIN:
                self.end_round()

    def end_round(self) -> None:
        """Whoever has the most kills wins. With a tie, or with no kills, nobody does."""
        most = max((score.kills for score in self.scores.values()), default=0)
        leaders = [score.name for score in self.scores.values() if score.kills == most]
        self.winner = leaders[0] if most > 0 and len(leaders) == 1 else None
        self.is_round_over = True

    def standings(self) -> list[Score]:
        """Return the best first."""
        return sorted(self.scores.values(), key=lambda score: (-score.kills, score.deaths))
