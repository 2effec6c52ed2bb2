"""`pytest -p godot_testing.plugin`: the settings, and the plug-ins that suit where it runs.

An add-on brings fixtures of its own in `addons/NAME/testing/pytest_plugin.py`. That module is
loaded outside the engine too, so its fixtures take `scene` and import `godot` only as they run.
"""

import sys
from pathlib import Path

import pytest

ADDONS = Path(__file__).parents[2]

pytest_plugins = [
    *([] if "_godot" in sys.modules else ["godot_testing.handover"]),
    *(
        f"addons.{path.parents[1].name}.testing.pytest_plugin"
        for path in sorted(ADDONS.glob("*/testing/pytest_plugin.py"))
    ),
]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "godot_timeout",
        "real seconds that a test may take in the engine; 0 for no limit",
        type="float",
        default=60.0,
    )
    parser.addini(
        "godot_simulated_ticks",
        "whether Time.get_ticks_usec and get_ticks_msec give Python scripts simulated time",
        type="bool",
        default=True,
    )


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """The add-on carries a whole Python, whose tests a project with no `testpaths` would run."""
    return collection_path == ADDONS / "python" or None
