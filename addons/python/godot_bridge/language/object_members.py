"""What Python adds to the engine's `Object`, `Node` and `Script`: making, freeing and finding."""

from functools import partial
from typing import Any

import _godot
from godot_bridge.engine import api, foreign
from godot_bridge.engine.classes import class_named, engine_base, is_engine_class, not_overridden
from godot_bridge.language.script_resource import script_for


def _create(cls: Any, *arguments: object, **keywords: object) -> object:
    if (arguments or keywords) and cls.__init__ is object.__init__:
        raise TypeError(f"{cls.__name__}() takes no arguments")
    base = engine_base(cls).__name__
    if not api.class_data(base)["is_instantiable"] or base in api.data["singletons"]:
        raise TypeError(f"only the engine can make a {base}")
    if is_engine_class(cls):
        return _godot.construct(cls, base)
    script = script_for(cls)
    instance = _godot.construct(cls, base)
    script.attach(instance)
    return instance


def _free(self: Any) -> None:
    if isinstance(self, class_named("RefCounted")):
        raise TypeError("a RefCounted is freed when its last reference goes, and not by free()")
    # The engine would go on to use the object, and freeing a node frees those below it.
    node = class_named("Node")
    for busy in _godot.objects_being_called():
        both_are_nodes = isinstance(self, node) and isinstance(busy, node)
        if busy == self or (both_are_nodes and self.is_ancestor_of(busy)):
            raise RuntimeError(f"the engine is calling {busy!r}; use queue_free()")
    self.call("free")


def _describe(self: Any) -> str:
    return f"<{type(self).__name__}#{self.get_instance_id() if self else 'freed'}>"


def _get_node_as(self: Any, path: object, expected: type) -> object:
    node = self.get_node_or_null(path)
    if node is None:
        raise LookupError(f"{self.name} has no node at '{path}'")
    if not isinstance(node, expected):
        raise TypeError(f"'{path}' is a {type(node).__name__}, not a {expected.__name__}")
    return node


def _set_script(self: Any, script: object) -> None:
    """The variable that this is called on takes the new script's members."""
    _set_script_in_engine(self, script)
    if foreign.is_follower(self) or not self:
        return
    base = engine_base(type(self))
    if _godot.current(self) is not self:
        foreign.follow(self, base)
    elif script is not None and is_engine_class(type(self)):
        self.__class__ = foreign.foreign_class(base)


class _ScriptNew:
    """`GDScript.new()` makes a script, and `load("mob.gd").new()` makes a mob."""

    def __get__(self, script: Any, owner: type) -> object:
        return owner if script is None else partial(script.call, "new")


_set_script_in_engine = vars(class_named("Object"))["set_script"]
_MEMBERS: dict[str, dict[str, object]] = {
    "Object": {
        "__new__": staticmethod(_create),
        "__repr__": _describe,
        "new": classmethod(lambda cls, *arguments, **keywords: cls(*arguments, **keywords)),
        "free": _free,
        "set_script": _set_script,
        "_notification": not_overridden,
    },
    "Node": {"get_node_as": _get_node_as},
    "Script": {"new": _ScriptNew(), "__getattr__": foreign.get_member},  # Constants, statics.
    "GDScript": {"new": _ScriptNew()},
}


def install() -> None:
    for class_name, members in _MEMBERS.items():
        for name, member in members.items():
            setattr(class_named(class_name), name, member)
