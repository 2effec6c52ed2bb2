"""A function's annotations as Kinds, in the form that core/signatures.c checks a call against."""

import builtins
import inspect
import sys
from collections import abc
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import MethodType
from typing import Any, NamedTuple

import _godot
from godot_bridge.api_format import VARIANT_TYPES
from godot_bridge.declarations.exposed_classes import listed_name
from godot_bridge.declarations.kinds import (
    ANY,
    Builtin,
    DictOf,
    Instance,
    Kind,
    ListOf,
    OneOf,
    kind_of,
)
from godot_bridge.engine import api, namespace

_COUNT_MAX = 2**31 - 1
_REASON_CHARS_MAX = 200  # It can quote what a peer sent.
_Convert = Callable[[Any], object] | None


class Signature(NamedTuple):
    required_count: int
    count_max: int
    # A Variant type, whether null passes too, and what else must be done. The last stands for
    # any further arguments.
    parameters: tuple[tuple[int, bool, _Convert], ...]
    result_type: int
    give_result: _Convert
    is_rpc: bool = False


_UNCHECKED = Signature(0, _COUNT_MAX, ((0, False, None),), 0, None)


class _Names(dict[str, object]):
    """What the names in an annotation mean, those imported under `if TYPE_CHECKING` too."""

    def __init__(self, *scopes: Mapping[str, object]) -> None:
        self._scopes = (*scopes, vars(builtins), vars(abc))
        self._evaluated: set[str] = set()

    def __missing__(self, name: str) -> object:
        for scope in self._scopes:
            if name in scope:
                return scope[name]
        with suppress(AttributeError, ImportError):
            return sys.modules["godot"] if name == "godot" else namespace.look_up(name)
        return type(name, (), {"__unseen__": name})

    def evaluate(self, text: str) -> object:
        if text in self._evaluated:
            return Any  # An alias that names itself.
        self._evaluated.add(text)
        try:
            return eval(text, {}, self)
        except Exception:  # It means something only to a type checker.
            return Any


def annotations_of(holder: Any) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(holder, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(holder)


def _kind_in(annotation: object, module: Mapping[str, object], owner: type | None) -> Kind:
    nested = {
        name: member
        for base in reversed(owner.__mro__ if owner else ())
        for name, member in vars(base).items()
        if isinstance(member, type)
    }
    return kind_of(annotation, _Names(module, nested).evaluate)


def attribute_kind(cls: type, name: str) -> Kind:
    """Return the kind that an annotation in the class's body, or on a property, gives `name`."""
    for base in cls.__mro__:
        member = vars(base).get(name)
        if isinstance(member, property) and inspect.isfunction(member.fget):
            return result_kind(member.fget, cls)
        if annotation := annotations_of(base).get(name):
            module = getattr(sys.modules.get(base.__module__), "__dict__", {})
            return _kind_in(annotation, module, cls)
    return ANY


def result_kind(function: Any, owner: type | None) -> Kind:
    return _kind_in(annotations_of(function).get("return"), function.__globals__, owner)


def parameter_kinds(function: Any, owner: type | None, skipped: int) -> tuple[list[Kind], Kind]:
    """Return those of the positional parameters after the first `skipped`, and that of `*args`."""
    code, annotations = function.__code__, annotations_of(function)
    names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))

    def kind_for(name: str) -> Kind:
        if name not in annotations:
            return ANY
        kind = _kind_in(annotations[name], function.__globals__, owner)
        is_optional = defaults.get(name, ...) is None and kind != ANY
        return OneOf((kind,), True) if is_optional and not isinstance(kind, OneOf) else kind

    rest = ANY
    if code.co_flags & inspect.CO_VARARGS:
        rest = kind_for(code.co_varnames[code.co_argcount + code.co_kwonlyargcount])
    return list(map(kind_for, names[skipped:])), rest


def _parameter(kind: Kind) -> tuple[int, bool, _Convert]:
    allows_none = isinstance(kind, Instance)
    if isinstance(kind, OneOf) and len(kind.members) == 1:
        kind, allows_none = kind.members[0], True
    is_settled = isinstance(kind, Builtin) or kind in (ANY, ListOf(ANY), DictOf(ANY, ANY))
    return kind.variant_type, allows_none, None if is_settled else kind.take


def make_signature(function: Any, owner: type | None, skipped: int, result: Kind) -> Signature:
    """`skipped` counts the arguments that Python supplies, such as `self`."""
    inner = inspect.unwrap(function)
    kinds, rest = parameter_kinds(inner, owner, skipped)
    required_count = len(kinds) - len(inner.__defaults__ or ())
    count_max = _COUNT_MAX if inner.__code__.co_flags & inspect.CO_VARARGS else len(kinds)
    if inner is not function:  # A decorator may supply some arguments, or swallow them.
        required_count, count_max = 0, _COUNT_MAX
    parameters = tuple(map(_parameter, (*kinds, rest)))
    if inspect.iscoroutinefunction(inner):
        return Signature(required_count, count_max, parameters, 0, result.give)
    is_plain = isinstance(result, Builtin) and result.variant_type <= VARIANT_TYPES["Color"]
    give = None if is_plain or result == ANY else result.give
    return Signature(required_count, count_max, parameters, result.variant_type, give)


def signature_of(callee: Any) -> Signature:
    """For any callable that the engine holds, other than a script's method by its name."""
    owner, skipped = None, 0
    if isinstance(callee, partial):
        callee, skipped = callee.func, len(callee.args)
    if isinstance(callee, MethodType):
        callee, owner, skipped = callee.__func__, type(callee.__self__), skipped + 1
    inner = inspect.unwrap(callee) if inspect.isfunction(callee) else None
    if not inspect.isfunction(inner) or not annotations_of(inner):
        return _UNCHECKED
    # Python checks the count, since `partial` may have given any parameter by its keyword.
    signature = make_signature(callee, owner, skipped, result_kind(inner, owner))
    return signature._replace(required_count=0, count_max=_COUNT_MAX)


def explain_refusal(index: int, error: BaseException) -> None:
    reason = str(error)[:_REASON_CHARS_MAX].encode("unicode_escape").decode()
    _godot.print_script_error(f"Argument {index + 1} is refused: {reason}", "", "", 0)


def property_info(name: str, kind: Kind) -> dict[str, object]:
    """Return what tells GDScript and the editor the type of a parameter or a result."""
    info: dict[str, object] = {"name": name, "type": kind.variant_type}
    if not kind.variant_type:
        return info | {"usage": api.constant("PROPERTY_USAGE_NIL_IS_VARIANT")}
    kind = kind.members[0] if isinstance(kind, OneOf) else kind
    if isinstance(kind, Instance):
        return info | {"class_name": listed_name(kind.cls)}
    names = [part.type_name for part in kind.hint()] if isinstance(kind, ListOf | DictOf) else []
    if names and all(names) and "Variant" not in names:  # GDScript cannot read that in a hint.
        hint = api.constant(f"PROPERTY_HINT_{kind.type_name.upper()}_TYPE")
        info |= {"hint": hint, "hint_string": ";".join(names)}
    return info
