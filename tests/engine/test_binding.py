"""The Python binding, in a small project of its own (binding_project/)."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.binding import assert_all_passed, copy_project, engine, program
from support.processes import ROOT


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path / "a projèct")


def test_the_checks_inside_the_engine_pass(project, subtests):
    """One process for them all, which must also end with no error and no leak."""
    unhelpful = {"PYTHONOPTIMIZE": "1", "LC_ALL": "C"}
    with program(project, "run_checks", env=unhelpful) as game:
        assert game.wait() == 0
    assert_all_passed("checks", game.output, subtests)


def test_a_fault_is_a_traceback_and_the_game_goes_on(project):
    (project / "unparsable.py").write_text("x = 1\ndef (\n")
    with program(project, "faults", expected_errors=["^SCRIPT ERROR"]) as game:
        assert game.wait() == 0
    for expected in (
        r'faults.py", line 9, in _ready\n.*\nValueError: in ready\n.*res://programs/faults.py:9\)',
        r"in _enter_tree\n.*\n.*in stumble\n.*\nValueError: after an await\n.*faults.py:\d+\)",
        r"LookupError: .* has no node at 'Nowhere'",
        r"KeyError: 'in a callback'",
        r"turret.py inherits Node3D, so it cannot be attached to a Node2D",
        r"SyntaxError: .*\n.*res://unparsable.py:2\)",
        r"expect.py has no @exposed class",
        r"RuntimeError: the engine is calling <Clumsy#\d+>; use queue_free",
        r"still running\nended with the engine",
    ):
        assert re.search(expected, game.output), game.output
    assert "godot_bridge" not in game.output, "a traceback shows only the user's frames"


@pytest.mark.parametrize(
    ("way", "code", "said"), [("early", 5, ""), ("code", 3, ""), ("message", 1, "a plain message")]
)
def test_system_exit_quits_with_its_code(project, way, code, said):
    with program(project, "ending", way) as game:
        assert game.wait() == code
    assert said in game.output and "at exit: Binding checks" in game.output


def test_a_gdscript_lambda_on_a_python_signal_does_not_crash_the_exit(project):
    poisoning = {"MALLOC_PERTURB_": 165}  # glibc then spoils what is freed.
    with engine(project, "--script", "programs/lambda_at_exit.gd", env=poisoning) as game:
        assert game.wait() == 0 and "rang" in game.output


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 7), (signal.SIGINT, 130)])
@pytest.mark.only_on("linux", "darwin")
def test_signal_handlers_run_while_python_is_idle(project, number, code):
    with program(project, "ending", "wait") as game:
        game.wait_for_output("waiting")
        game.signal_group(number)
        assert game.wait() == code


@pytest.mark.parametrize("key", ["libpython", "landmark", "core", "package"])
def test_a_python_that_has_gone_is_named(project, key):
    record = project / "addons/python/bin/runtime.cfg"
    record.write_text(re.sub(rf"(?m)^{key}=.*", f"{key}=gone", record.read_text()))
    with program(project, "ending", "code", expected_errors=["^ERROR", "^Traceback"]) as game:
        assert game.wait() == 1
    assert "Python scripts cannot run" in game.output


def test_an_exported_pack_keeps_its_scripts_their_values_and_global_names(project, tmp_path):
    shutil.rmtree(project / "checks")
    build = tmp_path / "build"
    shutil.copytree(project / "addons", build / "addons")
    with engine(project, "--export-pack", "Pack", build / "game.pck") as export:
        assert export.wait() == 0
    naming = ["--script", "res://programs/name_globals.gd"]
    with engine(project, *naming) as imported:
        assert imported.wait() == 0
    shutil.rmtree(project)
    with engine(build, "--main-pack", build / "game.pck", *naming) as packed:
        assert packed.wait() == 0
    for run in (imported, packed):
        assert "named [true, false, 8.0, 10]" in run.output
        assert "inferred [1.5, 3.5]" in run.output
    arguments = ["--main-pack", build / "game.pck", "--script", "res://programs/packed.py"]
    with engine(build, *arguments) as game:
        assert game.wait() == 0
    assert "res://library/expect.py True 4.5 Mark" in game.output


def test_the_build_names_an_engine_that_it_cannot_run(project):
    loader = next((project / "addons/python/bin").glob("python_loader.*"))
    before = loader.read_bytes()
    command = [sys.executable, project / "addons/python/tools/build.py", "--godot=no-such-godot"]
    library = re.search("libpython=(.*)", loader.with_name("runtime.cfg").read_text())[1]
    build = subprocess.run([*command, f"--libpython={library}"], capture_output=True, text=True)
    assert build.returncode == 1
    assert build.stderr.startswith("The Python binding was not built: cannot run no-such-godot")
    assert loader.read_bytes() == before


def test_the_stubs_let_mypy_find_exactly_the_mistakes(tmp_path):
    sample = Path(__file__).with_name("binding_typed_script.py")
    lines = sample.read_text().splitlines()
    mistakes = {number for number, line in enumerate(lines, 1) if line.endswith("# mistake")}
    command = [sys.executable, "-m", "mypy", f"--cache-dir={tmp_path}", sample]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    found = {int(number) for number in re.findall(r"script.py:(\d+): error", report)}
    assert found == mistakes, report
