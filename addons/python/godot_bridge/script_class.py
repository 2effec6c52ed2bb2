"""What a script's class offers the engine: its methods, properties, signals and RPCs."""

from __future__ import annotations

import inspect
from typing import Any

import _godot
from godot import METHOD_FLAG_NORMAL, METHOD_FLAG_VARARG, PROPERTY_USAGE_NIL_IS_VARIANT, TYPE_OBJECT
from godot_bridge.classes import engine_base, is_engine_class, not_overridden
from godot_bridge.declarations import SignalDeclaration
from godot_bridge.exports import PROPERTY_KEYS, Export, PropertyRow, describe_type
from godot_bridge.inspector import Heading, button_row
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


class ScriptClass:
    """The core calls `read`, `write`, `property_rows` and `text_of`."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.base = engine_base(cls)
        self.is_tool: bool = getattr(cls, "__tool__", False)
        self.methods: dict[str, Any] = {}
        self.exports: dict[str, Export[Any]] = {}
        self.signals: dict[str, SignalDeclaration] = {}
        self.rpcs: dict[str, dict[str, int]] = {}
        self._attributes: list[str] = []
        self._has_own_text = any("__str__" in vars(base) for base in cls.__mro__[:-1])
        for name, member in _own_members(cls).items():
            self._add(name, member)
        self.global_name: str = vars(cls).get("__global_name__", "")
        self._rows = self._inspector_rows()
        self.table = _godot.member_table(
            self,
            [(name, _METHOD, 0) for name in self.methods]
            + [(name, _PROPERTY, export.variant_type) for name, export in self.exports.items()]
            + [(name, _PROPERTY, 0) for name in self._attributes]
            + [(name, _SIGNAL, 0) for name in self.signals],
        )

    def _add(self, name: str, member: Any) -> None:
        is_taken = hasattr(self.base, name)
        if isinstance(member, Export | SignalDeclaration) and is_taken:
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
        function = self.methods[name]
        is_vararg = function.__code__.co_flags & inspect.CO_VARARGS
        return {
            "name": name,
            "args": [_parameter(parameter) for parameter in self.parameter_names(name)],
            # Only their number matters to callers, and they need not be engine values.
            "default_args": [None] * len(function.__defaults__ or ()),
            "flags": METHOD_FLAG_NORMAL | (METHOD_FLAG_VARARG if is_vararg else 0),
            "return": _parameter(""),
        }
