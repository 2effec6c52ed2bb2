"""The engine's half of `on_map`."""

import importlib
import json

from benchmarks.on_map import RESULT
from godot import OS, exposed
from scripts.maps.map_world import MapWorld
from scripts.system.process import fail


@exposed
class OnMap(MapWorld):
    def _ready(self) -> None:
        super()._ready()
        self.failed.connect(lambda reason: fail(self, reason))
        self.loaded.connect(self._run)
        self.load_map(OS.get_cmdline_user_args()[0], drawn=False, navigation=True)

    def _run(self) -> None:
        self.get_tree().quit()
        _, target, options = OS.get_cmdline_user_args()
        module, name = target.split(":")
        function = getattr(importlib.import_module(module), name)
        print(RESULT + json.dumps(function(self, self.layout, **json.loads(options))))
