"""The game's package holds what the game runs. Code that only tools or tests use lies with them."""

import ast

from support.processes import ROOT

PUBLIC = ("constrictor.modding", "constrictor.testing")
COMMANDS = ("constrictor.loops.__main__",)
"""Set-up runs this by its name."""


def names_imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def unreached(root):
    """Return the modules that no chain of imports from the game leads to."""
    modules = {
        ".".join(path.relative_to(root / "python").with_suffix("").parts): path
        for path in root.glob("python/constrictor/**/*.py")
    }
    modules = {name.removesuffix(".__init__"): path for name, path in modules.items()}
    waiting = [*root.glob("scripts/**/*.py"), *root.glob("launcher/**/*.py")]
    waiting += [modules.pop(name) for name in [*modules] if name.startswith(PUBLIC + COMMANDS)]
    while waiting:
        waiting += [
            modules.pop(name) for name in names_imported_by(waiting.pop()) if name in modules
        ]
    return sorted(name for name, path in modules.items() if path.name != "__init__.py")


def test_the_game_uses_every_module_of_its_package():
    assert unreached(ROOT) == []


def test_a_module_that_only_a_tool_reaches_is_noticed(tmp_path):
    for name, source in {
        "scripts/game.py": "from constrictor import used",
        "tools/tool.py": "import constrictor.shapes",
        "python/constrictor/used.py": "from constrictor.deeper import thing",
        "python/constrictor/deeper.py": "",
        "python/constrictor/shapes.py": "import constrictor.paints",
        "python/constrictor/paints.py": "",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    assert unreached(tmp_path) == ["constrictor.paints", "constrictor.shapes"]
