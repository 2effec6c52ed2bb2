"""The Godot engine, for Python scripts. See docs/scripting.md.

Engine classes, singletons, constants and functions are made when they are first imported. Type
checkers read them from `godot_api`, a stub that the build generates.
"""

from typing import TYPE_CHECKING

try:
    from _godot import FreedObjectError as FreedObjectError
except ModuleNotFoundError:
    raise ImportError("`godot` can be imported only by scripts that the engine runs") from None

from godot_bridge.declarations.exports import export as export
from godot_bridge.declarations.exposed_classes import exposed as exposed
from godot_bridge.declarations.inspector import export_category as export_category
from godot_bridge.declarations.inspector import export_group as export_group
from godot_bridge.declarations.inspector import export_subgroup as export_subgroup
from godot_bridge.declarations.inspector import export_tool_button as export_tool_button
from godot_bridge.declarations.loading import load as load
from godot_bridge.declarations.loading import onready as onready
from godot_bridge.declarations.rpcs import rpc as rpc
from godot_bridge.engine.coroutines import Task as Task
from godot_bridge.engine.coroutines import result_of as result_of
from godot_bridge.engine.coroutines import start_coroutine as start_coroutine
from godot_bridge.engine.signals import signal as signal

preload = load  # In a class's body or at the top of a file, it runs as the script is loaded.

if TYPE_CHECKING:
    from godot_api import *  # noqa: F403
else:
    from godot_bridge.engine import namespace as _namespace

    _OWN_NAMES = [name for name in globals() if name[0] != "_" and name != "TYPE_CHECKING"]

    def __getattr__(name):
        if name == "__all__":
            return [*_OWN_NAMES, *_namespace.starred_names()]
        value = globals()[name] = _namespace.look_up(name)
        return value

    def __dir__():
        return sorted({*globals(), *_namespace.names()})
