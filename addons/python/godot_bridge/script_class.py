"""What a script's class offers the engine: its methods, properties, signals and RPCs."""

from __future__ import annotations

import inspect
from functools import cache
from typing import Any

import _godot
from godot import METHOD_FLAG_NORMAL, METHOD_FLAG_VARARG, PROPERTY_USAGE_NIL_IS_VARIANT, TYPE_OBJECT
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.classes import engine_base, is_engine_class, not_overridden
from godot_bridge.declarations import SignalDeclaration
from godot_bridge.exports import PROPERTY_KEYS, Export, PropertyRow, describe_type
from godot_bridge.inspector import Heading, button_row
from godot_bridge.loading import OnReady
from godot_bridge.script_modules import file_script

_METHOD, _PROPERTY, _SIGNAL = range(3)  # MemberKind in core/script_instance.h.
_DYNAMIC_PROPERTY_DEFAULTS = {"class_name": "", "hint": 0, "hint_string": "", "usage": 6}


def describe(cls: type) -> ScriptClass:
    if "__script_class__" not in vars(cls):
        setattr(cls, "__script_class__", ScriptClass(cls))  # noqa: B010
    description: ScriptClass = vars(cls)["__script_class__"]
    return description


def _own_members(cls: type) -> dict[str, Any]:
    """Return what the script and its Python bases define, base classes first."""
    members: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if not is_engine_class(base) and base not in (object, _godot.Wrapper):
            members = dict.fromkeys(inspect.get_annotations(base)) | members | dict(vars(base))
    return {name: member for name, member in members.items() if not name.startswith("__")}


def _parameter(name: str, kind: type = object) -> dict[str, object]:
    try:
        variant_type, class_name, _, _ = describe_type(kind)
    except TypeError:
        return {"name": name, "type": 0, "usage": PROPERTY_USAGE_NIL_IS_VARIANT}
    return {"name": name, "type": variant_type, "class_name": class_name}


def _result_type(function: Any) -> int:
    """Return the annotated result's Variant type if that is a number, text or a math type, or 0."""
    if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
        return 0
    try:
        spelt = function.__annotations__.get("return")
    except NameError:  # From Python 3.14 on, annotations are evaluated only now.
        return 0
    name = spelt if isinstance(spelt, str) else getattr(spelt, "__name__", "")
    number = VARIANT_TYPES.get("String" if name == "str" else name, 0)
    return number if number <= VARIANT_TYPES["Color"] else 0


@cache
def _engine_properties(base: type) -> list[str]:
    infos = _godot.singleton("ClassDB").class_get_property_list(base.__name__)
    return ["script", *(info["name"] for info in infos if info["name"].isidentifier())]


def _become_ready(node: Any) -> object:
    for declaration in describe(type(node)).onready:
        declaration.fill(node)
    return node._ready()


class _StartingValue:
    """A vector in a class's body. `self.aim.x = 1` must not change it for every instance."""

    def __init__(self, name: str, value: object) -> None:
        self._name, self._value = name, value

    def __get__(self, instance: object, owner: type) -> object:
        return _godot.as_property(self._value, instance, self._name)


def _unshare_values(cls: type) -> None:
    for base in cls.__mro__:
        if issubclass(base, _godot.Wrapper) and not is_engine_class(base):
            for name, member in list(vars(base).items()):
                if isinstance(member, _godot.Value):
                    setattr(base, name, _StartingValue(name, member))


class ScriptClass:
    """The core calls `has_attribute`, `read`, `write`, `property_rows` and `text_of`."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.base = engine_base(cls)
        self.is_tool: bool = getattr(cls, "__tool__", False)
        self.methods: dict[str, Any] = {}
        self.exports: dict[str, Export[Any]] = {}
        self.signals: dict[str, SignalDeclaration] = {}
        self.rpcs: dict[str, dict[str, int]] = {}
        self.onready: list[OnReady[Any]] = []
        self._attributes: list[str] = []
        self._has_own_text = any("__str__" in vars(base) for base in cls.__mro__[:-1])
        _unshare_values(cls)
        for name, member in _own_members(cls).items():
            self._add(name, member)
        self.global_name: str = vars(cls).get("__global_name__", "")
        self._rows = self._inspector_rows()
        self.table = _godot.member_table(
            self,
            [
                (name, to, _METHOD, self._result_of(name))
                for name, to in self._entry_points().items()
            ]
            + [(name, name, _PROPERTY, known.variant_type) for name, known in self.exports.items()]
            + [(name, name, _PROPERTY, 0) for name in self._attributes]
            + [(name, name, _SIGNAL, 0) for name in self.signals],
            _engine_properties(self.base),
        )

    def _entry_points(self) -> dict[str, str]:
        """Return the attribute that the core calls for each of the engine's method names."""
        entries = {name: name for name in self.methods}
        if self.onready:
            if not hasattr(self.base, "_ready"):
                raise TypeError(f"{self.cls.__name__} is not a Node, so it cannot use onready")
            entries["_ready"] = "__ready__"
            setattr(self.cls, "__ready__", _become_ready)  # noqa: B010
        return entries

    def _result_of(self, method: str) -> int:
        """GDScript's `:=` needs it. An override keeps its base's, on which callers may rely."""
        versions = (getattr(base, method, None) for base in reversed(self.cls.__mro__))
        return next(filter(None, map(_result_type, versions)), 0)

    def _add(self, name: str, member: Any) -> None:
        is_taken = hasattr(self.base, name)
        if isinstance(member, OnReady):
            self.onready.append(member)
        if isinstance(member, Export | SignalDeclaration | OnReady) and is_taken:
            raise TypeError(
                f"{self.cls.__name__} declares '{name}', which {self.base.__name__} already has"
            )
        if isinstance(member, Export):
            self.exports[name] = member
        elif isinstance(member, SignalDeclaration):
            self.signals[name] = member
        elif inspect.isfunction(getattr(member, "__func__", member)):
            if getattr(self.cls, name) is not_overridden:
                setattr(self.cls, name, member)  # From a mixin listed after the engine class.
            self.methods[name] = inspect.unwrap(member)
            # An override stays an RPC, as in GDScript.
            for base in reversed(self.cls.__mro__):
                if configuration := getattr(vars(base).get(name), "__rpc__", None):
                    self.rpcs[name] = configuration
        elif not is_taken and not isinstance(member, type):
            self._attributes.append(name)

    def _inspector_rows(self) -> list[PropertyRow]:
        """In the order written, base classes first. A group ends with its class."""
        rows: dict[object, PropertyRow] = {}
        for base in reversed(self.cls.__mro__):
            members = {} if is_engine_class(base) else vars(base)
            for name, member in members.items():
                if isinstance(member, Heading):
                    rows[base, name] = member.row()
                elif name in self.exports:
                    rows[name] = self.exports[name].row()
                elif name in self.methods and (button := button_row(name, member)):
                    if self.is_tool:
                        rows[name] = button
                    elif base is self.cls:
                        raise TypeError(f"the button '{name}' needs @exposed(tool=True)")
            if base is not self.cls and any(type(known) is Heading for known in members.values()):
                rows[base] = Heading("GROUP", "").row()
        return list(rows.values())

    def for_engine(self, name: str, value: Any) -> object:
        """Return an export's value as the engine should hold it: a list as a typed Array."""
        export = self.exports[name]
        if export.element_kind is None:
            return export.to_engine(value)
        element = describe_type(export.element_kind)[0]
        if element != TYPE_OBJECT:
            return _godot.Array(value, element, "", None)
        base = engine_base(export.element_kind).__name__
        return _godot.Array(value, element, base, file_script(export.element_kind))

    def default_of(self, name: str) -> object:
        return self.for_engine(name, self.exports[name].initial())

    def has_attribute(self, instance: object, name: str) -> bool:
        """Whether the instance was given it by an assignment, with no declaration."""
        return name in getattr(instance, "__dict__", ()) and not hasattr(self.cls, name)

    def read(self, instance: object, name: str) -> object:
        if name in self.exports:
            return self.for_engine(name, getattr(instance, name))
        return getattr(instance, name, None)

    def write(self, instance: object, name: str, value: object) -> None:
        export = self.exports.get(name)
        setattr(instance, name, export.from_engine(value) if export else value)

    def property_rows(self, instance: Any) -> list[PropertyRow]:
        rows = list(self._rows)
        if "_validate_property" in self.methods:
            infos = self.property_infos()
            for info in infos:
                instance._validate_property(info)
            rows = [tuple(info[key] for key in PROPERTY_KEYS) for info in infos]
        if "_get_property_list" in self.methods:
            for given in instance._get_property_list():
                fields: Any = _DYNAMIC_PROPERTY_DEFAULTS | given
                rows.append(tuple(fields[key] for key in PROPERTY_KEYS))
        return rows

    def text_of(self, instance: Any) -> str | None:
        if "_to_string" in self.methods:
            return str(instance._to_string())
        return str(instance) if self._has_own_text else None

    def property_infos(self) -> list[dict[str, Any]]:
        return [dict(zip(PROPERTY_KEYS, row, strict=True)) for row in self._rows]

    def signal_infos(self) -> list[dict[str, object]]:
        return [
            {"name": name, "args": [_parameter(*pair) for pair in signal.parameter_types.items()]}
            for name, signal in self.signals.items()
        ]

    def parameter_names(self, method: str) -> list[str]:
        code = self.methods[method].__code__
        is_static = isinstance(inspect.getattr_static(self.cls, method), staticmethod)
        return list(code.co_varnames[0 if is_static else 1 : code.co_argcount])

    def method_info(self, name: str) -> dict[str, object]:
        function, result = self.methods[name], self._result_of(name)
        is_vararg = function.__code__.co_flags & inspect.CO_VARARGS
        return {
            "name": name,
            "args": [_parameter(parameter) for parameter in self.parameter_names(name)],
            # Only their number matters to callers, and they need not be engine values.
            "default_args": [None] * len(function.__defaults__ or ()),
            "flags": METHOD_FLAG_NORMAL | (METHOD_FLAG_VARARG if is_vararg else 0),
            "return": {"type": result} if result else _parameter(""),
        }
