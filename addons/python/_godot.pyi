"""The C core (core/*.c). Scripts use `godot` instead."""

from collections.abc import Callable
from typing import Any, TypeVar

from godot_bridge.api_format import MethodData

_Wrapped = TypeVar("_Wrapped", bound=Wrapper)

class FreedObjectError(ReferenceError): ...
class Wrapper: ...
class Value: ...

class Method:
    def __init__(self, owner: type | None, data: MethodData, value_type: int = ..., /) -> None: ...
    def __call__(self, *arguments: object) -> Any: ...

def install_hooks(
    class_named: Callable[[str], type],
    report: Callable[[BaseException], None],
    simplify: Callable[[object], object],
    as_packed: Callable[[object, int], object],
    empty_packed: Callable[[int, int], object],
    /,
) -> None: ...
def print_script_error(message: str, function: str, file: str, line: int, /) -> None: ...
def release_references() -> None:
    """Let go of every engine value and RefCounted that Python holds. For shutdown only."""

def value_constant(value_type: int, name: str, /) -> Value: ...
def construct(python_class: type[_Wrapped], engine_class: str, /) -> _Wrapped: ...
def wrap_as(python_class: type[_Wrapped], existing: Wrapper, /) -> _Wrapped: ...
def singleton(name: str, /) -> Any: ...
def is_alive(value: object, /) -> bool: ...
def scripted_objects() -> list[Any]: ...
def member_table(description: object, members: list[tuple[str, int, int]], /) -> object:
    """Index a script's members, each a name, a MemberKind and a Variant type."""

def attach(instance: Wrapper, script: Wrapper, language: Wrapper, table: object, /) -> int:
    """Make `instance` its object's script instance. Return the address the engine knows it by."""

def replace_members(instance: Wrapper, table: object, /) -> None: ...
def create_placeholder(language: Wrapper, script: Wrapper, owner: Wrapper, /) -> int: ...
def update_placeholder(
    address: int, properties: list[dict[str, Any]], defaults: dict[Any, Any], /
) -> None: ...
def register_class(
    name: str,
    parent: str,
    factory: Callable[[int], object],
    virtuals: list[tuple[str, bool, int, bytes]],
    /,
) -> None:
    """Each virtual is a name, whether Python implements it, its result and its parameter types."""
