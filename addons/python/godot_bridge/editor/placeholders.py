"""Placeholders hold a scene's values in the editor, for a script that does not run there.

While a script is broken the engine keeps whatever values it is given, but three things would
still be lost on saving: arrays of nodes, connections from the script's signals, and defaults,
which it would write as null. This module keeps them.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import _godot
from godot import (
    PROPERTY_USAGE_CATEGORY,
    PROPERTY_USAGE_SCRIPT_VARIABLE,
    PROPERTY_USAGE_STORAGE,
    TYPE_FLOAT,
    ClassDB,
    Node,
    NodePath,
    Object,
    PackedScene,
    ResourceLoader,
    SceneState,
    Script,
    StringName,
    instance_from_id,
)
from godot_bridge.declarations.exports import PropertyInfo, describe_type
from godot_bridge.language.script_class import ScriptClass

SCENES_REMEMBERED = 16


class Placeholders:
    """Those of one script."""

    def __init__(self) -> None:
        self.signals_in_scenes: set[str] = set()
        self._owner_ids: dict[int, int] = {}  # By the placeholder's address.
        self._heading: dict[str, Any] = {}

    def create(
        self, language: Object, script: Script, owner: Object, description: ScriptClass | None
    ) -> int:
        address = _godot.create_placeholder(language, script, owner)
        self._owner_ids[address] = owner.get_instance_id()
        path = script.resource_path  # The inspector puts the file's name above its exports.
        heading = PropertyInfo(path.rpartition("/")[2], 0, "", 0, path, PROPERTY_USAGE_CATEGORY)
        self._heading = heading._asdict()
        if description:
            infos = [self._heading, *description.property_infos()]
            _godot.update_placeholder(address, infos, _defaults(description))
        return address

    def erase(self, address: int) -> None:
        self._owner_ids.pop(address, None)

    def owners(self) -> list[Any]:
        return list(filter(None, map(instance_from_id, self._owner_ids.values())))

    def update(self, description: ScriptClass) -> None:
        """This drops each value that `description` has no export for."""
        infos = description.property_infos()
        reals = [info["name"] for info in infos if info["type"] == TYPE_FLOAT]
        for address, owner_id in list(self._owner_ids.items()):
            if owner := instance_from_id(owner_id):
                # The engine resets a value of another type, even the 3 in `speed = 3`.
                held = ((name, owner.get(name)) for name in reals)
                widened = {StringName(name): float(n) for name, n in held if type(n) is int}
                defaults = _defaults(description) | widened
                _godot.update_placeholder(address, [self._heading, *infos], defaults)

    def rescue_when_placed(self, address: int, owner: Object) -> None:
        """For a broken script. Only in the tree does a node know which scenes it came from."""
        if isinstance(owner, Node):
            owner.tree_entered.connect(partial(self._rescue, address), Object.CONNECT_ONE_SHOT)

    def _rescue(self, address: int) -> None:
        node = instance_from_id(self._owner_ids.get(address, 0))
        if not isinstance(node, Node):
            return
        arrays: dict[str, list[NodePath]] = {}
        for stored in _stored_about(node):
            arrays |= stored.path_arrays
            self.signals_in_scenes |= {
                name
                for name in stored.signals
                if not ClassDB.class_has_signal(node.get_class(), name)
            }
        # An array that is meant to hold paths, and not nodes, has arrived by itself.
        lost = {name: paths for name, paths in arrays.items() if node.get(name) is None}
        if lost:
            usage = PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_SCRIPT_VARIABLE
            array = describe_type(list[Node])._replace(usage=usage)._asdict()
            infos = _script_properties(node) + [array | {"name": name} for name in lost]
            _godot.update_placeholder(address, infos, {})
        for name, paths in lost.items():
            node.set(name, [node.get_node_or_null(path) if path else None for path in paths])


def _script_properties(owner: Object) -> list[dict[str, Any]]:
    infos = owner.get_property_list()
    return [info for info in infos if info["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE]


def _defaults(description: ScriptClass) -> dict[StringName, object]:
    return {StringName(name): description.default_of(name) for name in description.exports}


@dataclass
class _Stored:
    """What one scene file says of one node."""

    path_arrays: dict[str, list[NodePath]] = field(default_factory=dict)
    signals: set[str] = field(default_factory=set)


def _stored_about(node: Node) -> Iterator[_Stored]:
    """In the order that the engine applies them: base scenes first, the edited scene last."""
    root: Node | None = node
    while root is not None:
        scene = ResourceLoader.load(root.scene_file_path) if root.scene_file_path else None
        states = [scene.get_state()] if isinstance(scene, PackedScene) else []
        while states and (base := states[0].get_base_scene_state()):
            states.insert(0, base)
        for state in states:
            yield _index(state.get_instance_id())[_key(root.get_path_to(node))]
        root = root.owner


@lru_cache(SCENES_REMEMBERED)
def _index(state_id: int) -> dict[str, _Stored]:
    """A state never changes: a scene that is saved or loaded again gets a new one."""
    state = instance_from_id(state_id)
    assert isinstance(state, SceneState)
    nodes: dict[str, _Stored] = defaultdict(_Stored)
    for row in range(state.get_node_count()):
        for column in range(state.get_node_property_count(row)):
            value = state.get_node_property_value(row, column)
            if isinstance(value, list) and any(isinstance(item, NodePath) for item in value):
                name = state.get_node_property_name(row, column)
                nodes[_key(state.get_node_path(row))].path_arrays[name] = value
    for row in range(state.get_connection_count()):
        nodes[_key(state.get_connection_source(row))].signals.add(state.get_connection_signal(row))
    return nodes


def _key(path: NodePath) -> str:
    return str(path).removeprefix("./")
