"""Who plays where. A round is one seed, played once for each entrant with the slots rotated."""

import math
from typing import NamedTuple

from constrictor.core import streams
from constrictor_kit.secret import secret_from_seed

USUAL_MATCHES = 20
USUAL_PLAYERS = 6
USUAL_PLAYERS_MAX = 16


class Fixture(NamedTuple):
    number: int
    """From 1."""
    round: int
    secret: str
    """The round's, in hexadecimal."""
    slots: list[int]
    """The entrant in each player slot."""


def usual_matches(entrants: int) -> int:
    return _whole_multiple(USUAL_MATCHES, entrants)


def usual_players(entrants: int) -> int:
    return min(_whole_multiple(USUAL_PLAYERS, entrants), USUAL_PLAYERS_MAX)


def schedule(entrants: int, players: int, matches: int, seed: int) -> list[Fixture]:
    """Give each entrant each slot once a round, whether a match holds all of them or not."""
    fixtures = []
    for index in range(matches):
        round_, turn = divmod(index, entrants)
        secret = streams.derive(secret_from_seed(seed), f"round {round_}")
        # Shuffled, or the same entrants would always be neighbours, and some might never meet.
        order = sorted(range(entrants), key=lambda each: streams.derive(secret, f"place {each}"))
        slots = [order[(slot + turn) % entrants] for slot in range(players)]
        fixtures.append(Fixture(index + 1, round_ + 1, secret.hex(), slots))
    return fixtures


def _whole_multiple(least: int, step: int) -> int:
    return math.ceil(least / step) * step
