"""Bots: they know what a player in their place could, and act through Commands."""
