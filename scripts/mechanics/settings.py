"""Turns what a maker changed in the inspector into rules.

Weakest first: default_rules.toml, the nodes of scenes/server.tscn, the same nodes in the map, and
--config. A node passes on only the values that differ from the defaults.
"""

import functools
import operator
from typing import Any, ClassVar

from constrictor.config.rules import Rules
from constrictor.config.rules_file import Layer, RulesError, make_rules, stack_rules
from constrictor.core import schema
from godot import PROPERTY_HINT_ENUM, Node, export

SERVER_SCENE = "res://scenes/server.tscn"
DEFAULTS: dict[str, Any] = schema.flatten(make_rules(), named=True)
_DIGITS = 6
"""A slider's 0.30000000000000004 is 0.3."""
_COUNTING = " Rules count phases from 1, and the inspector from 0."


def default_of(key: str) -> Any:
    return functools.reduce(dict.__getitem__, key.split("."), DEFAULTS)


def setting(key: str) -> Any:
    """Export a rule, with the default and the limits that it has in a rules file."""
    default, limits = default_of(key), schema.limits_of(Rules, key)
    if not isinstance(limits, schema.Within):
        return export(str, default, hint=PROPERTY_HINT_ENUM, hint_string=",".join(limits))
    step = 1 if isinstance(default, int) else 0.001 if limits.high <= 10 else 0.1
    unit = key.rpartition("_")[2]
    span = limits.low, limits.high, step, f"suffix:{unit}" if unit in ("s", "m") else ""
    return export(type(default), default, range=span)


def tidy(value: object) -> object:
    return round(value, _DIGITS) if isinstance(value, float) else value


class RuleSettings:
    """A mixin for a node whose exports stand for the game's rules."""

    KEYS: ClassVar[dict[str, str]] = {}
    """Each export's key in a rules file."""

    def rule_value(self, name: str) -> object:
        return tidy(getattr(self, name))

    def adopt(self, rules: Rules) -> None:
        """Take a match's values, in which the map and --config have had their say."""
        for name, key in self.KEYS.items():
            self.set_rule_value(name, operator.attrgetter(key)(rules))

    def set_rule_value(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def layer(self) -> Layer:
        assert isinstance(self, Node)
        changes: dict[str, Any] = {}
        for name, key in self.KEYS.items():
            if (value := self.rule_value(name)) != default_of(key):
                *tables, last = key.split(".")
                functools.reduce(lambda a, b: a.setdefault(b, {}), tables, changes)[last] = value
        scene = (self.owner or self).scene_file_path.removeprefix("res://")
        return Layer(f"{scene}, node {self.name}", changes)

    def _get_configuration_warnings(self) -> list[str]:
        assert isinstance(self, Node)
        layer = self.layer()
        try:
            stack_rules([layer._replace(source="This cannot be played")])
        except RulesError as error:
            return [f"{error}.{_COUNTING * ('phases[' in str(error))}"]
        scene = self.owner.scene_file_path if self.owner else ""
        if "/maps/" in scene:  # The kit's own warnings are about the map around the node.
            return list(getattr(super(), "_get_configuration_warnings", list)())
        if layer.changes and scene not in ("", SERVER_SCENE):
            return ["Its settings count only in scenes/server.tscn, or in a map."]
        return []


def layers_in(scene: Node, *, owned: bool = True) -> list[Layer]:
    """With `owned`, leave out what was added at run time, such as a server's map."""
    nodes = scene.find_children("*", "", True, owned)
    layers = [node.layer() for node in nodes if isinstance(node, RuleSettings)]
    return [layer for layer in layers if layer.changes]
