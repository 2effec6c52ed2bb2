"""Runs a user's own Python, modes and bots alike, and says where in it something went wrong."""
