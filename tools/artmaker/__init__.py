"""Writes the built-in models, sounds and item scenes, which the game then loads like any others."""
