"""Both ends of a bake in a child process, which ends when its parent closes its input."""

import os
import threading
from collections import deque

from scripts.system.child_processes import game_command, start_child

SCENE = "res://scenes/maps/tools/bake.tscn"
TIED_VARIABLE = "CONSTRICTOR_BAKE_UNTIL_INPUT_ENDS"
PROGRESS = "Baking "
FAILURE = "Cannot bake "
LINES_KEPT = 200


class BakeProcess:
    def __init__(self, chosen: str, name: str = "") -> None:
        """`name` is what to call the map: a download's file is named by its digest."""
        command = game_command("bake", f"--map={chosen}", scene=SCENE)
        self._process = start_child(command, {TIED_VARIABLE: name or chosen})
        self._lines: deque[str] = deque(maxlen=LINES_KEPT)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def is_running(self) -> bool:
        return self._reader.is_alive()

    def take_lines(self) -> list[str]:
        """Return what the bake has printed since the last call."""
        return [self._lines.popleft() for _ in range(len(self._lines))]

    def stop(self) -> int:
        """End the process if it is still running, and return its exit code."""
        if self.is_running():
            self._process.kill()
        self._reader.join()
        with self._process:
            return self._process.wait()

    def _read(self) -> None:
        for line in self._process.stdout or ():
            self._lines.append(line.rstrip())


def name_from_parent() -> str:
    return os.environ.get(TIED_VARIABLE, "")


def end_with_parent() -> None:
    """In the child: exit as soon as the parent is gone, even in the middle of an engine call."""

    def wait_for_end_of_input() -> None:
        while os.read(0, 1024):
            pass
        os._exit(1)

    if os.environ.get(TIED_VARIABLE):
        threading.Thread(target=wait_for_end_of_input, daemon=True).start()
