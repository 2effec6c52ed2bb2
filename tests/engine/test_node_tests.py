"""Testing one's own game: `run.py test`, bare pytest, and the engine with no launcher."""

import ast
import re
import shutil
import signal
import sys
from xml.etree import ElementTree

import pytest

from constrictor_launcher import node_tests
from support.binding import engine
from support.builds import shared_folder
from support.kit import pytest_in_engine
from support.new_projects import SETUP_TIMEOUT_S, launcher, make_project
from support.processes import ROOT, Game, run_game

SAMPLES = ROOT / "tests/engine/plugin_samples"
ANY_ERROR = [""]
WITHOUT_NUMPY = "import sys, pytest; sys.modules['numpy'] = None; sys.exit(pytest.main())"
BARE = sys.executable, "-I", "-c", WITHOUT_NUMPY
STARTERS_TESTS = (
    r"(?s)test_online.py \.\. .*test_player.py \.{4} .*test_rules.py \.+ .* 30 passed in"
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Not the project that other tests share, since pytest writes in it."""
    with shared_folder(tmp_path_factory, "tested gäme") as folder:
        if not (folder / "samples").exists():
            make_project(folder)
            shutil.copytree(SAMPLES, folder / "samples")
            (folder / "samples/.gdignore").touch()
    return folder


@pytest.fixture
def fresh(project, tmp_path):
    """As after a clone: nothing is set up."""
    products = shutil.ignore_patterns("bin", ".godot", "__pycache__", "*pytest?cache*", "samples")
    return shutil.copytree(project, tmp_path / "clone", ignore=products)


def run_tests(project, *arguments, **options):
    how = {"program": launcher(project), "timeout": SETUP_TIMEOUT_S, "cwd": project}
    return run_game("test", *arguments, **how | options)


def run_bare(project, *arguments, **options):
    return run_game(*arguments, program=BARE, cwd=project, timeout=SETUP_TIMEOUT_S, **options)


def test_the_starters_tests_pass_from_the_launcher_and_from_bare_pytest(project):
    for run in (run_tests(project), run_bare(project)):
        assert run.wait() == 0 and re.search(STARTERS_TESTS, run.output), run.output


def test_bare_pytest_starts_no_engine_for_the_rules(project):
    run = run_bare(project, "tests/test_rules.py")
    assert run.wait() == 0 and "engine" not in run.output.replace(str(project), "")


def test_a_failure_in_the_engine_is_bare_pytests_failure(project):
    run = run_bare(project, "samples/failing.py", "-x")
    assert run.wait() == 1 and re.search(r"stopping after 1 fail.*\n.* 1 failed in", run.output)


def test_parallel_workers_name_what_they_left(project):
    run = run_bare(project, "-n2")
    assert re.search(r"NOT RUN.*\ntests/test_online.py\ntests/test_player.py\nRun", run.output)


def test_before_set_up_bare_pytest_runs_the_rules_and_names_what_it_left(fresh):
    (fresh / "tests/test_late.py").write_text(
        "def test_import():\n    import godot\ndef test_fixture(network):\n    pass"
    )
    run = run_bare(fresh, "-q")
    left = "test_online.py", "test_player.py", "test_late.py::test_import", "test_late.py::test_fix"
    assert run.wait() == 0 and "24 passed, 4 skipped" in run.output, run.output
    assert re.search("(?s)NOT RUN.*" + ".*".join(left) + r".*run.py test`", run.output)
    assert run_bare(fresh, "tests/test_player.py").wait() != 0


def test_a_mistyped_import_is_not_taken_for_a_need_of_the_engine(fresh):
    (fresh / "tests/test_typo.py").write_text("import godto")
    run = run_bare(fresh)
    assert run.wait() == pytest.ExitCode.INTERRUPTED and "No module named 'godto'" in run.output


def test_a_conftest_that_imports_godot_says_what_to_run_even_with_no_launcher(fresh):
    (fresh / "tests/conftest.py").write_text("import godot")
    (fresh / "run.py").unlink()
    run = run_bare(fresh, expected_errors=["conftest.py needs the engine"])
    command = re.search("Run `(.*)`", run.output)[1]
    assert run.wait() == pytest.ExitCode.USAGE_ERROR
    assert f"\n{command} -- ARGS\n" in (ROOT / "docs/testing.md").read_text("utf-8")


def test_arguments_and_paths_are_pytests_from_any_folder(project):
    run = run_tests(project, "test_player.py", "-k", "walks and right", cwd=project / "tests")
    assert run.wait() == 0 and "1 passed, 3 deselected" in run.output
    assert (
        "4 passed"
        in run_tests(
            project, "-k", "not rules", "--ignore=test_online.py", cwd=project / "tests"
        ).output
    )
    assert run_tests(project, "-k", "nothing_at_all").wait() == pytest.ExitCode.NO_TESTS_COLLECTED


def test_the_fixtures_keep_their_promises(project):
    with pytest_in_engine(project, "samples/passing.py") as run:
        assert run.wait() == 0
    assert f" {(SAMPLES / 'passing.py').read_text().count('def test_')} passed in" in run.output


def test_the_manuals_examples_pass(project):
    page = (ROOT / "docs/testing.md").read_text("utf-8")
    source = "\n".join(re.findall(r"(?s)```python\n(.*?)```", page))
    (project / "samples/manual.py").write_text(source)
    with pytest_in_engine(project, "samples/manual.py") as run:
        assert run.wait() == 0
    assert f" {source.count('def test_')} passed in" in run.output


def test_each_failure_names_its_cause_and_spoils_no_other_test(project, tmp_path):
    report, limit = tmp_path / "report.xml", "godot_timeout=5"
    arguments = "samples/failing.py", f"--junitxml={report}", "-o", limit
    run = run_tests(project, *arguments, expected_errors=ANY_ERROR)
    tests = ast.parse((SAMPLES / "failing.py").read_text()).body
    causes = {t.name: ast.get_docstring(t) for t in tests if isinstance(t, ast.FunctionDef)}
    cases = ElementTree.parse(report).iter("testcase")
    outcomes = {
        case.get("name"): [(part.tag, part.get("message")) for part in case] for case in cases
    }
    assert run.wait() == 1 and list(outcomes) == list(causes)
    assert outcomes.pop("test_the_run_goes_on") == []
    for name, [(kind, message)] in outcomes.items():
        assert kind == "failure" and causes[name] in message, message


def ending(project, name, *arguments):
    tests = (f"samples/endings.py::{each}" for each in (name, "test_afterwards"))
    return Game("test", *tests, *arguments, program=launcher(project))


@pytest.mark.parametrize(
    "name", ["test_quit", "test_quit_as_the_last_word", "test_exit_in_a_handler"]
)
def test_a_game_that_quits_fails_the_run(project, name):
    with ending(project, name, "-v") as run:
        assert run.wait() == 1
    assert "The game quit" in run.output and "test_afterwards" not in run.output


def test_a_script_that_never_returns_ends_the_run_with_its_traceback(project):
    with ending(project, "test_stuck_in_a_node", "-o", "godot_timeout=2") as run:
        assert run.wait() == 1
    assert re.search(r"(?s)Timeout .* in spin\n.* in _process", run.output)


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize(
    "name", ["test_stuck_in_the_test", "test_stuck_in_a_node", "test_stepping"]
)
def test_ctrl_c_ends_the_run_with_pytests_summary(project, name):
    with ending(project, name, "-s") as run:
        run.wait_for_output("spinning")
        run.signal_group(signal.SIGINT)
        assert run.wait() == pytest.ExitCode.INTERRUPTED
    assert re.search(r"(?s)KeyboardInterrupt.*no tests ran", run.output)


def test_an_engine_with_no_pytest_says_so(project):
    with engine(project, "--script", node_tests.PROGRAM) as run:
        assert run.wait() == pytest.ExitCode.USAGE_ERROR
    assert "lacks pytest and greenlet" in run.output


def test_an_existing_project_is_told_what_to_add_and_its_autoloads_are_watched(tmp_path):
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "pyproject.toml").write_text("[tool.black]\n")
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/.gdignore").touch()
    (tmp_path / "tests/test_own.py").write_text(
        "from godot import Node\ndef test_it(network):\n    network.join(network.host(Node), Node)"
    )
    make_project(tmp_path)
    (tmp_path / "addons/python/bin/test_of_numpy.py").write_text("import nothing_installed")
    refused, program = run_tests(tmp_path), launcher(tmp_path)
    cure = re.search(r"Run: \w+ run.py (.*)", refused.output)
    assert refused.wait() == 1 and cure[0] in run_game("doctor", program=program).output
    assert run_game(*cure[1].split(), program=program, timeout=SETUP_TIMEOUT_S).wait() == 0
    run = run_tests(tmp_path)
    assert run.wait() == 0 and "1 passed" in run.output, run.output

    (tmp_path / "faulty.gd").write_text("extends Node\nfunc _ready(): push_error('too soon')")
    (tmp_path / "override.cfg").write_text('[autoload]\nFaulty="res://faulty.gd"')
    run = run_tests(tmp_path, expected_errors=["too soon"])
    assert run.wait() == 1 and "Engine error: too soon" in run.output
    (tmp_path / "faulty.gd").write_text("extends Node\nfunc _exit_tree(): push_error('too late')")
    assert run_tests(tmp_path, expected_errors=["too late"]).wait() == 1
