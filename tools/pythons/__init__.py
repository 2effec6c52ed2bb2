"""Pins the Python that each system's builds carry."""
