"""Finds the modes in a host's own Python files, and checks how they are declared."""

import dataclasses
import difflib
import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from constrictor.config.rules import Rules
from constrictor.core import schema
from constrictor.core.text import check_sendable
from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.modes import MODES, Mode
from constrictor.match.modes.scored import ScoredMode
from constrictor.mods.faults import ModError
from constrictor.mods.files import is_within, mods_in, run_file, source_of, subclasses_in
from constrictor.shared.mode_info import TITLE_CHARS_MAX

_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")
_HOOKS = [name for name, _ in inspect.getmembers(ScoredMode, inspect.isfunction)]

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


def load_mod(path: Path) -> list[type[Mode]]:
    """Run a mod afresh, and return the modes that it names."""
    module = run_file(path)
    package, file = module.__name__, module.__file__
    modes = [mode for mode in subclasses_in(module, Mode) if "name" in vars(mode)]
    if not modes:
        raise ModError(f'{file}: has no mode; add a subclass of Mode with name = "my_mode"')
    for mode in modes:
        if problem := _declaration_problem(mode) or _misspelling(mode, package):
            raise ModError(f"{file}: {mode.__name__}.{problem}")
    return modes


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
    own = [base for base in mode.__mro__ if is_within(package, base.__module__)]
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


def _is_used(attribute: str, package: str) -> bool:
    files = (module.__file__ for name, module in sys.modules.items() if is_within(package, name))
    use = re.compile(rb"\.%b\b" % re.escape(attribute.encode()))
    return any(use.search(source_of(Path(file))) for file in list(files) if file)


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
