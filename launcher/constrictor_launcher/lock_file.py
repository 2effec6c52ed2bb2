"""What a project declares in pyproject.toml, and what its packages.lock resolves that to.

A group is `dependencies`, an extra or a dependency group. The lock holds, for each, what was
declared and every package that this takes on any system and Python, and then the hashes of those
packages' files. It names no index, so it is the same behind any mirror.
"""

import json
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .steps import SetupError

FILE_NAME = "packages.lock"
DECLARATIONS = "pyproject.toml"
SHIPPED = "dependencies"
ADDON_PACKAGES = "python_packages.txt"
"""In this file an add-on names the packages that it imports. Exports read it too."""
_OF_THE_BINDING = {SHIPPED: ["numpy"], "editor": ["debugpy", "jedi", "pyflakes"]}
"""A project with the binding need not declare these. Its packed arrays are numpy's."""
_HEADING = f"# Written by `run.py add`, `remove` and `lock`, from {DECLARATIONS}. Do not edit.\n"

Groups = dict[str, list[str]]


@dataclass(frozen=True)
class Lock:
    declared: Groups = field(default_factory=dict)
    resolved: Groups = field(default_factory=dict)
    """Each line is `name==version`, and may have a marker after a semicolon."""
    hashes: dict[str, list[str]] = field(default_factory=dict)
    """By `name==version`."""

    def covers(self, declared: Groups) -> bool:
        return all(self.declared.get(group) == wanted for group, wanted in declared.items())

    def pins(self, groups: Iterable[str]) -> list[str]:
        return sorted({pin for group in groups for pin in self.resolved.get(group, ())})

    def with_hashes(self, pins: Iterable[str]) -> list[str]:
        """Return the lines of a requirements file."""
        return [
            " --hash=".join([pin, *self.hashes.get(pin.partition(";")[0].strip(), ())])
            for pin in pins
        ]

    def as_text(self) -> str:
        tables = [
            f"[{title}]\n" + "".join(_array(key, values) for key, values in sorted(table.items()))
            for title, table in vars(self).items()
        ]
        return "\n".join([_HEADING, *tables])


def name_of(requirement: str) -> str:
    """Return the package's name, in the one spelling that indexes use."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def declared(root: Path) -> Groups:
    """Return every group that has a package in it."""
    settings = _read_toml(root / DECLARATIONS, "")
    try:
        project, groups = settings.get("project", {}), settings.get("dependency-groups", {})
        found = {SHIPPED: project.get(SHIPPED, []), **project.get("optional-dependencies", {})}
        found |= {name: _expand(groups, name) for name in groups}
        if not all(isinstance(group, list) for group in found.values()):
            raise TypeError
        if (root / "addons/python").is_dir():
            for name, needed in (*_OF_THE_BINDING.items(), (SHIPPED, _of_addons(root))):
                given = found.get(name, [])
                found[name] = [*given, *set(needed) - set(map(name_of, given))]
        return {name: sorted(map(str.strip, group)) for name, group in found.items() if group}
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise SetupError(
            f'{root / DECLARATIONS} must give packages as lists, such as {SHIPPED} = ["numpy"].'
        ) from None


def extras(root: Path) -> list[str]:
    project = _read_toml(root / DECLARATIONS, "").get("project", {})
    return list(project.get("optional-dependencies", ()))


def read(root: Path) -> Lock:
    """A project with no lock has an empty one."""
    cure = "\nDelete it, and it will be resolved again."
    tables = _read_toml(root / FILE_NAME, cure)
    try:
        return Lock(**tables)
    except TypeError:
        raise SetupError(f"{root / FILE_NAME} is not a lock file.{cure}") from None


def _of_addons(root: Path) -> list[str]:
    files = root.glob(f"addons/*/{ADDON_PACKAGES}")
    return [
        name_of(name) for file in files for name in file.read_text("utf-8-sig", "replace").split()
    ]


def _expand(groups: dict[str, Any], name: str) -> list[str]:
    if not isinstance(groups[name], list):
        raise TypeError
    found: list[str] = []
    for entry in groups[name]:
        found += _expand(groups, entry["include-group"]) if isinstance(entry, dict) else [entry]
    return found


def _read_toml(path: Path, cure: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not saved as UTF-8.{cure}") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"cannot read {path}: {error}.{cure}") from None


def _array(key: str, values: list[str]) -> str:
    """JSON's strings are TOML's too."""
    lines = "".join(f"    {json.dumps(value)},\n" for value in values)
    return f"{json.dumps(key)} = [\n{lines}]\n"
