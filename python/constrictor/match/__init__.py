"""What only the server judges: hits, deaths, respawns, loot, sight and who wins."""
