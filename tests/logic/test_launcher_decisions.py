"""What the launcher decides without an engine: when to redo a step, and what to tell the user."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from constrictor_launcher import (
    cache,
    commands,
    compiler,
    environments,
    host,
    interpreter,
    project,
    steps,
)
from constrictor_launcher.engine import Engine
from constrictor_launcher.steps import SetupError
from support.processes import ERROR_LINE, ROOT

GODOT = Engine(Path("godot"), "4.6.3.stable", "PATH")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSTRICTOR_CACHE", str(tmp_path / "cache"))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "game"
    for name in ("project.godot", "docs/.gdignore", ".godot/extension_list.cfg"):
        write(folder / name, "")
    write(folder / "scenes/main.tscn", '[gd_scene format=3 uid="uid://one"]\n')
    for name in ("pyproject.toml", "packages.lock"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize(
    ("name", "text", "imports", "builds"),
    [
        ("scripts/player.py", "speed = 2", False, False),
        ("scenes/main.tscn", '[gd_scene format=3 uid="uid://one"]\n[node name="A"]', False, False),
        ("scenes/wall.gdshader", "shader_type spatial;", False, False),
        ("match.jsonl", "{}", False, False),
        ("docs/screenshot.png", "", False, False),
        ("addons/python/bin/stubs/godot.pyi", "", False, False),
        ("scenes/grass.PNG", "", True, False),
        ("scenes/main.tscn", '[gd_scene format=3 uid="uid://two"]\n', True, False),
        ("scenes/wall.gdshader.uid", "uid://three", True, False),
        ("scenes/notice.gd", "class_name Notice", True, False),
        ("scripts/zone.py", "@exposed(tool=True)\nclass Zone(Node): ...", False, False),
        ("scripts/zone.py", "@exposed(\n  global_name=True\n)\nclass Zone(Node): ...", True, False),
        ("addons/python/src/variant.c", "", False, True),
        ("addons/python/tools/build.py", "", False, True),
    ],
)
def test_a_change_redoes_only_what_depends_on_it(root, name, text, imports, builds):
    products = [project.imported_assets(root, GODOT), project.binding(root, GODOT)]
    before = [product.inputs() for product in products]
    write(root / name, text)
    after = [product.inputs() for product in products]
    assert [old != new for old, new in zip(before, after, strict=True)] == [imports, builds]


@pytest.mark.parametrize("describe", [project.binding, project.imported_assets])
def test_another_engine_version_redoes_both(root, describe):
    newer = replace(GODOT, version="4.7.stable")
    assert describe(root, GODOT).inputs() != describe(root, newer).inputs()


def test_playing_installs_no_test_tools_and_a_new_one_leaves_it_alone(root):
    game, checks = (environments.entry(root, purpose).path for purpose in ("game", "checks"))
    settings = root / "pyproject.toml"
    settings.write_text(settings.read_text().replace("checks = [", 'checks = ["six==1.16.0",'))
    assert environments.entry(root, "game").path == game
    assert environments.entry(root, "checks").path != checks
    assert not any(pin.startswith("pytest") for pin in environments.pins(root, "game"))


def test_another_package_rebuilds_no_binding(root):
    environment, built = (
        environments.entry(root, "game").path,
        project.binding(root, GODOT).inputs(),
    )
    (root / "pyproject.toml").write_text('[project]\ndependencies = ["six==1.16.0"]')
    assert environments.entry(root, "game").path != environment
    assert project.binding(root, GODOT).inputs() == built


@pytest.mark.parametrize(
    ("arguments", "has_display", "engine_arguments"),
    [
        ("", True, "--no-header --"),
        (
            "",
            False,
            "--headless --no-header -- server --bind 127.0.0.1 --port 0 --bots 15 --min-players 0"
            " --matches 1 --fast",
        ),
        ("server --bots 3", True, "--headless --no-header -- server --bots 3"),
        ("join localhost", True, "--no-header -- join localhost"),
        ("join localhost --headless", False, "--headless --no-header -- join localhost --headless"),
        ("editor", True, "--editor"),
        ("godot -- --help", False, "--help"),
    ],
)
def test_a_command_starts_the_engine_with_a_window_only_if_it_needs_one(
    monkeypatch, arguments, has_display, engine_arguments
):
    started = []
    monkeypatch.setattr(os, "environ", dict(os.environ))  # The launcher changes it.
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    monkeypatch.setenv("CONSTRICTOR_GODOT_FLAGS", "--log-file 'my log'")
    monkeypatch.setattr(sys, "argv", ["constrictor", *arguments.split()])
    monkeypatch.setattr(project, "prepare", lambda root: GODOT)
    monkeypatch.setattr(host, "has_display", lambda: has_display)
    monkeypatch.setattr(host, "become", lambda command, variables: started.append(command))
    commands.main()
    common = [GODOT.executable, "--path", ROOT, "--log-file", "my log"]
    assert started == [[*common, *engine_arguments.split()]]
    assert os.environ.get("MALLOC_ARENA_MAX") == ("1" if arguments.startswith("server") else None)


def test_too_little_disk_is_reported_before_anything_is_fetched():
    entry = cache.CacheEntry("huge", (), "fetching", 10**12, lambda folder: pytest.fail("it began"))
    with pytest.raises(SetupError, match=r"takes 1000000000000 MB.*\n.*CONSTRICTOR_CACHE"):
        entry.ensure()


def test_missing_parts_of_python_get_one_message_with_the_cure(monkeypatch):
    monkeypatch.setattr(interpreter, "installed_parts", lambda: interpreter.Parts(None, (), None))
    monkeypatch.setattr(host, "debian_codename", lambda: None)
    with pytest.raises(SetupError, match=r"venv.*Python\.h.*libpython.*\n.*[Ii]nstall"):
        interpreter.ensure_parts()


def test_a_compiler_that_cannot_compile_is_passed_over(tmp_path, monkeypatch):
    write(tmp_path / "cc", "#!/bin/sh\nexit 1\n")
    (tmp_path / "cc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    assert compiler.find() is None
    monkeypatch.setenv("CC", "cc")
    with pytest.raises(SetupError, match="CC is 'cc'"):
        compiler.find()


@pytest.mark.parametrize(
    ("output", "cure"),
    [
        ("OSError: [Errno 28] No space left on device", steps.DISK_CURE),
        ("E: Failed to fetch InRelease  Temporary failure resolving", steps.NETWORK_CURE),
        ("something else", "The tool's own cure."),
    ],
)
def test_a_failed_tool_is_quoted_and_its_cure_named(output, cure):
    tool = [sys.executable, "-c", f"exit({output!r})"]
    with pytest.raises(SetupError) as failure:
        steps.run(tool, "it failed", cure="The tool's own cure.")
    assert str(failure.value) == f"it failed:\n  | {output}\n{cure}"


@pytest.mark.parametrize(
    ("system", "machine", "archive"),
    [
        ("linux", "x86_64", "Godot_v4.6-stable_linux.x86_64.zip"),
        ("linux", "aarch64", "Godot_v4.6-stable_linux.arm64.zip"),
        ("win32", "AMD64", "Godot_v4.6-stable_win64.exe.zip"),
        ("win32", "ARM64", "Godot_v4.6-stable_windows_arm64.exe.zip"),
        ("darwin", "arm64", "Godot_v4.6-stable_macos.universal.zip"),
        ("linux", "riscv64", None),
        ("freebsd14", "amd64", None),
    ],
)
def test_each_platform_gets_its_own_official_archive(monkeypatch, system, machine, archive):
    with monkeypatch.context() as patch:
        patch.setattr("platform.machine", lambda: machine)
        patch.setattr("sysconfig.get_platform", lambda: f"win-{machine.lower()}")
        patch.setattr(sys, "platform", system)
        build = host.official_build("4.6-stable")
    assert (build and build.archive) == archive


@pytest.mark.parametrize(
    ("line", "fails"),
    [
        ("ERROR: Cannot open file 'res://x.tscn'.", True),
        ("SCRIPT ERROR: Invalid call.", True),
        ("SHADER ERROR: Unknown identifier.", True),
        ("WARNING: ObjectDB instances leaked at exit", True),
        ("Traceback (most recent call last):", True),
        ("handle_crash: Program crashed with signal 11", True),
        ("zone.py:12: RuntimeWarning: invalid value encountered in divide", True),
        ("constrictor: error: unrecognized arguments: --bogus", False),
        ("objects leaked: 0", False),
    ],
)
def test_engine_tests_know_an_error_line(line, fails):
    assert bool(ERROR_LINE.search(line)) == fails


def test_a_python_newer_than_the_pins_may_take_newer_packages(monkeypatch):
    assert "msgpack==" in " ".join(environments.pins(ROOT, "game"))
    monkeypatch.setattr(environments, "PYTHON_PINNED_MAX", (3, 10))
    assert "msgpack>=" in " ".join(environments.pins(ROOT, "game"))


def test_conda_s_python_is_told_which_package_it_lacks(monkeypatch, tmp_path):
    (tmp_path / "conda-meta").mkdir()
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    assert host.python_cure().endswith("libpython={}.{}".format(*sys.version_info))
