"""Writes godot_api.pyi, from which `godot` takes its types."""

import re
from collections.abc import Iterator

from godot_build import dump as read
from godot_build.dump import Entry, python_name
from godot_build.stub_types import HEADER, Spelling

# The dump does not say which results can be null. These are the ones where null is an answer.
_MAY_RETURN_NONE = re.compile(
    r".*_or_null|find_(child|parent)|get_first_node_in_group|get_camera_[23]d|get_collider"
    r"|gui_get_(focus_owner|hovered_control)|open(_compressed|_encrypted.*)?|instance_from_id"
)
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod"}
_OPERATORS |= {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "unary-": "neg", "unary+": "pos"}
_FIELD_TYPES = {"Rect2": "Vector2", "Rect2i": "Vector2i", "AABB": "Vector3"}
_FIELD_TYPES |= {"Plane": "float", "Quaternion": "float", "Transform3D": "Variant"}
_PYTHON_MEMBERS = {
    "Object": [
        "@classmethod",
        "def new(cls, *arguments: _Any, **keywords: _Any) -> _typing.Self: ...",
        "def free(self) -> None: ...",
        "def _notification(self, what: _int, /) -> None: ...",
    ],
    "Node": ["def get_node_as(self, path: _Text, expected: type[_Node], /) -> _Node: ..."],
    "Callable": ["def __call__(self, *arguments: _builtins.object) -> _Any: ..."],
}


def make_stubs(dump: Entry) -> str:
    return "\n".join(_StubWriter(dump).lines()) + "\n"


def _overloaded(signatures: list[str]) -> Iterator[str]:
    distinct = list(dict.fromkeys(signatures))
    for signature in distinct:
        if len(distinct) > 1:
            yield "@_typing.overload"
        yield signature


class _StubWriter:
    def __init__(self, dump: Entry) -> None:
        self._dump = dump
        self._classes = {entry["name"]: entry for entry in dump["classes"]}
        self._singletons = {entry["name"] for entry in dump["singletons"]}
        self._spell = Spelling(set(self._classes), self._singletons)

    def lines(self) -> Iterator[str]:
        yield HEADER
        yield from (f"{name}: _int" for name in read.enum_values(self._dump["global_enums"]))
        for function in self._dump["utility_functions"]:
            if not read.is_python_builtin(function["name"]):
                yield self._signature(function, [])
        for entry in read.value_types(self._dump):
            yield f"class {entry['name']}(_godot.Value):"
            yield from (f"    {line}" for line in self._value_members(entry))
        for name, entry in self._classes.items():
            parent = self._spell.class_name(entry.get("inherits", "_godot.Wrapper"))
            yield f"class {self._spell.class_name(name)}({parent}):"
            yield from (f"    {line}" for line in list(self._class_members(entry)) or ["..."])
        yield from (f"{name}: _{name}" for name in sorted(self._singletons))

    def _signature(self, method: Entry, receiver: list[str]) -> str:
        parameters = list(receiver)
        is_virtual = method.get("is_virtual")
        for argument in method.get("arguments", ()):
            # The engine calls a virtual method, so its parameters are spelt as results are.
            kind = (
                self._spell.result(argument["type"])
                if is_virtual
                else self._spell.argument(argument["type"], argument.get("meta") != "required")
            )
            default = " = ..." if "default_value" in argument and not is_virtual else ""
            name = "self_" if argument["name"] == "self" else python_name(argument["name"])
            parameters.append(f"{name}: {kind}{default}")
        if parameters != receiver:
            parameters.append("/")
        if method.get("is_vararg"):
            parameters.append("*arguments: _builtins.object")
        returned = read.result_of(method)
        if is_virtual and returned and returned.startswith("Packed"):
            result = self._spell.argument(returned)
        else:
            result = self._spell.result(returned)
        if returned in self._classes and (is_virtual or _MAY_RETURN_NONE.fullmatch(method["name"])):
            result += " | None"
        return f"def {python_name(method['name'])}({', '.join(parameters)}) -> {result}: ..."

    def _methods(self, owner: Entry) -> Iterator[str]:
        for method in owner.get("methods", ()):
            if read.uses_pointers(method):
                continue
            if method["is_static"]:
                yield "@staticmethod"
            yield self._signature(method, [] if method["is_static"] else ["self"])
        yield from _PYTHON_MEMBERS.get(owner["name"], ())

    def _property(self, name: str, kind: str, is_writable: bool) -> Iterator[str]:
        yield "@_builtins.property"
        yield f"def {name}(self) -> {self._spell.result(kind)}: ..."
        if is_writable:
            yield f"@{name}.setter"
            yield f"def {name}(self, value: {self._spell.argument(kind)}) -> None: ..."

    def _property_type(self, owner: Entry | None, entry: Entry) -> str:
        """The getter knows best: a property's own type may be an editor's hint."""
        while owner:
            for method in owner.get("methods", ()):
                if method["name"] == entry.get("getter"):
                    return read.result_of(method) or "Variant"
            owner = self._classes.get(owner.get("inherits", ""))
        return str(entry["type"])

    def _class_members(self, entry: Entry) -> Iterator[str]:
        yield from (f"{name}: _typing.ClassVar[_int]" for name in read.constants_of(entry))
        yield from (f"{signal['name']}: Signal" for signal in entry.get("signals", ()))
        for known in read.properties_of(entry):
            kind = self._property_type(entry, known)
            yield from self._property(python_name(known["name"]), kind, "setter" in known)
        yield from self._methods(entry)

    def _value_members(self, entry: Entry) -> Iterator[str]:
        name = entry["name"]
        for constant in entry.get("constants", ()):
            yield f"{constant['name']}: _typing.ClassVar[{self._spell.result(constant['type'])}]"
        for constant in read.enum_values(entry.get("enums", [])):
            yield f"{constant}: _typing.ClassVar[_int]"
        for member in entry.get("members", ()):
            yield from self._property(member["name"], member["type"], True)
        yield from _overloaded(
            [
                self._signature(made | {"name": "__init__"}, ["self"])
                for made in entry["constructors"]
            ]
        )
        yield from self._operators(entry)
        field = _FIELD_TYPES.get(name, entry.get("indexing_return_type"))
        if field:
            yield "def __len__(self) -> _int: ..."
            yield f"def __getitem__(self, index: _int, /) -> {self._spell.result(field)}: ..."
            yield f"def __iter__(self) -> _abc.Iterator[{self._spell.result(field)}]: ..."
        if name.startswith("Packed"):
            yield "def __array__(self, dtype: _Any = ..., copy: _Any = ...) -> _Array: ..."
        yield from self._methods(entry)

    def _operators(self, entry: Entry) -> Iterator[str]:
        signatures: dict[str, list[str]] = {}
        for operator in entry["operators"]:
            method, right = _OPERATORS.get(operator["name"]), operator.get("right_type")
            if not method or (right in read.NATIVE_TYPES and right not in ("int", "float")):
                continue
            operand = {"int": "_int", "float": "_Real", "Variant": "_Any"}.get(right, right)
            parameters = f"self, other: {operand}, /" if right else "self"
            result = self._spell.result(operator["return_type"])
            scales = method == "mul" and right in ("int", "float")
            for name in [method, "rmul"] if scales else [method]:
                signatures.setdefault(name, []).append(
                    f"def __{name}__({parameters}) -> {result}: ..."
                )
        for alternatives in signatures.values():
            yield from _overloaded(alternatives)
