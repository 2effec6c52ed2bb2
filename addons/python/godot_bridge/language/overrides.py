"""What a value in a class's body means, above all one that reuses an inherited name."""

from typing import Any

import _godot
from godot_bridge.declarations.exports import Export, ExportedProperty
from godot_bridge.engine.classes import engine_base, is_engine_class
from godot_bridge.engine.signals import SignalDeclaration


class StartingValue:
    """A vector in a class's body. `self.aim.x = 1` must not change it for every instance."""

    def __init__(self, name: str, value: object) -> None:
        self._name, self.written = name, value

    def __get__(self, instance: object, owner: type) -> object:
        return _godot.as_property(self.written, instance, self._name)


def unshare_values(cls: type) -> None:
    for base in cls.__mro__:
        if issubclass(base, _godot.Wrapper) and not is_engine_class(base):
            for name, member in list(vars(base).items()):
                if isinstance(member, _godot.Value):
                    setattr(base, name, StartingValue(name, member))


def settle_overrides(cls: type) -> None:
    """Keep each inherited export an export. Hiding anything else is an error."""
    versions: dict[str, list[Any]] = {}
    for base in cls.__mro__:
        for name, member in vars(base).items():
            if not name.startswith("__") and (name in versions or not is_engine_class(base)):
                # As it was written: the export that it overrides may have been edited since.
                written = member.written if isinstance(member, Export | StartingValue) else member
                versions.setdefault(name, []).append(written)
    for name, (member, *inherited) in versions.items():
        if isinstance(member, Export) or not inherited:
            continue
        if declared := next((known for known in inherited if isinstance(known, Export)), None):
            _override_export(cls, name, member, declared)
        elif isinstance(getattr(engine_base(cls), name, None), property | SignalDeclaration):
            if _is_value(member):  # Python's own code can still use it, so the script may load.
                fault = f"{cls.__name__}.{name} hides {engine_base(cls).__name__}.{name}"
                advice = f"Rename it, or set the engine's property with `self.{name} =` in __init__"
                _godot.print_script_error(f"{fault}. {advice}", cls.__name__, "", 0)
        elif not isinstance(member, SignalDeclaration) and any(
            isinstance(known, SignalDeclaration) for known in inherited
        ):
            raise TypeError(f"{cls.__name__}.{name} would hide the signal that it inherits")


def _is_value(member: object) -> bool:
    return not hasattr(type(member), "__get__")


def _override_export(cls: type, name: str, member: Any, declared: Export[Any]) -> None:
    if isinstance(member, property) and member.fset:
        override: Export[Any] = ExportedProperty(declared, member)
    elif _is_value(member):
        try:
            override = declared.with_default(member)
        except (TypeError, ValueError) as error:
            raise TypeError(f"the new default for {cls.__name__}.{name}: {error}") from None
        if isinstance(declared, ExportedProperty):
            _start_at_default(cls, name, declared)
    else:
        raise TypeError(f"{cls.__name__}.{name} would hide the export that it inherits")
    override.written = member
    setattr(cls, name, override)


def _start_at_default(cls: Any, name: str, declared: Export[Any]) -> None:
    """An exported property gets its first value from `__init__`, which knows only the old one."""
    own = vars(cls).get("__init__")
    if name in getattr(own, "__starts__", ()):
        return

    def start(self: Any, *arguments: object, **keywords: object) -> None:
        (own.__get__(self) if own else super(cls, self).__init__)(*arguments, **keywords)
        if getattr(self, name) == declared.default:
            setattr(self, name, getattr(type(self), name).initial())

    start.__starts__ = {name, *getattr(own, "__starts__", ())}  # type: ignore[attr-defined]
    cls.__init__ = start
