"""What a script's source tells of the modules and files that it needs."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_LOCATING_NAMES = {"__file__", "__path__", "__spec__"}
_PATH_CALLS = {"open", "Path", "join", "listdir", "scandir", "walk", "ZipFile", "get_files_at"}
_LOCATING_MODULES = ("importlib.resources", "importlib_resources", "pkgutil")


class Import(NamedTuple):
    line: int
    name: str
    is_optional: bool
    """It stands under `if` or `try`."""
    is_member: bool
    """`from a import b` names a.b, which is a module only if there is such a file."""


class Script:
    def __init__(self, project: Path, place: str, roots: list[str]) -> None:
        """`roots` are the folders that modules are named from, the project's own last."""
        self.place, self.fault = place, ""
        stems = (place.removeprefix(root)[:-3] for root in roots if place.startswith(root))
        self.names = [stem.replace("/", ".").removesuffix(".__init__") for stem in stems]
        tree = ast.Module([], [])
        try:
            tree = ast.parse((project / place).read_bytes(), place)
            compile(tree, place, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            line, cause = getattr(error, "lineno", 1), getattr(error, "msg", error)
            self.fault = f"res://{place}:{line} does not compile: {cause}"
        self.texts: set[str] = set()
        self.paths: set[str] = set()
        """The texts that it is seen to use as paths, as in Path("levels")."""
        words: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.texts.add(node.value)
            elif isinstance(node, ast.Name | ast.Attribute):
                words.add(_word(node))
            elif isinstance(node, ast.Call) and _word(node.func) in _PATH_CALLS:
                first = node.args[:1]
                self.paths |= {str(text.value) for text in first if isinstance(text, ast.Constant)}
        self.imports = list(self._imports_in(tree, is_optional=False))
        """Those inside functions too."""
        self.is_exposed = "exposed" in words
        self.is_program = "__name__" in words and "__main__" in self.texts
        by_module = any(each.name.startswith(_LOCATING_MODULES) for each in self.imports)
        self.locates_files = by_module or not words.isdisjoint(_LOCATING_NAMES)
        """It asks where it, or another module, lies."""

    def _imports_in(self, node: ast.AST, is_optional: bool) -> Iterator[Import]:
        if isinstance(node, ast.Import):
            yield from (Import(node.lineno, alias.name, is_optional, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            own = self.names[0].split(".") + ["__init__"] * self.place.endswith("__init__.py")
            parts = [*own[: -node.level], *filter(None, [node.module])]
            yield Import(node.lineno, ".".join(parts) or "." * node.level, is_optional, False)
            for alias in node.names:
                yield Import(node.lineno, ".".join([*parts, alias.name]), is_optional, True)
        elif not isinstance(node, ast.expr):
            for child in ast.iter_child_nodes(node):
                yield from self._imports_in(
                    child, is_optional or isinstance(node, ast.If | ast.Try)
                )


def _word(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
