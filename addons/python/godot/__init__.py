"""The Godot engine, for Python scripts. See docs/scripting.md.

Engine classes, singletons, constants and functions are made when they are first imported. Type
checkers read them from `godot_api`, a stub that the build generates.
"""

from typing import TYPE_CHECKING

try:
    from _godot import FreedObjectError as FreedObjectError
except ModuleNotFoundError:
    raise ImportError("`godot` can be imported only by scripts that the engine runs") from None

from godot_bridge.declarations import exposed as exposed
from godot_bridge.declarations import rpc as rpc
from godot_bridge.declarations import signal as signal
from godot_bridge.exports import export as export
from godot_bridge.inspector import export_category as export_category
from godot_bridge.inspector import export_group as export_group
from godot_bridge.inspector import export_subgroup as export_subgroup
from godot_bridge.inspector import export_tool_button as export_tool_button

if TYPE_CHECKING:
    from godot_api import *  # noqa: F403
else:
    from godot_bridge import namespace as _namespace

    def __getattr__(name):
        value = globals()[name] = _namespace.look_up(name)
        return value

    def __dir__():
        return sorted({*globals(), *_namespace.names()})
