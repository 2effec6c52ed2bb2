"""The engine's classes, values and signals, as Python's."""
