"""Finds the scripts that would fail in a build, which otherwise only its players would notice."""

import importlib
import sys
from pathlib import Path

from godot_export import interpreter
from godot_export.script_source import Import, Script
from godot_export.selection import with_packages


def find_faults(scripts: list[Script], roots: list[Path], packages: set[str]) -> list[str]:
    """`roots` are the folders that modules are named from.

    `packages` are the top-level modules of the packages that the project declares.
    """
    exported = {name for script in scripts for name in with_packages(script.names[0])}

    def is_lacking(wanted: Import) -> bool:
        if wanted.is_optional or wanted.name in exported:
            return False
        if wanted.is_member:
            return any((root / f"{wanted.name.replace('.', '/')}.py").exists() for root in roots)
        return not _is_carried(wanted.name.partition(".")[0], packages)

    faults = [script.fault for script in scripts if script.fault]
    faults += [
        f"res://{script.place}:{wanted.line} imports {wanted.name}, which the build would not have."
        for script in scripts
        for wanted in filter(is_lacking, script.imports)
    ]
    faults = faults or _import_faults([script.names[0] for script in scripts], packages)
    return faults and [*faults, "If the game does not use a file, exclude it in the preset."]


def _is_carried(name: str, packages: set[str]) -> bool:
    if name in sys.stdlib_module_names:
        return not interpreter.is_left_out(name)
    return name in (*packages, *interpreter.BINDING_PACKAGES, "_godot")


def _import_faults(modules: list[str], packages: set[str]) -> list[str]:
    """Run each module's top level. Many fail for one cause, which is told once."""
    causes: dict[str, str] = {}
    importlib.invalidate_caches()
    for name in sorted(modules):
        if all(part.isidentifier() and part != "__main__" for part in name.split(".")):
            try:
                importlib.import_module(name)
            except (Exception, SystemExit) as error:
                if isinstance(error, ModuleNotFoundError) and error.name in packages:
                    continue  # It is declared, but not for this computer.
                causes.setdefault(f"{type(error).__name__}: {error}", name)
    return [f"{name} cannot be imported: {cause}" for cause, name in causes.items()]
