"""The world of boxes is part of `constrictor.testing`, where mods find it too."""

from constrictor.testing.box_world import FLOOR, BoxWorld, flat_layout

__all__ = ["FLOOR", "BoxWorld", "flat_layout"]
