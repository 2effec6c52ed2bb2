"""Saves a restart when the editor finds the binding only after it has made its dialogs.

That is so when the add-on has just been unzipped, and in a checkout that has no `.godot` folder.
"""

import godot
from godot import Engine, OptionButton

_DIALOGS = ("ScriptCreateDialog", "PluginConfigDialog")


def list_the_language() -> None:
    """Each dialog lists the engine's languages in their order, once, as it is made."""
    if not Engine.get_main_loop():
        return  # The engine is only starting, and will list it by itself.
    root = godot.EditorInterface.get_base_control().get_tree().root
    others = Engine.get_script_language_count() - 1
    for kind in _DIALOGS:
        for dialog in root.find_children("*", kind, True, False):
            for menu in dialog.find_children("*", "OptionButton", True, False):
                assert isinstance(menu, OptionButton)
                if menu.item_count == others and menu.get_item_text(0) in ("GDScript", "C#"):
                    menu.add_item("Python")
