"""Sits beside the real main scene, and reports when its first frame has been drawn."""

import os
import time

from benchmarks.on_map import RESULT
from benchmarks.processes import STARTED_VARIABLE
from godot import Node, RenderingServer, exposed


@exposed
class StartUpProbe(Node):
    def _ready(self) -> None:
        RenderingServer.frame_post_draw.connect(self._report)

    def _report(self) -> None:
        RenderingServer.frame_post_draw.disconnect(self._report)
        print(f"{RESULT}{time.monotonic() - float(os.environ[STARTED_VARIABLE])}")
        self.get_tree().quit()
