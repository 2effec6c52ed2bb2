"""Plays bots against each other and rates them. Its processes are in scripts/tournament."""
