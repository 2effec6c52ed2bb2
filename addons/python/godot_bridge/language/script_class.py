"""What a script's class offers the engine: its methods, properties, signals and RPCs."""

import inspect
from functools import cache
from typing import Any

import _godot
from godot import METHOD_FLAG_NORMAL, METHOD_FLAG_VARARG
from godot_bridge.calls import links, signatures
from godot_bridge.calls.signatures import Signature, property_info
from godot_bridge.declarations.exports import Export, PropertyInfo
from godot_bridge.declarations.inspector import Heading, button_info
from godot_bridge.declarations.kinds import ANY, Builtin, Kind, kind_of
from godot_bridge.declarations.loading import OnReady
from godot_bridge.engine import errors
from godot_bridge.engine.classes import engine_base, is_engine_class, not_overridden
from godot_bridge.engine.signals import SignalDeclaration
from godot_bridge.language.overrides import settle_overrides, unshare_values

_METHOD, _PROPERTY, _SIGNAL, _BASE_PROPERTY = range(4)  # MemberKind in core/script_instance.h.
_callbacks: set[tuple[str, str]] = set()  # By class and method.


def describe(cls: type) -> "ScriptClass":
    if "__script_class__" not in vars(cls):
        setattr(cls, "__script_class__", ScriptClass(cls))  # noqa: B010
    description: ScriptClass = vars(cls)["__script_class__"]
    return description


def outdate(cls: type) -> None:
    """Have a class that was redefined, and all that inherit it, described afresh."""
    if "__script_class__" in vars(cls):
        delattr(cls, "__script_class__")
    subclasses: list[type] = type.__subclasses__(cls)  # It may be a metaclass.
    for subclass in subclasses:
        outdate(subclass)


def _own_members(cls: type) -> dict[str, Any]:
    """Return what the script and its Python bases define, base classes first."""
    members: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if not is_engine_class(base) and base not in (object, _godot.Wrapper):
            members = dict.fromkeys(signatures.annotations_of(base)) | members | dict(vars(base))
    return {name: member for name, member in members.items() if not name.startswith("__")}


@cache
def _engine_properties(base: type) -> list[str]:
    infos = _godot.singleton("ClassDB").class_get_property_list(base.__name__)
    return ["script", *(info["name"] for info in infos if info["name"].isidentifier())]


def _become_ready(node: Any) -> object:
    for declaration in describe(type(node)).onready:
        declaration.fill(node)
    return node._ready()


class ScriptClass:
    """The core calls the methods from `signature` to `text_of`."""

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
        self._kinds: dict[str, Kind] = {}  # An attribute's is worked out when it is first needed.
        settle_overrides(cls)
        unshare_values(cls)
        for name, member in _own_members(cls).items():
            self._add(name, member)
        self.global_name: str = vars(cls).get("__global_name__", "")
        self._rows = self._inspector_rows()
        self.table = _godot.member_table(
            self,
            [(name, to, _METHOD, 0) for name, to in self._entry_points().items()]
            + [(name, name, _PROPERTY, known.info.type) for name, known in self.exports.items()]
            + [(name, name, _PROPERTY, 0) for name in self._attributes]
            + [(name, name, _SIGNAL, 0) for name in self.signals]
            + [(name, name, _BASE_PROPERTY, 0) for name in _engine_properties(self.base)],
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

    def _result_of(self, method: str) -> Kind:
        """An override keeps its base's, on which a GDScript may rely."""
        versions = (inspect.unwrap(getattr(base, method, len)) for base in self.cls.__mro__[::-1])
        functions = (getattr(version, "__func__", version) for version in versions)
        kinds = [signatures.result_kind(f, self.cls) for f in functions if inspect.isfunction(f)]
        return next((kind for kind in kinds if kind.variant_type), kinds[-1] if kinds else ANY)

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
            self._kinds[name] = member.kind
        elif isinstance(member, SignalDeclaration):
            self.signals[name] = member
        elif inspect.isfunction(getattr(member, "__func__", member)):
            if getattr(self.cls, name) is not_overridden:
                setattr(self.cls, name, member)  # From a mixin listed after the engine class.
            self.methods[name] = inspect.unwrap(getattr(member, "__func__", member))
            # An override stays an RPC, as in GDScript.
            for base in reversed(self.cls.__mro__):
                if configuration := getattr(vars(base).get(name), "__rpc__", None):
                    self.rpcs[name] = configuration
        elif not is_taken and not isinstance(member, type):
            self._attributes.append(name)

    def _inspector_rows(self) -> list[PropertyInfo]:
        """In the order written, base classes first. A group ends with its class."""
        rows: dict[object, PropertyInfo] = {}
        for base in reversed(self.cls.__mro__):
            members = {} if is_engine_class(base) else vars(base)
            for name, member in members.items():
                if isinstance(member, Heading):
                    rows[base, name] = member.info()
                elif name in self.exports:
                    rows[name] = self.exports[name].info
                elif name in self.methods and (button := button_info(name, member)):
                    if self.is_tool:
                        rows[name] = button
                    elif base is self.cls:
                        raise TypeError(f"the button '{name}' needs @exposed(tool=True)")
            if base is not self.cls and any(type(known) is Heading for known in members.values()):
                rows[base] = Heading("GROUP", "").info()
        return list(rows.values())

    def default_of(self, name: str) -> object:
        export = self.exports[name]
        return export.kind.give(export.initial())

    def callback_name(self, function: object) -> str | None:
        """Return the name that calls `function`, which is being handed over as a Callable."""
        usual = getattr(function, "__name__", "")
        names = (usual, *self.methods) if usual in self.methods else self.methods
        name = next((name for name in names if getattr(self.cls, name) is function), None)
        if name is None or not inspect.isfunction(function) or (name == "_ready" and self.onready):
            return None
        _callbacks.add((self.cls.__qualname__, name))
        return name

    def _receiver_count(self, method: str) -> int:
        return int(not isinstance(inspect.getattr_static(self.cls, method), staticmethod))

    def signature(self, name: str) -> Signature:
        function = inspect.getattr_static(self.cls, name)
        function = getattr(function, "__func__", function)
        skipped = self._receiver_count(name)
        signature = signatures.make_signature(function, self.cls, skipped, self._result_of(name))
        return signature._replace(is_rpc=name in self.rpcs)

    def is_called_by_peer(self, instance: Any) -> bool:
        """For an RPC. In a local call of one, the sender is this peer or nobody."""
        api = getattr(instance, "multiplayer", None)
        sender = api.get_remote_sender_id() if api else 0
        return bool(api and sender and sender != api.get_unique_id())

    def refuse_arguments(self, name: str, error: BaseException) -> None:
        """Whoever calls a method says that it was refused, except the engine for a virtual one."""
        if name == "__ready__" or getattr(self.base, name, None) is not_overridden:
            error.add_note(f"in the engine's call of {self.cls.__name__}.{name}()")
            errors.report(error)

    def refuse_result(self, name: str, error: BaseException) -> None:
        """A signal's handler may return what it likes, unless its annotation is a plain type."""
        is_callback = (self.cls.__qualname__, name) in _callbacks
        if not is_callback or isinstance(self._result_of(name), Builtin):
            error.add_note(f"in the result of {self.cls.__name__}.{name}()")
            errors.report(error)

    def has_attribute(self, instance: object, name: str) -> bool:
        """Whether the instance was given it by an assignment, with no declaration."""
        return name in getattr(instance, "__dict__", ()) and not hasattr(self.cls, name)

    def _kind_of(self, name: str) -> Kind:
        if name not in self._kinds:
            self._kinds[name] = signatures.attribute_kind(self.cls, name)
        return self._kinds[name]

    def read(self, instance: object, name: str) -> object:
        if name in self.methods or name in self.signals:
            return getattr(instance, name)
        return links.lend_attribute(instance, name, self._kind_of(name))

    def write(self, instance: object, name: str, value: object) -> None:
        export = self.exports.get(name)
        try:
            taken = export.from_engine(value) if export else self._kind_of(name).take(value)
        except (TypeError, ValueError) as error:
            raise TypeError(f"the property '{name}' of {self.cls.__name__}: {error}") from None
        setattr(instance, name, taken)

    def property_rows(self, instance: Any) -> list[PropertyInfo]:
        rows = self._rows
        if "_validate_property" in self.methods:
            infos = self.property_infos()
            for info in infos:
                instance._validate_property(info)
            rows = list(map(PropertyInfo.from_dict, infos))
        if "_get_property_list" in self.methods:
            rows = [*rows, *map(PropertyInfo.from_dict, instance._get_property_list())]
        return rows

    def text_of(self, instance: Any) -> str | None:
        if "_to_string" in self.methods:
            return str(instance._to_string())
        return str(instance) if self._has_own_text else None

    def property_infos(self) -> list[dict[str, Any]]:
        return [row._asdict() for row in self._rows]

    def signal_infos(self) -> list[dict[str, object]]:
        return [
            {
                "name": name,
                "args": [
                    property_info(key, kind_of(kind))
                    for key, kind in signal.parameter_types.items()
                ],
            }
            for name, signal in self.signals.items()
        ]

    def parameter_names(self, method: str) -> list[str]:
        code = self.methods[method].__code__
        return list(code.co_varnames[self._receiver_count(method) : code.co_argcount])

    def method_info(self, name: str) -> dict[str, object]:
        function = self.methods[name]
        kinds, _ = signatures.parameter_kinds(function, self.cls, self._receiver_count(name))
        result = ANY if inspect.iscoroutinefunction(function) else self._result_of(name)
        is_vararg = function.__code__.co_flags & inspect.CO_VARARGS
        return {
            "name": name,
            # With no types for their elements, since any Array that converts will do.
            "args": [
                property_info(*pair) | {"hint": 0, "hint_string": ""}
                for pair in zip(self.parameter_names(name), kinds, strict=True)
            ],
            # Only their number matters to callers, and they need not be engine values.
            "default_args": [None] * len(function.__defaults__ or ()),
            "flags": METHOD_FLAG_NORMAL | (METHOD_FLAG_VARARG if is_vararg else 0),
            "return": property_info("", result),
        }
