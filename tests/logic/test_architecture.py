"""Imports go one way, and the rules are pure. Read from the source, so nothing has to be run."""

import ast
import functools
import re
import sys
from collections import defaultdict
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from constrictor_launcher import lock_file
from support.processes import ROOT

STANDARD = set(sys.stdlib_module_names)
DECLARED = set(map(lock_file.name_of, lock_file.declared(ROOT)[lock_file.SHIPPED]))
RUNTIME = {name.replace("-", "_") for name in DECLARED} | {
    module
    for module, packages in packages_distributions().items()
    if DECLARED & set(map(lock_file.name_of, packages))
}
"""The modules of the packages that pyproject.toml declares for the game."""
OWN_TOOLS = {"rattler", "truststore"}
"""The launcher installs these, and imports them afterwards."""
KIT = {"constrictor_kit", "addons.constrictor_kit"}
TEST_TOOLS = {"pytest", "greenlet", "godot_testing"}
MAY_IMPORT = {
    "python": {*STANDARD, *RUNTIME, "constrictor", "constrictor_kit"},
    "scripts": {*STANDARD, *RUNTIME, *KIT, "constrictor", "godot", "scripts"},
    "python/constrictor_kit": {*STANDARD, "numpy", "cryptography", "constrictor_kit"},
    "addons/constrictor_kit": {*STANDARD, *KIT, *TEST_TOOLS, "numpy", "cryptography", "godot"},
    "addons/python/godot_testing": {*STANDARD, *TEST_TOOLS, "godot", "godot_bridge"},
    "tests/logic/test_kit_logic.py": {*STANDARD, "numpy", "pytest", "constrictor_kit"},
    "tests/logic/test_kit_netcode_logic.py": {*STANDARD, "numpy", "pytest", "constrictor_kit"},
    # These are read before any package is installed.
    "launcher": {*STANDARD, *OWN_TOOLS, "constrictor_launcher", "constrictor.config.command_line"},
    "python/constrictor/config/command_line.py": {
        *STANDARD,
        "constrictor.core.limits",
        "constrictor_kit.address",
    },
    "python/constrictor_kit/address.py": STANDARD,
}
SERVER_SIDE = {"constrictor.match", "constrictor.server"}
CLIENT_SIDE = {"constrictor.client", "constrictor.interface", "constrictor.presentation"}
CLIENT_PLACES = (
    *("scripts/app.py", "scripts/client", "scripts/interface", "scripts/presentation"),
    *(f"python/{package.replace('.', '/')}" for package in sorted(CLIENT_SIDE)),
)
MAY_NOT_IMPORT = {
    "addons/python": {"constrictor", "constrictor_launcher", "scripts", "support"},
    "python": {"prometheus_client"},
    "tests/logic": {"godot", "scripts"},
    "python/constrictor/shared": {*SERVER_SIDE, *CLIENT_SIDE, "constrictor.wire"},
    "python/constrictor/wire": {*SERVER_SIDE, *CLIENT_SIDE},
    "python/constrictor/match": {"constrictor.server", *CLIENT_SIDE, "constrictor.wire"},
    "python/constrictor/server": CLIENT_SIDE,
    "python/constrictor/client": SERVER_SIDE,
}
IMPURE = {
    *("asyncio", "ctypes", "http", "select", "selectors", "socket", "socketserver", "ssl"),
    *("urllib.request", "multiprocessing", "subprocess", "threading", "concurrent"),
    *("datetime", "sched", "time", "timeit", "os.times"),
    *("secrets", "uuid", "os.getrandom", "os.urandom", "random", "numpy.random"),
    *("__import__", "importlib.import_module"),
}
SEEDED = {"random.Random"} | {
    f"numpy.random.{name}"
    for name in ("Generator", "PCG64", "Philox", "SFC64", "SeedSequence", "default_rng")
}
"""Pure, as long as they are given their seed."""


def sources(place: str) -> list[Path]:
    path = ROOT / place
    files = [path] if path.is_file() else sorted(path.rglob("*.py"))
    return [file for file in files if "bin" not in file.relative_to(ROOT).parts]


def within(name: str, packages: set[str]) -> bool:
    return name in packages or ("." in name and within(name.rpartition(".")[0], packages))


@functools.cache
def nodes_of(source: str) -> list[ast.AST]:
    kinds = ast.Import, ast.ImportFrom, ast.Name, ast.Attribute, ast.Call
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]


def imports(source: str) -> list[tuple[str, str, str]]:
    """Return what each absolute import loads, the name that it binds, and what that stands for."""
    found = []
    for node in nodes_of(source):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                found.append((alias.name, alias.asname or top, alias.name if alias.asname else top))
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                full = f"{node.module}.{alias.name}"
                found.append((full, alias.asname or alias.name, full))
    return found


def impurities(source: str) -> set[str]:
    meanings = {bound: meaning for _, bound, meaning in imports(source)}

    def full_name(node: ast.AST) -> str:
        if isinstance(node, ast.Attribute):
            return f"{full_name(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return meanings.get(node.id, node.id if node.id == "__import__" else "")
        return ""

    names = {loaded for loaded, _, _ in imports(source)} | set(map(full_name, nodes_of(source)))
    names -= {"random", "numpy.random"}  # What matters is which of their members are used.
    unseeded = {
        f"{full_name(call.func)}()"
        for call in nodes_of(source)
        if isinstance(call, ast.Call) and full_name(call.func) in SEEDED
        if not call.args and not call.keywords
    }
    return unseeded | {name for name in names if within(name, IMPURE) and not within(name, SEEDED)}


def impure_files(paths: list[Path]) -> dict[Path, set[str]]:
    return {path: faults for path in paths if (faults := impurities(path.read_text("utf-8")))}


def files_run_by(name: str) -> list[Path]:
    """Return those of the project that importing a name runs: its module's and its packages'."""
    parts = name.split(".")
    stems = ["/".join(parts[: count + 1]) for count in range(len(parts))]
    names = [f"{stem}{ending}" for stem in stems for ending in (".py", "/__init__.py")]
    paths = [folder / name for folder in (ROOT, ROOT / "python") for name in names]
    return [path for path in paths if path.is_file()]


def imported_under(place: str) -> list[tuple[str, str]]:
    found = [
        (str(path.relative_to(ROOT)), loaded)
        for path in sources(place)
        for loaded, _, _ in imports(path.read_text("utf-8"))
    ]
    assert found, f"{place} has no source to check"
    return found


@pytest.mark.parametrize(("place", "allowed"), MAY_IMPORT.items(), ids=list(MAY_IMPORT))
def test_a_layer_imports_only_what_lies_below_it(place, allowed):
    assert [(path, name) for path, name in imported_under(place) if not within(name, allowed)] == []


@pytest.mark.parametrize(("place", "barred"), MAY_NOT_IMPORT.items(), ids=list(MAY_NOT_IMPORT))
def test_a_layer_knows_nothing_of_what_lies_above_it(place, barred):
    assert [(path, name) for path, name in imported_under(place) if within(name, barred)] == []


def test_the_add_ons_use_test_tools_only_where_the_editor_and_exports_do_not_look():
    tools = {*TEST_TOOLS, "addons.constrictor_kit.testing"}
    users = {(ROOT / path).parent for path, name in imported_under("addons") if within(name, tools)}
    assert users == {ROOT / "addons/python/godot_testing", ROOT / "addons/constrictor_kit/testing"}
    assert all((folder / ".gdignore").exists() for folder in users)


def test_a_client_imports_neither_the_match_nor_the_server_even_by_way_of_others():
    unread = [path for place in CLIENT_PLACES for path in sources(place)]
    read, crossings = set(), set()
    while unread:
        if (path := unread.pop()) in read:
            continue
        read.add(path)
        for name, _, _ in imports(path.read_text("utf-8")):
            if within(name, {*SERVER_SIDE, "scripts.server"}):
                crossings.add((path.relative_to(ROOT).as_posix(), name))
            else:
                unread += files_run_by(name)
    assert ROOT / "python/constrictor/bots/hearing.py" in read
    # The Host page runs a player's mods and bots to list them, and imports this once it is open.
    assert crossings == {
        ("scripts/interface/menus/host_page.py", f"constrictor.match.mod_listing.{name}")
        for name in ("list_bots", "list_mods")
    }


def test_the_rules_use_no_socket_clock_or_global_randomness():
    assert impure_files(sources("python")) == {}


def test_an_impure_file_cannot_hide_behind_its_namesake(tmp_path):
    for folder, source in (("bots", "import time, socket"), ("replay", "import math")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "aim.py").write_text(source)
    found = impure_files(sorted(tmp_path.rglob("*.py")))
    assert found == {tmp_path / "bots/aim.py": {"time", "socket"}}


@pytest.mark.parametrize(
    "source",
    [
        "import socket",
        "def late():\n    from time import monotonic as now",
        "import random\nrandom.shuffle(deck)",
        "from random import random",
        "import numpy as np\nnp.random.uniform()",
        "from numpy import random as dice\ndice.seed(1)",
        "import numpy as np\nnp.random.default_rng()",
        "import os.path\nos.urandom(16)",
        "__import__('godot')",
    ],
)
def test_impurity_is_noticed_however_it_is_spelled(source):
    assert impurities(source)


def test_seeded_randomness_counts_as_pure():
    source = "import random, numpy as np\nrandom.Random(1).random()\nnp.random.default_rng(seed)"
    assert impurities(source) == set()


def test_only_the_servers_transport_and_the_kits_network_modules_know_of_enet():
    knowers = {
        path.relative_to(ROOT).as_posix()
        for place in ("python", "scripts", "tools", "addons/constrictor_kit")
        for path in sources(place)
        if re.search(r"\bENet[A-Z]", path.read_text("utf-8"))
    }
    assert knowers == {
        "scripts/server/server_transport.py",
        "addons/constrictor_kit/network.py",
        "addons/constrictor_kit/online/dialer.py",
        "addons/constrictor_kit/online_peer.py",
        "addons/constrictor_kit/testing/network.py",
    }


def test_no_class_name_is_defined_twice():
    definitions = defaultdict(list)
    for place in ("python", "scripts", "launcher", "addons", "tools"):
        for path in sources(place):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ClassDef):
                    definitions[node.name].append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert {"Match", "App"} <= definitions.keys()
    assert {name: places for name, places in definitions.items() if len(places) > 1} == {}


def test_one_launcher_module_knows_the_platform():
    asks = re.compile(r"sys\.platform|os\.name\b|platform\.(system|machine)").search
    askers = {path.name for path in sources("launcher") if asks(path.read_text("utf-8"))}
    assert askers == {"host.py", "game_start.py"}  # A build carries the second without the first.


def test_every_file_that_the_architecture_page_names_exists():
    names = set(
        re.findall(
            r"`([\w/]+\.(?:py|toml|tscn))`", (ROOT / "docs/architecture.md").read_text("utf-8")
        )
    )
    package = ROOT / "python"
    assert len(names) > 30
    assert [
        name for name in names if not ((ROOT / name).exists() or any(package.rglob(name)))
    ] == []


def test_nothing_depends_on_the_order_of_stances():
    compares = re.compile(
        r"[<>]=? body\.(DEAD|IN_PLANE|SKYDIVING|PARACHUTING|ON_FOOT|DOWNED)\b"
    ).search
    files = [*sources("python"), *sources("scripts")]
    assert [path.name for path in files if compares(path.read_text("utf-8"))] == []
