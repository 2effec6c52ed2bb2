"""Ends in the way that its argument names. It has no `_process`, so Python is mostly idle."""

import atexit
import signal
import sys

from godot import OS, ProjectSettings, SceneTree, exposed


@exposed
class Ending(SceneTree):
    def __init__(self):
        (self.way,) = OS.get_cmdline_user_args()
        atexit.register(lambda: print("at exit:", ProjectSettings.get("application/config/name")))
        if self.way == "early":
            sys.exit(5)

    def _initialize(self):
        signal.signal(signal.SIGTERM, lambda number, frame: self.quit(7))
        if self.way == "message":
            sys.exit("a plain message")
        if self.way == "code":
            self.process_frame.connect(lambda: sys.exit(3))
        print("waiting")
