"""Recordings: making them, reading them, and what can be done with one. See docs/replays.md."""
