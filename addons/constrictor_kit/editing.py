"""Keeps a node's warnings and preview up to date while a maker edits the scene around it."""

from collections.abc import Callable
from typing import Any

import godot
from godot import PROPERTY_USAGE_READ_ONLY, Engine, Node, Timer

RECHECK_S = 0.1


def every_moment(node: Node, look: Callable[[], object]) -> None:
    """Poll, since no signal tells of an edit to another node's transform or to a resource."""
    timer = Timer()
    timer.process_callback = Timer.TIMER_PROCESS_PHYSICS  # When rays can always be cast.
    timer.timeout.connect(look)
    node.add_child(timer, False, Node.INTERNAL_MODE_BACK)
    timer.start(RECHECK_S)  # `autostart` does nothing in an edited scene.


def is_selected(node: Node) -> bool:
    """In the editor only: an export has no `EditorInterface`, so it is not imported by name."""
    return node in godot.EditorInterface.get_selection().get_selected_nodes()


def grey_out(info: dict[str, Any], *names: str) -> None:
    """For `_validate_property`: show these exports as having no effect in the node's mode."""
    if info["name"] in names:
        info["usage"] |= PROPERTY_USAGE_READ_ONLY


def rest_in_editor(node: Node) -> bool:
    """Call it first in a tool script's `_ready`. Returns whether this is the editor."""
    if not Engine.is_editor_hint():
        return False
    shown: list[str] = []

    def recheck() -> None:
        if (found := list(node._get_configuration_warnings())) != shown:
            shown[:] = found
            node.update_configuration_warnings()

    node.set_process(False)
    node.set_physics_process(False)
    every_moment(node, recheck)
    return True
