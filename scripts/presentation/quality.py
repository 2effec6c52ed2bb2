"""What each quality setting buys. None of it changes how far away a player can be seen."""

from typing import NamedTuple

from godot import DirectionalLight3D, Node, RenderingServer, Viewport
from scripts.maps.node_search import find_all

_UNSHADOWED_GAIN = 4.6
"""The Compatibility renderer adds a light with shadows in a pass of its own, which is brighter."""


class Quality(NamedTuple):
    shadow_share: float
    """Of the distance to which the map casts them."""
    shadow_texels: int
    antialiasing: int
    loot_range_m: float
    corpses_max: int


QUALITIES = {
    "low": Quality(0, 1024, Viewport.MSAA_DISABLED, 60, 4),
    "medium": Quality(0.5, 2048, Viewport.MSAA_2X, 75, 8),
    "high": Quality(1, 4096, Viewport.MSAA_4X, 90, 12),
}


class Sunlight:
    """A map's shadow-casting suns, and how its maker left them."""

    def __init__(self, scene: Node) -> None:
        self._suns = [
            (sun, sun.light_energy, sun.directional_shadow_max_distance)
            for sun in find_all(scene, DirectionalLight3D)
            if sun.shadow_enabled
        ]

    def apply(self, quality: Quality) -> None:
        RenderingServer.directional_shadow_atlas_set_size(quality.shadow_texels, True)
        for sun, energy, distance_m in self._suns:
            if sun:  # Its map may have been unloaded.
                sun.shadow_enabled = quality.shadow_share > 0
                sun.light_energy = energy if sun.shadow_enabled else energy * _UNSHADOWED_GAIN
                sun.directional_shadow_max_distance = distance_m * (quality.shadow_share or 1)
