"""Runs pytest inside the engine, and exits with its code. In the project's folder:

godot --headless --fixed-fps 60 --script addons/python/godot_testing/main.py -- ARGS
"""

import os
import site
import sys
from importlib.util import find_spec
from unittest.mock import patch

from godot import OS, ProjectSettings, SceneTree, Vector2i, exposed
from godot_bridge.engine import settings

PACKAGES_VARIABLE = "GODOT_TEST_PACKAGES"
"""Names a further site-packages folder, since the engine's Python ignores PYTHONPATH."""
FOLDER_VARIABLE = "GODOT_TEST_FOLDER"
"""Names the folder that pytest was started in, since the engine goes to the project's."""
_NEEDED = ("pytest", "greenlet")
_USAGE_ERROR = 4


@exposed
class PytestLoop(SceneTree):
    def __init__(self) -> None:
        """The engine makes the autoloads after this, so their errors are heard too."""
        if folder := os.environ.get(PACKAGES_VARIABLE):
            site.addsitedir(folder)
        if missing := " and ".join(name for name in _NEEDED if not find_spec(name)):
            print(f"The engine's Python lacks {missing}. See {PACKAGES_VARIABLE}.", file=sys.stderr)
            os._exit(_USAGE_ERROR)  # The autoloads may not start.
        from godot_testing.error_log import ErrorLog
        from godot_testing.stepper import FrameStepper

        self._stepper, self._errors = FrameStepper(self), ErrorLog()
        self._code: int = _USAGE_ERROR
        OS.add_logger(self._errors)
        ProjectSettings.set_setting(settings.EXIT_ON_ERROR, False)  # An error fails one test.
        sys.breakpointhook = sys.__breakpointhook__  # pytest's pdb, which suspends its capturing.
        self._arguments = OS.get_cmdline_user_args()
        # They are pytest's, and a game that parses its own would refuse them.
        patch.object(type(OS), "get_cmdline_user_args", lambda _: []).start()

    def _initialize(self) -> None:
        self._stepper.start(self._run_pytest)

    def _run_pytest(self) -> int:
        import pytest

        from godot_testing.in_engine import EnginePlugin

        size = (f"display/window/size/viewport_{side}" for side in ("width", "height"))
        self.root.size = Vector2i(*map(ProjectSettings.get_setting, size))  # Headless, it is tiny.
        arguments = ["-p", "godot_testing.plugin", *self._arguments]
        os.chdir(os.environ.get(FOLDER_VARIABLE, "."))
        self._code = pytest.main(arguments, [EnginePlugin(self._stepper, self._errors)])
        return self._code

    def _finalize(self) -> None:
        self._stepper.finish()
        if not self._code and self._errors.has_unread_errors():  # As the autoloads ended.
            self.quit(1)
        OS.remove_logger(self._errors)
