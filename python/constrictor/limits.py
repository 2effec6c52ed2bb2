"""Numbers that every layer shares. The launcher reads this before any package is installed."""

PLAYERS_MAX = 250
NOBODY = -1
"""In place of a player or a team."""
