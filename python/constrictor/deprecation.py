"""Makes the old names in `renamed` work, by a hook on import. No other module mentions them."""

import functools
import importlib
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from constrictor.renamed import ATTRIBUTES, KEYWORDS, MODULES, NAMES, WORDS

_HAS_OLD_NAMES = NAMES.keys() | ATTRIBUTES.keys() | KEYWORDS.keys()


class OldNameFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        if name in MODULES or package in MODULES:
            return ModuleSpec(name, _Alias(MODULES.get(name) or f"{MODULES[package]}.{last}"))  # type: ignore[arg-type]
        if name in _HAS_OLD_NAMES and (spec := PathFinder.find_spec(name, path, target)):
            spec.loader = _Extending(spec.loader)  # type: ignore[assignment]
            return spec
        return None


class _Alias:
    """Loads a moved module as the very module that took its place."""

    def __init__(self, new: str) -> None:
        self._new = new

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._new)
        _warn(module.__name__, self._new)


class _Extending:
    """Loads a module as usual, then adds its old names."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        vars(module)["__getattr__"] = functools.partial(_find_old_name, module)
        for path in ATTRIBUTES.get(module.__name__, ()):
            owner, old = _owner_of(module, path)
            setattr(owner, old, _old_attribute(old))
        for path in KEYWORDS.get(module.__name__, ()):
            owner, name = _owner_of(module, path)
            setattr(owner, name, _with_old_keywords(getattr(owner, name)))


def _owner_of(module: ModuleType, path: str) -> tuple[object, str]:
    owner, _, name = path.rpartition(".")
    return getattr(module, owner) if owner else module, name


def _find_old_name(module: ModuleType, old: str) -> object:
    if (new := NAMES.get(module.__name__, {}).get(old)) is None:
        raise AttributeError(f"module {module.__name__!r} has no attribute {old!r}")
    _warn(old, new)
    home, _, name = new.rpartition(":")
    return getattr(importlib.import_module(home) if home else module, name)


def _old_attribute(old: str) -> property:
    def read(instance: object) -> object:
        _warn(old, WORDS[old])
        return getattr(instance, WORDS[old])

    def write(instance: object, value: object) -> None:
        _warn(old, WORDS[old])
        setattr(instance, WORDS[old], value)

    return property(read, write)


def _with_old_keywords(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        for old in keywords.keys() & WORDS.keys() if keywords else ():
            _warn(old, WORDS[old])
            keywords[WORDS[old]] = keywords.pop(old)
        return function(*arguments, **keywords)

    del call.__wrapped__  # Its signature would deny the old keywords.
    return call


def _warn(old: str, new: str) -> None:
    warnings.warn(f"{old} is now {new}", DeprecationWarning, stacklevel=3)
