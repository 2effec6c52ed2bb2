"""Turns a map file's markers into marker nodes, and back."""

import math

from constrictor.maps import level
from constrictor.maps.level import Marker
from godot import Node, Vector3
from scripts.maps.hill import Hill
from scripts.maps.hurt_volume import HurtVolume
from scripts.maps.kill_volume import KillVolume
from scripts.maps.launch_volume import LaunchVolume
from scripts.maps.loot_point import LootPoint
from scripts.maps.marker import MapMarker
from scripts.maps.named_place import NamedPlace
from scripts.maps.node_search import find_all
from scripts.maps.play_area import PlayArea
from scripts.maps.spawn_point import SpawnPoint
from scripts.maps.transforms import matrix_of

KINDS: dict[str, tuple[type[MapMarker], tuple[str, ...]]] = {
    level.SPAWN: (SpawnPoint, ()),
    level.LOOT: (LootPoint, ()),
    level.HILL: (Hill, ("radius_m",)),
    level.PLAY_AREA: (PlayArea, ("radius_m", "has_water", "water_level_m")),
    level.NAMED_PLACE: (NamedPlace, ("title", "radius_m")),
    level.LAUNCH: (LaunchVolume, ("radius_m", "height_m", "up_m_per_s", "forward_m_per_s")),
    level.HURT: (HurtVolume, ("radius_m", "height_m", "damage_per_s")),
    level.KILL: (KillVolume, ("radius_m", "height_m")),
}
"""Each kind's node, and the only properties of it that a file may set."""


def node_of(marker: Marker) -> MapMarker:
    kind, keys = KINDS[marker.kind]
    node, (back_x, _, back_z) = kind(), marker.placement[:3, 2].tolist()
    node.name, node.position = marker.name, Vector3(*marker.position.tolist())
    node.rotation = Vector3(0, math.atan2(back_x, back_z), 0)
    for key in keys:
        value, usual = marker.properties.get(key), getattr(node, key)
        if value is not None and isinstance(value, str) == isinstance(usual, str):
            setattr(node, key, type(usual)(value))
    return node


def markers_of(scene: Node) -> tuple[Marker, ...]:
    return tuple(
        Marker(
            name,
            f"{name}_{number}",
            matrix_of(node.global_transform.orthonormalized()),
            {key: getattr(node, key) for key in keys},
        )
        for name, (kind, keys) in KINDS.items()
        for number, node in enumerate(find_all(scene, kind), start=1)
    )
