"""No module imports itself by way of others, even in a function or for a type checker."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

from support.processes import ROOT

# Each folder that is on Python's path, and the packages that are imported from there.
PACKAGES = {
    "addons/python": ("godot", "godot_bridge", "godot_build", "godot_export", "godot_testing"),
    "python": ("constrictor", "constrictor_kit"),
    "launcher": ("constrictor_launcher",),
    ".": ("scripts", "addons", "benchmarks", "tools"),
}
BINDING_LAYERS = (
    "godot_bridge.api_format",
    "godot_bridge.runtime_record",
    "godot_bridge.engine",
    "godot_bridge.declarations",
    "godot_bridge.calls",
    "godot",
    "godot_bridge.language",
    "godot_bridge.debugger",
    "godot_bridge.editor",
    "godot_export",
    "godot_bridge.lifecycle",
)


def modules_in(folder: Path, *packages: str) -> dict[str, Path]:
    files = (file for package in packages for file in (folder / package).rglob("*.py"))
    return {
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
        for file in sorted(files)
    }


def import_graph(modules: dict[str, Path]) -> dict[str, set[str]]:
    graph = {name: set() for name in modules}
    for name, file in modules.items():
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                graph[name].update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                members = (f"{source}.{alias.name}" for alias in node.names)
                graph[name].update(member if member in modules else source for member in members)
    return {name: imported & modules.keys() for name, imported in graph.items()}


def cycle_in(graph: dict[str, set[str]]) -> list[str]:
    """Return modules that each import the next, ending with the first. Or none."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


@pytest.fixture(scope="module")
def graph():
    modules = {}
    for folder, packages in PACKAGES.items():
        modules |= modules_in(ROOT / folder, *packages)
    return import_graph(modules)


def test_the_source_has_no_cycle_of_imports(graph):
    assert {name.partition(".")[0] for name in graph} == {*sum(PACKAGES.values(), ())}
    assert cycle_in(graph) == []


def test_each_layer_of_the_binding_imports_only_those_before_it(graph):
    layers = {
        name: index
        for index, layer in enumerate(BINDING_LAYERS)
        for name in graph
        if f"{name}.".startswith(f"{layer}.")
    }
    assert layers.keys() >= {name for name in graph if name.startswith("godot_bridge.")}
    upward = [(name, to) for name in layers for to in graph[name] if layers[to] > layers[name]]
    assert upward == []


@pytest.mark.parametrize(
    "source",
    [
        "import ring.first",
        "from ring import first",
        "from .first import name",
        "def late():\n    from . import first",
        "if TYPE_CHECKING:\n    from ring.first import Name",
    ],
)
def test_a_cycle_is_found_however_it_is_closed(tmp_path, source):
    (tmp_path / "ring").mkdir()
    (tmp_path / "ring/first.py").write_text("from ring import second")
    (tmp_path / "ring/second.py").write_text(source)
    assert {*cycle_in(import_graph(modules_in(tmp_path, "ring")))} == {"ring.first", "ring.second"}
