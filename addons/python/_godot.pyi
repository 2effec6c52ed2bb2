"""The C core (core/*.c). Scripts use `godot` instead."""

from collections.abc import Callable as Function
from typing import Any, TypeVar

from godot_bridge.api_format import MethodData

_Wrapped = TypeVar("_Wrapped", bound=Wrapper)

class FreedObjectError(ReferenceError): ...
class Wrapper: ...
class Value: ...

class Callable(Value):
    def __init__(self, function_or_owner: object, method: str = ..., /) -> None: ...
    def call_deferred(self, *arguments: object) -> None: ...

class Signal(Value):
    def __init__(self, emitter: object, name: str, /) -> None: ...
    def get_object(self) -> Any: ...
    def get_name(self) -> str: ...

class StringName(Value):
    def __init__(self, text: str, /) -> None: ...

class Dictionary(Value):
    def __init__(self, entries: object, /, *key_and_value_types: object) -> None: ...

class PackedByteArray(Value):
    def __init__(self, contents: object, /) -> None: ...

class Array(Value):
    """A typed array on its way to the engine, or one that is shared with it."""

    def __init__(self, items: object, type: int, class_name: str, script: object, /) -> None: ...

class Method:
    def __init__(self, owner: type | None, data: MethodData, value_type: int = ..., /) -> None: ...
    def __call__(self, *arguments: object) -> Any: ...
    __name__: str
    def as_getter(self, name: str, /) -> Method:
        """Return a twin whose results, when changed in passing, are assigned to that property.

        Or this very method, if its results have no members to change.
        """

def install_hooks() -> None:
    """Have the core fetch the functions that HOOKS names in core/binding.h."""

def as_property(value: object, owner: object, name: str, /) -> Any:
    """Return a copy of a math type that writes itself back to `owner`. Anything else as it is."""

def convert(value: object, variant_type: int, /) -> Any:
    """Return a copy, converted as GDScript converts an argument. Or TypeError."""

def lend(value: object, kind: object, /) -> Any:
    """Return the Array or Dictionary that is linked to a list or a dict. Anything else as it is."""

def watch_packed(packed: object, on_edit: Function[[Any], object], /) -> None:
    """Call `on_edit` with the new contents each time, for as long as the engine holds it."""

def opaque(value: object, /) -> Callable:
    """Return what the engine can carry as an argument, and a Python function gets as `value`."""

def release_at_frame_end(value: object, /) -> None: ...
def get_item(target: object, key: object, /) -> Any:
    """Return GDScript's `target[key]`, a container as an Array or a Dictionary. Or LookupError."""

def set_item(target: object, key: object, value: object, /) -> bool:
    """Return whether the engine took it."""

def print_script_error(message: str, function: str, file: str, line: int, /) -> None: ...
def release_references() -> None:
    """Let go of every engine value and RefCounted that Python holds. For shutdown only."""

def value_constant(value_type: int, name: str, /) -> Value: ...
def construct(python_class: type[_Wrapped], engine_class: str, /) -> _Wrapped: ...
def wrap_as(python_class: type[_Wrapped], existing: Wrapper, /) -> _Wrapped: ...
def singleton(name: str, /) -> Any: ...
def is_alive(value: object, /) -> bool: ...
def retire(wrapper: Wrapper, /) -> None:
    """Have the object get another wrapper from now on."""

def current(wrapper: Wrapper, /) -> Any:
    """Return the wrapper that its object has now, or None if that is freed."""

def objects_being_called() -> list[Any]: ...
def scripted_objects() -> list[Any]: ...
def member_table(description: object, members: list[tuple[str, str, int, int]], /) -> object:
    """Index a script's members: an engine name, an attribute, a MemberKind and a Variant type."""

def attach(instance: Wrapper, script: Wrapper, language: Wrapper, table: object, /) -> int:
    """Make `instance` its object's script instance. Return the address the engine knows it by."""

def instance_address(value: object, /) -> int:
    """Return what `attach` did, or 0 for anything but a script's living instance."""

def add_cell(instance: Wrapper, method: str, number: memoryview, /) -> None: ...
def replace_members(instance: Wrapper, table: object, /) -> None: ...
def create_placeholder(language: Wrapper, script: Wrapper, owner: Wrapper, /) -> int: ...
def update_placeholder(
    address: int, properties: list[dict[str, Any]], defaults: dict[Any, Any], /
) -> None: ...
def cast_rays(ray: Wrapper, starts: Any, ends: Any, /, *hits: Any) -> None: ...
def get_rest_infos(space: Wrapper, query: Wrapper, origins: Any, /, *hits: Any) -> None: ...
def get_transforms(nodes: tuple[Wrapper, ...], out: Any, /) -> None: ...
def write_profile_row(
    rows_address: int, index: int, signature: str, calls: int, total_us: int, self_us: int, /
) -> None: ...
def interrupt_main_thread(function: Function[[], object], /) -> bool:
    """Have that thread call it between two bytecodes. Return False if its queue is full."""

def register_class(
    name: str,
    parent: str,
    factory: Function[[int], object],
    virtuals: list[tuple[str, bool, int, bytes]],
    /,
) -> None:
    """Each virtual is a name, whether Python implements it, its result and its parameter types."""
