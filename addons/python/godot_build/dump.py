"""Reading the engine's extension_api.json: what of it Python gets, and under which names."""

import ast
import re
from typing import Any

from godot_bridge.api_format import NO_RESULT, VARIANT_TYPES, Default

Entry = dict[str, Any]

# These cross as Python's own types.
NATIVE_TYPES = {"Nil", "bool", "int", "float", "String", "Array", "Dictionary"}
_WORDS = {"null": None, "true": True, "false": False}
_IDENTITIES = ("Transform2D(1, 0, 0, 1, 0, 0)", "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)")


def default_of(argument: Entry) -> Default:
    """The dump spells a default as a scene file would."""
    text = argument["default_value"].removeprefix("&")
    if text in _WORDS:
        return _WORDS[text]
    if text.startswith("Array["):
        return []
    if call := re.fullmatch(r"(\w+)\((.*)\)", text):
        return (call[1], *ast.literal_eval("[]" if text in _IDENTITIES else f"[{call[2]}]"))
    value = ast.literal_eval(text)
    return float(value) if argument["type"] == "float" else value


def result_of(method: Entry) -> str | None:
    result: str | None = method.get("return_value", {}).get("type", method.get("return_type"))
    return result


def variant_type(name: str | None) -> int:
    if not name:
        return NO_RESULT
    kind = name.partition("::")[0]
    if kind in ("enum", "bitfield") or name.endswith("*"):
        return VARIANT_TYPES["int"]
    containers = {"typedarray": "Array", "typeddictionary": "Dictionary"}
    return VARIANT_TYPES.get(containers.get(kind, kind), VARIANT_TYPES["Object"])


def uses_pointers(method: Entry) -> bool:
    types = [argument["type"] for argument in method.get("arguments", ())]
    return any(name.endswith("*") for name in [*types, result_of(method) or ""])


def callable_methods(owner: Entry) -> list[Entry]:
    methods = owner.get("methods", ())
    return [method for method in methods if not (method.get("is_virtual") or uses_pointers(method))]


def virtual_methods(owner: Entry) -> list[Entry]:
    return [method for method in owner.get("methods", ()) if method.get("is_virtual")]


def properties_of(owner: Entry) -> list[Entry]:
    """Leave out the few that are paths (`a/b`) or share a name with a method."""
    methods = {method["name"] for method in owner.get("methods", ())}
    return [
        entry
        for entry in owner.get("properties", ())
        if entry["name"].isidentifier() and entry["name"] not in methods
    ]


def enum_values(enums: list[Entry]) -> dict[str, int]:
    return {value["name"]: value["value"] for enum in enums for value in enum["values"]}


def constants_of(owner: Entry) -> dict[str, int]:
    plain = {constant["name"]: constant["value"] for constant in owner.get("constants", ())}
    return plain | enum_values(owner.get("enums", []))


def value_types(dump: Entry) -> list[Entry]:
    return [entry for entry in dump["builtin_classes"] if entry["name"] not in NATIVE_TYPES]
