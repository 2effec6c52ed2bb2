"""Hands a match the mechanics' nodes."""

from constrictor.match.mechanics import Mechanics
from godot import Node
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting


def mechanics_under(parent: Node) -> Mechanics:
    zone = parent.get_node_as("SafeZone", SafeZone)
    respawner = parent.get_node_as("Respawner", Respawner)
    shooting = parent.get_node_as("Shooting", Shooting)
    return Mechanics(zone.plan, zone.advance, respawner.choose, shooting.use_hands)
