"""Boils the engine's 7 MB of JSON down to what a running game needs."""

import marshal
from collections.abc import Callable
from typing import Any

from godot_bridge.api_format import (
    REFERENCE_RESULT,
    VARIANT_TYPES,
    ApiData,
    ClassData,
    MethodData,
    MethodFlag,
    ParameterData,
    ValueData,
    VirtualData,
    python_name,
)
from godot_build import dump as read
from godot_build.dump import Entry, variant_type

_FORWARDERS = {"call", "callv", "call_deferred", "connect", "emit", "emit_signal", "rpc", "rpc_id"}
encode: Callable[[Any], bytes] = marshal.dumps  # Whose own annotation refuses a TypedDict.


def make_api_data(dump: Entry) -> ApiData:
    counted = {entry["name"] for entry in dump["classes"] if entry["is_refcounted"]}
    return ApiData(
        classes={entry["name"]: encode(_class(entry, counted)) for entry in dump["classes"]},
        values={entry["name"]: _value(entry) for entry in read.value_types(dump)},
        singletons={entry["name"] for entry in dump["singletons"]},
        constants=read.enum_values(dump["global_enums"]),
        utilities={
            entry["name"]: _method(entry | {"is_static": True}, entry["category"] == "general")
            for entry in dump["utility_functions"]
        },
    )


def _class(entry: Entry, counted: set[str]) -> ClassData:
    # Giving up the GIL costs about as much as a short call, and far more if a thread is busy. So
    # it is kept for the calls that are both frequent and never wait: properties and physics.
    properties = entry.get("properties", ())
    accessors = {known.get(role) for known in properties for role in ("getter", "setter")}
    is_physics = entry["name"].startswith("PhysicsDirect")
    return ClassData(
        parent=entry.get("inherits", ""),
        is_instantiable=entry["is_instantiable"],
        constants=read.constants_of(entry),
        methods={
            python_name(method["name"]): _method(
                method,
                may_wait=not is_physics and method["name"] not in accessors,
                returns_record=is_physics and method["name"] in ("intersect_ray", "get_rest_info"),
                forwards=entry["name"] in ("Object", "Node"),
            )
            for method in read.callable_methods(entry)
        },
        properties={
            python_name(known["name"]): (
                known["name"],
                known.get("getter", ""),
                known.get("setter", ""),
                known.get("index"),
            )
            for known in read.properties_of(entry)
        },
        signals=[signal["name"] for signal in entry.get("signals", ())],
        virtuals={
            method["name"]: _virtual(method, counted) for method in read.virtual_methods(entry)
        },
    )


def _value(entry: Entry) -> ValueData:
    runs_other_code = entry["name"] in ("Callable", "Signal")
    return ValueData(
        constructors=[
            tuple(python_name(argument["name"]) for argument in made.get("arguments", ()))
            for made in entry["constructors"]
        ],
        constants=[constant["name"] for constant in entry.get("constants", ())],
        enum_values=read.enum_values(entry.get("enums", [])),
        methods={
            python_name(method["name"]): _method(method, runs_other_code, forwards=runs_other_code)
            for method in read.callable_methods(entry)
        },
    )


def _method(
    entry: Entry, may_wait: bool, returns_record: bool = False, forwards: bool = False
) -> MethodData:
    arguments = entry.get("arguments", ())
    flags = (
        MethodFlag.STATIC * entry["is_static"]
        | MethodFlag.VARARG * entry["is_vararg"]
        | MethodFlag.MAY_WAIT * may_wait
        | MethodFlag.RETURNS_RECORD * returns_record
        | MethodFlag.FORWARDS * (forwards and entry["name"] in _FORWARDERS)
    )
    required = sum("default_value" not in argument for argument in arguments)
    result_type = variant_type(read.result_of(entry))
    parameters = tuple(map(_parameter, arguments))
    defaults = tuple(map(read.default_of, arguments[required:]))
    return entry["name"], entry["hash"], int(flags), required, result_type, parameters, defaults


def _parameter(argument: Entry) -> ParameterData:
    name = argument["type"]
    kind, _, element = name.partition("::")
    element_type = variant_type(element) if kind == "typedarray" else 0
    class_name = name if variant_type(name) == VARIANT_TYPES["Object"] else ""
    return argument["name"], variant_type(name), element_type, class_name


def _virtual(entry: Entry, counted: set[str]) -> VirtualData:
    result = read.result_of(entry)
    result_type = REFERENCE_RESULT if result in counted else variant_type(result)
    parameters = bytes(variant_type(argument["type"]) for argument in entry.get("arguments", ()))
    return entry.get("is_required", False), result_type, parameters
