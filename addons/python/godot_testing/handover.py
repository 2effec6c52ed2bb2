"""pytest outside the engine. If a test turns out to need the engine, the run starts again there.

Where that cannot be done, the other tests run, and the summary says what to do about the rest.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Generator
from importlib import import_module
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[3]
_ENGINES_MODULES = {"_godot", "numpy"}
"""The engine's Python always has these, and a node script may come to either first."""
_REASON = "needs the engine"
_ENGINE_COMMAND = "godot --headless --fixed-fps 60 --script addons/python/godot_testing/main.py"

Report = pytest.CollectReport | pytest.TestReport


@pytest.fixture
def scene() -> None:
    """Loads scenes, steps frames, presses actions and waits for signals. It needs the engine."""
    import_module("_godot")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    try:
        yield
    except Exception as error:
        if not _needs_engine(error):
            raise
        _try_to_hand_over(early_config)
        raise pytest.UsageError(f"conftest.py {_REASON}. {_advice()}") from None


def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object], report: Report
) -> None:
    """No other hook is given the exception of a file that could not be imported."""
    if isinstance(report, pytest.CollectReport):
        _skip_if_engine_needed(node, call, report)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[object]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    _skip_if_engine_needed(item, call, report)
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    skipped = terminalreporter.stats.get("skipped", [])
    if names := [report.nodeid for report in skipped if _REASON in str(report.longrepr)]:
        terminalreporter.section("NOT RUN: these need the engine", red=True, bold=True)
        terminalreporter.write_line("\n".join([*names, _advice()]))


def _skip_if_engine_needed(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object], report: Report
) -> None:
    if report.failed and call.excinfo and _needs_engine(call.excinfo.value):
        _try_to_hand_over(node.config)
        report.outcome, report.longrepr = "skipped", (str(node.path), 1, _REASON)


def _needs_engine(error: BaseException | None) -> bool:
    if isinstance(error, ModuleNotFoundError):
        return error.name in _ENGINES_MODULES
    return error is not None and _needs_engine(error.__context__)


def _launcher() -> Path | None:
    """Return the script that sets the project up. The unzipped add-on comes with none."""
    scripts = sorted(PROJECT.glob("run*.py"))
    return next(
        (path for path in scripts if b"_launcher.project_commands" in path.read_bytes()), None
    )


def _advice() -> str:
    if launcher := _launcher():
        command = f"{'py' if sys.platform == 'win32' else 'python3'} {launcher.name} test"
        return f"Run `{command}`, which sets up whatever is missing."
    return f"Run `{_ENGINE_COMMAND}`."


def _try_to_hand_over(config: pytest.Config) -> None:
    """It returns only if it cannot. A first set-up downloads the engine, so that is not begun."""
    launcher, is_set_up = _launcher(), (PROJECT / "addons/python/bin/runtime.cfg").exists()
    if not (launcher and is_set_up) or hasattr(config, "workerinput"):  # A worker of xdist's.
        return
    if capture := config.pluginmanager.get_plugin("capturemanager"):
        capture.stop_global_capturing()
    print("\nSome tests need the engine, so pytest starts again inside it.", flush=True)
    command = [sys.executable, str(launcher), "test", *config.invocation_params.args]
    if sys.platform != "win32":
        os.chdir(config.invocation_params.dir)
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches that one too.
    # Ending in order, this run would print a second summary, and write over that one's reports.
    os._exit(subprocess.call(command, cwd=config.invocation_params.dir))
