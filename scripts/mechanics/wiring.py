"""Hands a match the mechanics' nodes."""

from typing import TypeVar

from constrictor.config.rules_file import RulesError
from constrictor.match.mechanics import Mechanics
from constrictor.match.state import State
from godot import Node
from scripts.mechanics.respawner import Respawner
from scripts.mechanics.safe_zone import SafeZone
from scripts.mechanics.shooting import Shooting

_Kind = TypeVar("_Kind", bound=Node)


def mechanics_under(parent: Node) -> Mechanics:
    """Raises `RulesError` if no match could be played with the scene."""
    zone, respawner = _child(parent, SafeZone), _child(parent, Respawner)
    if not (zone.driven and zone.carried):
        raise RulesError(f"{_scene(parent)}, node SafeZone: a match needs Driven and Carried on")
    respawner.zone = respawner.zone or zone

    def zone_for(state: State, players: int) -> SafeZone:
        """Clients have this node too, so it knows nothing of the match's state."""
        return zone.prepare(state.rules, state.layout, state.zone_secret, state.now_us, players)

    return Mechanics(zone_for, respawner.prepare, _child(parent, Shooting))


def _child(parent: Node, kind: type[_Kind]) -> _Kind:
    name = kind.__name__
    if not isinstance(node := parent.get_node_or_null(name), kind):
        raise RulesError(f"{_scene(parent)} has no {name}; add that node under its root, so named")
    return node


def _scene(root: Node) -> str:
    return root.scene_file_path.removeprefix("res://")
