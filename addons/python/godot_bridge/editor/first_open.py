"""Makes up for the editor finding the binding late, so that it needs no restart.

That is so when the add-on has just been unzipped, and in a checkout that has no `.godot` folder.
"""

import godot
from godot import Engine, Object, OptionButton

_DIALOGS = ("ScriptCreateDialog", "PluginConfigDialog")


def catch_up() -> None:
    """Call this once the language is registered."""
    if Engine.get_main_loop():  # Or the engine is only starting, and has missed nothing.
        _list_the_language()
        reloaded = godot.GDExtensionManager.extensions_reloaded
        reloaded.connect(_wait_for_class_reference, Object.CONNECT_ONE_SHOT)
        files = godot.EditorInterface.get_resource_filesystem()
        if files.get_filesystem().get_subdir_count():  # A scan has passed over the scripts.
            once_it_ends = Object.CONNECT_ONE_SHOT | Object.CONNECT_DEFERRED
            files.sources_changed.connect(lambda _: files.scan(), once_it_ends)


def _wait_for_class_reference() -> None:
    """A thread is now reading it again, and `--import` crashes if it ends before that thread does.

    The editor waits for the thread whenever it is asked about a script's documentation.
    """
    script = godot.ClassDB.instantiate("GDScript")
    script.source_code = "extends Object"
    script.reload()
    godot.EditorInterface.get_script_editor().clear_docs_from_script(script)


def _list_the_language() -> None:
    """Each dialog lists the engine's languages in their order, once, as it is made."""
    root = godot.EditorInterface.get_base_control().get_tree().root
    others = Engine.get_script_language_count() - 1
    for kind in _DIALOGS:
        for dialog in root.find_children("*", kind, True, False):
            for menu in dialog.find_children("*", "OptionButton", True, False):
                assert isinstance(menu, OptionButton)
                if menu.item_count == others and menu.get_item_text(0) in ("GDScript", "C#"):
                    menu.add_item("Python")
