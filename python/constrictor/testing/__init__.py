"""Plays matches tick by tick with no engine and no network, for the game's tests and a mod's."""

from constrictor.mods.faults import ModError
from constrictor.testing.box_world import BoxWorld, flat_layout
from constrictor.testing.sandbox import Sandbox

__all__ = ["BoxWorld", "ModError", "Sandbox", "flat_layout"]
