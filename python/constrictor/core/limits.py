"""Numbers that every layer shares. The launcher reads this before any package is installed."""

LOOK_MAX = 65_535
"""A player's choice of look is a number. 0 leaves it to their slot."""
PLAYERS_MAX = 250
NOBODY = -1
"""In place of a player or a team."""
MAP_BYTES_MAX = 64_000_000
"""Of a map file, and so of a download."""
HANDSHAKE_US = 120_000_000
"""Of silence. Long, because a game may stall as it loads the map."""
