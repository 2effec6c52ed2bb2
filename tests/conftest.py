"""What every test shares: seeded hypothesis, set-up, a private screen, and the rule on skipping."""

import gc
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from constrictor_launcher import host
from support import properties

pytest_plugins = ["support.compiled_loops"]

TESTS = Path(__file__).parent
SCREEN = "1280x720x24"
XVFB_START_S = 30

# Nothing announces or listens on the real network. `support.network` lifts this in its namespaces.
os.environ["CONSTRICTOR_DISCOVERY"] = "off"

HERE = {sys.platform, f"{sys.platform}-{host.machine()}"}

# These take Xvfb, namespaces, /proc or Linux's limits on files and pipes.
LINUX_ONLY = ["window", "engine/test_export.py", "engine/test_output.py"]
LINUX_ONLY += [
    "engine/test_local_network.py",
    "engine/test_routers.py",
    "engine/test_systemd_unit.py",
]
# These take SIGSTOP, or a shell script to stand in for the engine.
UNIX_ONLY = ["engine/test_pauses.py", "engine/test_setup_download.py"]
collect_ignore = [
    "wine",  # Run only when it is named: see docs/platforms.md.
    *([] if sys.platform == "linux" else LINUX_ONLY),
    *(UNIX_ONLY if sys.platform == "win32" else []),
]


def pytest_sessionstart():
    """`nohup` and a shell's `&` ignore signals, and the games under test would inherit that."""
    for name in ("SIGINT", "SIGHUP", "SIGTERM"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # A child inherits no handler.


def pytest_collection_finish():
    """Spare every collection of garbage a walk through the modules and the tests."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_terminal_summary(terminalreporter):
    """One line says what to install, in place of a line for each test that needs it."""
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(properties.MISSING in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(f"{count} tests were skipped. {properties.MISSING}")


def _suite(node) -> str:
    """The examples' own tests need no engine."""
    return node.path.relative_to(TESTS).parts[0] if node.path.is_relative_to(TESTS) else "logic"


def pytest_collection_modifyitems(config, items):
    """A test of what only some systems have is not run elsewhere, which is not a skip."""
    foreign = [
        item
        for item in items
        if any(HERE.isdisjoint(mark.args) for mark in item.iter_markers("only_on"))
    ]
    config.hook.pytest_deselected(items=foreign)
    items[:] = [item for item in items if item not in foreign]
    for item in items:
        if _suite(item) != "logic":
            item.fixturenames.insert(0, "prepared_project")
    # The slow tests go first, so that no worker starts one as the others finish.
    items.sort(key=lambda item: _suite(item) == "logic")


def _forbid_skipping(node, report):
    is_strict = report.skipped and os.environ.get("CONSTRICTOR_NO_SKIPS")
    may_skip = not is_strict or (_suite(node) == "window" and not os.environ.get("CI"))
    if not may_skip:
        report.outcome = "failed"
        report.longrepr = f"Only window tests may skip, and never in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _forbid_skipping(item, (yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _forbid_skipping(collector, (yield))


@pytest.fixture(scope="session")
def prepared_project():
    """Finish set-up before the first real process, so that it counts against no test's time."""
    setup = subprocess.run(
        [sys.executable, TESTS.parent / "run.py", "setup"], capture_output=True, text=True
    )
    if setup.returncode:
        pytest.fail(setup.stderr, pytrace=False)


@pytest.fixture(scope="session")
def display():
    """Start a private X server, and give its name for DISPLAY."""
    yield from _screen()


@pytest.fixture
def second_display():
    """For a second person, with a pointer and a keyboard of their own."""
    yield from _screen()


def _screen():
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        pytest.skip(f"window tests need {' and '.join(missing)}")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            started = select.select([server.stdout], [], [], XVFB_START_S)[0]
            number = server.stdout.readline().strip() if started else ""
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()
