"""Finds the scripts that would fail in a build, which otherwise only its players would notice."""

import ast
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from addons.python_export import interpreter


def find_faults(scripts: list[Path], roots: list[Path], packages: set[str]) -> list[str]:
    """`roots` are the folders that modules are named from, with the project's own last.

    `packages` are the top-level modules of the packages that the project declares.
    """
    modules = {_module_name(path, roots): path for path in scripts}
    exported = {name.rsplit(".", up)[0] for name in modules for up in range(name.count(".") + 1)}
    faults = []
    for path in scripts:
        where = f"res://{path.relative_to(roots[-1]).as_posix()}"
        try:
            tree = ast.parse(path.read_bytes(), where)
            compile(tree, where, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            line, cause = getattr(error, "lineno", 1), getattr(error, "msg", error)
            faults.append(f"{where}:{line} does not compile: {cause}")
            continue
        faults += [
            f"{where}:{line} imports {name}, which the build would not have."
            for line, name in _required_imports(tree, roots)
            if name not in exported and not _is_carried(name.partition(".")[0], packages)
        ]
    return faults or _import_faults(modules, packages)


def _module_name(path: Path, roots: list[Path]) -> str:
    root = next(root for root in roots if path.is_relative_to(root))
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _required_imports(node: ast.AST, roots: list[Path]) -> Iterator[tuple[int, str]]:
    """Look inside functions too. An import under `if` or `try` is taken to be optional."""
    if isinstance(node, ast.Import):
        yield from ((node.lineno, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.lineno, node.module
        for name in (f"{node.module}.{alias.name}" for alias in node.names):
            if any((root / f"{name.replace('.', '/')}.py").exists() for root in roots):
                yield node.lineno, name
    elif not isinstance(node, ast.If | ast.Try | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _required_imports(child, roots)


def _is_carried(name: str, packages: set[str]) -> bool:
    if name in sys.stdlib_module_names:
        return not interpreter.is_left_out(name)
    return name in (*packages, *interpreter.BINDING_PACKAGES, "_godot")


def _import_faults(modules: dict[str, Path], packages: set[str]) -> list[str]:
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
