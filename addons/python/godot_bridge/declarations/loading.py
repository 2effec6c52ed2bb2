"""`load` and `onready`: getting hold of resources and of a scene's nodes."""

import posixpath
import sys
from collections.abc import Callable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import _godot
from godot_bridge.engine.locations import path_of

if TYPE_CHECKING:
    from godot_api import Node, Resource

_Value = TypeVar("_Value")
_Node = TypeVar("_Node", bound="Node")
_Resource = TypeVar("_Resource", bound="Resource")


@overload
def load(path: str | PathLike[str], /) -> Any: ...
@overload
def load(path: str | PathLike[str], kind: type[_Resource], /) -> _Resource: ...
def load(path: str | PathLike[str], kind: type = object, /) -> Any:
    """Return a resource, or raise. A relative path starts at the calling script's folder."""
    path, loader = fspath(path), _godot.singleton("ResourceLoader")
    if "://" not in path and not posixpath.isabs(path) and path[1:2] != ":":
        caller = sys._getframe(1).f_globals.get("__file__", "res://")
        path = f"{path_of(caller).rpartition('/')[0]}/{path}"
    elif "://" not in path:
        path = path_of(path)
    if not loader.exists(path):
        raise FileNotFoundError(f"there is no resource at {path}, or it has not been imported")
    resource = loader.load(path)
    if resource is None:
        raise OSError(f"{path} did not load; the engine has printed why")
    if not isinstance(resource, kind):
        raise TypeError(f"{path} is a {type(resource).__name__}, not a {kind.__name__}")
    return resource


class OnReady(Generic[_Value]):
    """The value is kept in the instance's `__dict__`, so this is read only the first time."""

    def __init__(self, find: Callable[[Any], _Value]) -> None:
        self._find = find

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def fill(self, node: Any) -> _Value:
        value = self._find(node)
        setattr(node, self.name, value)
        return value

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> _Value: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        if not instance.is_node_ready():
            raise AttributeError(f"'{self.name}' is onready, and this node is not ready yet")
        return self.fill(instance)  # It was added by an edit, or its script after `_ready`.

    if TYPE_CHECKING:

        def __set__(self, instance: object, value: _Value) -> None: ...


@overload
def onready(path: str, /) -> OnReady[Any]: ...
@overload
def onready(path: str, kind: type[_Node], /) -> OnReady[_Node]: ...
@overload
def onready(compute: Callable[[Any], _Value], /) -> OnReady[_Value]: ...
def onready(source: Any, kind: type = object, /) -> OnReady[Any]:
    """Declare an attribute that is set just before `_ready`: to a node, or to `compute(self)`."""
    if isinstance(source, str):
        return OnReady(lambda node: node.get_node_as(source, kind))
    if isinstance(source, type) or not callable(source):
        raise TypeError('expected onready("Path"), onready("Path", Label) or onready(function)')
    return OnReady(source)
