"""Picks out of an environment the packages that a project and its add-ons need, directly or not."""

import importlib.metadata
import re
import tomllib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from importlib.metadata import Distribution
from pathlib import Path

from godot_export.build import ExportError

NEEDED_BY_THE_BINDING = "numpy"
"""Packed arrays are numpy's, so it goes along if it is installed, declared or not."""
ADDON_PACKAGES = "python_packages.txt"
"""In this file an add-on names the packages that it imports, with no versions."""
_FOR_BUILDING = (".a", ".lib", ".h", ".pxd")
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[(.*?)\])?[^;]*(;.*)?")
_EXTRA = re.compile(r"""extra\s*==\s*['"](.*?)['"]""")


def shipped(project: Path, sites: Sequence[Path], left_out: Sequence[str]) -> list[Distribution]:
    """A requirement with a marker counts if it is installed: the installer has read the marker."""
    installed = {
        _normal(package.name): package
        for package in importlib.metadata.distributions(path=[str(site) for site in sites[::-1]])
    }
    pending = [*_dependencies(project), *_of_addons(project), f"{NEEDED_BY_THE_BINDING};"]
    seen = set[tuple[str, str]]()
    while pending:
        if not (parts := _REQUIREMENT.match(requirement := pending.pop())):
            raise ExportError(f"{requirement!r} is not a requirement.")
        name = _normal(parts[1])
        if name not in installed and not parts[3]:
            raise ExportError(
                f"The project needs the package {name}, which is not installed. The unzipped "
                "add-on installs none: run `constrictor new`, or if the game does not use it, "
                "move it from `dependencies` in pyproject.toml to a dependency group."
            )
        if name not in installed or any(fnmatch(name, _normal(pattern)) for pattern in left_out):
            continue
        for extra in {"", *map(_normal, (parts[2] or "").split(","))}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                pending += [
                    needed
                    for needed in installed[name].requires or ()
                    if extra in (set(map(_normal, _EXTRA.findall(needed))) or {""})
                ]
    return [installed[name] for name in sorted({name for name, _ in seen})]


def files_of(packages: Iterable[Distribution], *, with_stubs: bool = False) -> dict[str, Path]:
    """Return where each file is, by its place in a folder of packages. Commands are left out."""
    files, unused = {}, _FOR_BUILDING if with_stubs else (*_FOR_BUILDING, ".pyi")
    for package in packages:
        if package.files is None:
            raise ExportError(f"{package.name} does not list its files. Install it with pip.")
        for file in package.files:
            is_unused = {"__pycache__", "tests"} & {*file.parts} or file.suffix in unused
            if file.parts[0] not in ("..", "bin") and not is_unused:
                files[file.as_posix()] = Path(file.locate())
    return files


def files_to_ship(project: Path, sites: Sequence[Path], left_out: Sequence[str]) -> dict[str, Path]:
    """A pattern in `left_out` is of a package's name or, if it has a slash, of a file's place."""
    of_files = [pattern for pattern in left_out if "/" in pattern]
    return {
        place: file
        for place, file in files_of(shipped(project, sites, left_out)).items()
        if not any(fnmatch(place, pattern) for pattern in of_files)
    }


def module_names(packages: Iterable[Distribution]) -> set[str]:
    return {re.split(r"[/.]", place)[0] for place in files_of(packages)}


def conditional_modules(project: Path) -> set[str]:
    """Name the packages that are declared only for some systems. A script must do without them."""
    matches = map(_REQUIREMENT.match, _dependencies(project))
    return {_normal(parts[1]).replace("-", "_") for parts in matches if parts and parts[3]}


def _dependencies(project: Path) -> list[str]:
    path = project / "pyproject.toml"
    if not path.exists():
        return []
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ExportError(f"{path} cannot be read: {error}.") from None
    return list(settings.get("project", {}).get("dependencies", ()))


def _of_addons(project: Path) -> list[str]:
    files = project.glob(f"addons/*/{ADDON_PACKAGES}")
    return [name for file in files for name in file.read_text("utf-8-sig", "replace").split()]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()
