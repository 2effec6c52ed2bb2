"""A new project on the kit, with the checks of engine/kit_project/ in it."""

import json
import re
import shutil
import sysconfig
from contextlib import contextmanager

from constrictor_launcher import node_tests
from support.binding import SOURCE, engine
from support.new_projects import shared_project
from support.processes import ROOT


def project_with_checks(tmp_path_factory):
    """A copy, since the editor saves scenes in it."""
    folder = tmp_path_factory.mktemp("kit") / "my game"
    shutil.copytree(shared_project(tmp_path_factory), folder, symlinks=True)
    shutil.copytree(ROOT / "tests/engine/kit_project", folder / "checks")
    shutil.move(folder / "checks/editor", folder / "editor")
    (folder / "programs").mkdir()
    for runner in SOURCE.glob("programs/run_editor_checks.*"):
        shutil.copy(runner, folder / "programs")
    return folder


@contextmanager
def physics_settings(project, settings):
    lines = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
    (project / "override.cfg").write_text("\n".join(["[physics]", *lines]))
    try:
        yield
    finally:
        (project / "override.cfg").unlink()


def pytest_in_engine(project, *arguments, pace=("--fixed-fps", 60), **options):
    """Start it as someone with no launcher would. The engine borrows our pytest."""
    variables = {
        node_tests.PACKAGES_VARIABLE: sysconfig.get_path("purelib"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
    }
    program = "--script", node_tests.PROGRAM, "--", *arguments
    return engine(project, *pace, *program, env=variables, **options)


def assert_tests_pass(project, name, *arguments, **options):
    """With nothing captured, a warning or a leak in the engine's output fails it too."""
    checks = project / "checks" / name
    arguments = checks, "-sv", "-o", "godot_timeout=250", *arguments
    with pytest_in_engine(project, *arguments, **options) as run:
        assert run.wait(280) == 0
    assert f" {checks.read_text().count('def test_')} passed in " in run.output


def assert_each_passed(run, checks, subtests):
    verdicts = dict(map(json.loads, re.findall(r"^verdict (.*)", run.output, re.MULTILINE)))
    assert len(verdicts) == checks.read_text().count("def check_")
    for name, failure in verdicts.items():
        with subtests.test(name):
            assert not failure, failure
