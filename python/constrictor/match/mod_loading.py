"""Loads a host's own Python files, and finds the modes in them.

A mod runs with all the rights of the server. Only paths that the host names come here: never
anything from the network or from a recording.
"""

import dataclasses
import difflib
import inspect
import itertools
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType

from constrictor.config.rules import Rules
from constrictor.core import schema
from constrictor.core.text import check_sendable
from constrictor.match import mod_calls
from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.mode_faults import ModError, describe_fault
from constrictor.match.modes import MODES, Mode
from constrictor.match.modes.scored import ScoredMode
from constrictor.shared.mode_info import TITLE_CHARS_MAX

FILE_BYTES_MAX = 1024**2
MODS_PER_FOLDER_MAX = 100
_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")
_NOT_MODS = ("_", ".", "test_", "conftest.py")
_HOOKS = [name for name, _ in inspect.getmembers(ScoredMode, inspect.isfunction)]
_serials = itertools.count(1)

Modes = Mapping[str, type[Mode]]


def load_modes(paths: Iterable[Path] = ()) -> dict[str, type[Mode]]:
    """Return the built-in modes and then these mods', by name. Raises `ModError`."""
    modes = dict(MODES)
    for path in dict.fromkeys(mod for given in paths for mod in _mods_at(given)):
        for mode in load_mod(path):
            if mode.name in modes:
                raise ModError(f"{path}: there is already a mode called {mode.name}; rename one")
            modes[mode.name] = mode
    return modes


def mods_in(folder: Path) -> list[Path]:
    """List a folder's Python files and packages, less tests and hidden or private ones."""
    try:
        found = [
            entry
            for entry in sorted(folder.iterdir())
            if not entry.name.startswith(_NOT_MODS)
            if entry.suffix.lower() == ".py" or (entry / "__init__.py").is_file()
        ]
    except OSError as error:
        raise ModError(f"{folder}: cannot be read: {error.strerror}") from None
    if len(found) > MODS_PER_FOLDER_MAX:
        raise ModError(f"{folder}: has over {MODS_PER_FOLDER_MAX} Python files; is it for mods?")
    return found


def load_mod(path: Path) -> list[type[Mode]]:
    """Run one file, or one package's `__init__.py`, afresh. Return the modes that it names."""
    package = f"constrictor_mod_{next(_serials)}"
    module, file = ModuleType(package), path / "__init__.py" if path.is_dir() else path
    module.__file__, source = str(file), _read(file)
    if path.is_dir():
        module.__package__, module.__path__ = package, [str(path)]
    sys.modules[package] = module  # Dataclasses and relative imports look for it there.
    try:
        code = compile(source, str(file), "exec")
        mod_calls.run({package}, exec, code, vars(module), patience=mod_calls.SET_UP_PATIENCE)
    except BaseException as error:
        raise describe_fault(error, {package}, str(file)) from None
    modes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Mode) and "name" in vars(value)
        if _is_in(package, value.__module__)
    ]
    if not modes:
        raise ModError(f'{file}: has no mode; add a subclass of Mode with name = "my_mode"')
    for mode in modes:
        if problem := _declaration_problem(mode) or _misspelling(mode, package):
            raise ModError(f"{file}: {mode.__name__}.{problem}")
    return list(dict.fromkeys(modes))


def choose_mode(modes: Modes, name: str | None, rules: Rules) -> type[Mode]:
    """Return a mode that can play by these rules; with no name, the first mod's."""
    own = [known for known in modes if known not in MODES]
    name = name or next(iter(own), "royale")
    if name not in modes:
        raise ModError(f"there is no mode called {name[:40]!r}; {schema.suggest(name[:40], modes)}")
    for table in rules.modes.keys() - own:  # One file may serve servers with different mods.
        if close := difflib.get_close_matches(table, own, n=1, cutoff=0.8):
            raise ModError(f"the rules have [modes.{table[:40]}]; did you mean [modes.{close[0]}]?")
    _make(modes[name], rules)
    return modes[name]


def with_settings(modes: Modes, rules: Rules) -> Rules:
    """Return the rules with every mod's settings written out in full. Raises `ModError`."""
    tables = {
        name: schema.flatten(_make(choose_mode(modes, name, rules), rules).settings, named=True)
        for name in modes
    }
    return dataclasses.replace(rules, modes=rules.modes | {n: t for n, t in tables.items() if t})


def _make(mode_class: type[Mode], rules: Rules) -> Mode:
    with blamed_on(mode_class):
        return GuardedMode(mode_class, rules).mode


def _mods_at(path: Path) -> list[Path]:
    if not path.is_dir() or (path / "__init__.py").is_file():
        return [path]
    if not (found := mods_in(path)):
        raise ModError(f"{path}: has no Python files")
    return found


def _read(file: Path) -> bytes:
    try:
        if file.exists() and not file.is_file():
            raise ModError(f"{file}: is not a file")
        with file.open("rb") as opened:
            source = opened.read(FILE_BYTES_MAX + 1)
    except OSError as error:
        raise ModError(f"{file}: cannot be read: {error.strerror}") from None
    if len(source) > FILE_BYTES_MAX:
        raise ModError(f"{file}: is over {FILE_BYTES_MAX // 1024**2} MiB; is it a mod?")
    if b"\0" in source:
        raise ModError(f"{file}: is not UTF-8 text; save it as UTF-8")
    return source


def _declaration_problem(mode: type[Mode]) -> str:
    if not (isinstance(mode.name, str) and _NAME.fullmatch(mode.name)):
        return "name must be up to 24 of a-z, 0-9 and _, starting with a letter"
    if not (isinstance(mode.title, str) and len(mode.title) <= TITLE_CHARS_MAX):
        return f"title must be text of up to {TITLE_CHARS_MAX} characters"
    try:
        check_sendable(mode.title)  # The Host menu shows it before any match.
    except ValueError as error:
        return f"title: {error}"
    for hook in _HOOKS:
        method = getattr(mode, hook, print)
        if inspect.iscoroutinefunction(method) or inspect.isgeneratorfunction(method):
            return f"{hook} would never run; write it without async and yield"
    if not isinstance(mode.default_map, str):
        return "default_map must be a map's name"
    if isinstance(mode.settings, type) or not dataclasses.is_dataclass(mode.settings):
        return "settings must be an instance of a dataclass, such as Settings()"
    return _settings_problem(type(mode.settings))


def _misspelling(mode: type[Mode], package: str) -> str:
    """Find a name that looks like a hook or an attribute of the game's, and that nothing uses."""
    own = [base for base in mode.__mro__ if _is_in(package, base.__module__)]
    theirs = {name for base in mode.__mro__ if base not in own for name in vars(base)}
    known = sorted(name for name in theirs if not name.startswith("_"))
    for name in (name for base in own for name in vars(base)):
        if name in theirs or name.startswith("_"):
            continue
        close = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
        if (close or name.startswith("on_")) and not _is_used(name, package):
            hooks = ", ".join(hook for hook in known if hook.startswith("on_"))
            hint = f"did you mean {close[0]}?" if close else f"the events are {hooks}."
            return f"{name} is never used; {hint} Start a name of your own with _"
    return ""


def _is_in(package: str, module: str) -> bool:
    return module.partition(".")[0] == package


def _is_used(attribute: str, package: str) -> bool:
    files = (module.__file__ for name, module in sys.modules.items() if _is_in(package, name))
    use = re.compile(rb"\.%b\b" % re.escape(attribute.encode()))
    return any(use.search(_read(Path(file))) for file in list(files) if file)


def _settings_problem(settings: type) -> str:
    """Find a field that `dataclass` has passed over, whose value would be silently ignored."""
    for base in settings.__mro__[:-1]:
        own, typed = vars(base), inspect.get_annotations(base)
        if typed and "__dataclass_fields__" not in own:
            return f"settings: put @dataclass(frozen=True) above class {base.__name__}"
        for name, value in own.items():
            is_setting = name.islower() and isinstance(value, int | float | str | tuple)
            if is_setting and not name.startswith("_") and name not in typed:
                example = f"{name}: {type(value).__name__} = {value!r:.40}"
                if isinstance(value, tuple):
                    example = f"{name}: tuple[str, ...] = {value!r:.40}"
                return f"settings: {name} needs a type, as in `{example}`"
    return ""
