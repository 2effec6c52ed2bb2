"""Writes the built-in maps, and the props and buildings that they are made of, as plain scenes."""
