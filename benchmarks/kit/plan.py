"""What every process of one run is told."""

from typing import NamedTuple

STOCK = "stock"


class Plan(NamedTuple):
    language: str
    """Of the player's script: `Python` or `GDScript`. Or `STOCK`, for the game without the kit."""
    level: str
    """A function of levels.py."""
    referee: str
    """A function of referees.py, which measures on the server."""
    players: int
    seconds: float
