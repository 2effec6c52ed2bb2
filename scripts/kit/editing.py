"""Keeps a node's warnings and preview up to date while a maker edits the scene around it."""

from collections.abc import Callable

from godot import Engine, Node, Timer

RECHECK_S = 0.1


def every_moment(node: Node, look: Callable[[], object]) -> None:
    """Poll, since no signal tells of an edit to another node's transform or to a resource."""
    timer = Timer()
    timer.wait_time, timer.autostart = RECHECK_S, True
    timer.timeout.connect(look)
    node.add_child(timer, False, Node.INTERNAL_MODE_BACK)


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
