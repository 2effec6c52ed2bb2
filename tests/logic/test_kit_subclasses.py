"""A subclass of a kit node can be used wherever its parent can. Read from the source."""

import ast
import re

import pytest

from support.processes import ROOT

CALLBACKS = {
    *("__init__", "_enter_tree", "_exit_tree", "_ready", "_process", "_physics_process"),
    *("_validate_property", "_get_configuration_warnings"),
}
"""The engine calls these, so they are not private. An override must call the parent's."""
SWITCHES = re.compile(r"self\.set_(physics_)?process\(|PROPERTY_USAGE_(NONE|NO_EDITOR|EDITOR)\b")


def classes_in(*sources):
    trees = map(ast.parse, sources)
    return {node.name: node for tree in trees for node in tree.body if type(node) is ast.ClassDef}


def classes_under(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    return classes_in(*(path.read_text("utf-8") for path in paths))


def lineage(kind, known):
    bases = [known[name] for name in map(ast.unparse, kind.bases) if name in known]
    return [kind, *(ancestor for base in bases for ancestor in lineage(base, known))]


def methods(kind):
    return {node.name: node for node in kind.body if isinstance(node, ast.FunctionDef)}


def attributes(kind):
    found = (node for node in ast.walk(kind) if isinstance(node, ast.Attribute))
    return {node.attr for node in found if ast.unparse(node.value) == "self"}


def is_stub(method):
    """It reads nothing: it is a docstring, `pass`, or the return of a constant."""
    return not any(type(node) is ast.Name for line in method.body for node in ast.walk(line))


def faults(kind, kit, game):
    family = lineage(kind, game | kit)
    parents = [each for each in family if each.name in kit]
    inherited = {name for parent in parents for name in methods(parent)}
    names = inherited.union(*map(attributes, parents))
    private = {name for name in names if name.startswith("_")} - CALLBACKS
    found = []
    for own in [each for each in family if each not in parents] if parents else ():
        found += [f"uses {name}" for name in private & {*methods(own), *attributes(own)}]
        found += [f"switches {switch[0]}" for switch in SWITCHES.finditer(ast.unparse(own))]
        for name, method in methods(own).items():
            if name in CALLBACKS & inherited and "super()" not in ast.unparse(method):
                found.append(f"replaces {name}")
            elif name in inherited and is_stub(method):
                found.append(f"stubs {name}")
    return found


@pytest.fixture(scope="module")
def kit():
    return classes_under("addons/constrictor_kit", "python/constrictor_kit")


def test_no_subclass_switches_off_or_reaches_into_a_node_of_the_kit(kit):
    game = classes_under("scripts", "examples/kit", "templates")
    assert {"SafeZone", "Respawner", "ClockSync"} <= game.keys()
    found = {name: faults(kind, kit, game) for name, kind in game.items()}
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.parametrize(
    "body",
    [
        "def _decides(self): return False",
        "def _subscribe(self, has_heard): pass",
        "def stop(self): pass",
        "def is_running(self): return False",
        "def plan(self): self._read([])",
        "def _ready(self): pass",
        "def _ready(self): super()._ready(); self.set_process(False)",
        "def hide(self, info): info['usage'] = PROPERTY_USAGE_NONE",
    ],
)
def test_each_such_trick_is_noticed_in_a_subclass_and_in_its_mixin(kit, body):
    game = classes_in(
        f"class Own(ShrinkingZone):\n {body}",
        f"class Mixin:\n {body}",
        "class Mixed(Mixin, ShrinkingZone): pass",
    )
    assert faults(game["Own"], kit, game) and faults(game["Mixed"], kit, game)
