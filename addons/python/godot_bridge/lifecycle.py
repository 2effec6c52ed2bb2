"""Start and end of Python in the engine. The core calls `start` and `stop`, once each."""

import atexit
import gc
import os
import signal
import site
import sys
from contextlib import ExitStack, suppress
from typing import Any

import _godot
from godot_bridge.calls import bound_methods
from godot_bridge.engine import (
    api,
    coroutines,
    debugging,
    locations,
    settings,
    streams,
    values,
)
from godot_bridge.runtime_record import read_record

_registrations = ExitStack()


def start(record_folder: str) -> None:
    _set_up_interpreter(record_folder)
    api.load(record_folder)
    values.complete_value_types()
    values.check_temporaries()
    _godot.install_hooks()
    bound_methods.install()
    coroutines.install()
    try:
        _register(dict(read_record(record_folder)).get("data", ""))
    except BaseException:
        _registrations.close()
        raise


def stop() -> None:
    atexit._run_exitfuncs()  # Now, while they can still use the engine.
    _registrations.close()


def _set_up_interpreter(record_folder: str) -> None:
    for key, path in read_record(record_folder):
        if key == "executable":
            sys.executable = path
            if not os.access(path, os.X_OK):  # The add-on's, once Windows or a zip has had it.
                with suppress(OSError):
                    os.chmod(path, 0o755)
        elif key == "site":
            site.addsitedir(path)
    if sys.platform == "win32":
        # Native modules look for the C++ runtime beside the executable, which is the engine.
        os.add_dll_directory(sys.base_prefix)
    else:
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # Python code expects BrokenPipeError.


def _register(data_folder: str) -> None:
    # These modules import engine classes, which exist only once the API is loaded.
    from godot import Callable, Engine, EngineDebugger, ResourceLoader, ResourceSaver
    from godot_bridge.language import object_members, script_modules
    from godot_bridge.language.script_files import PythonLoader, PythonSaver
    from godot_bridge.language.script_language import PythonLanguage
    from godot_bridge.language.script_resource import PythonScript

    object_members.install()
    has_panel = Engine.is_editor_hint() or EngineDebugger.is_active()
    streams.install(has_panel)
    _registrations.callback(streams.uninstall)
    debugging.install(has_panel)
    if locations.is_packed():
        from godot_bridge.language.pack_importer import PackFinder

        locations.enter_data_folder(data_folder)
        sys.path_hooks.insert(0, PackFinder)
    script_modules.set_search_paths()
    if Engine.is_editor_hint():  # A game starts sooner without these.
        from godot_bridge.editor import first_open
        from godot_bridge.editor.language import LanguageInEditor
        from godot_bridge.editor.scripts import ScriptInEditor

        LanguageInEditor.register()
        ScriptInEditor.register()
        settings.show_in_editor()
        Callable(_equip_editor).call_deferred()  # The editor is made after its extensions.
    elif EngineDebugger.is_active():  # Nor does a game with no debugger pay for one.
        from godot_bridge.debugger.language import LanguageInDebugger, ScriptInDebugger

        LanguageInDebugger.register()
        ScriptInDebugger.register()
    else:
        PythonLanguage.register()
        PythonScript.register()
    PythonLoader.register()
    PythonSaver.register()

    language = PythonScript.language = PythonLanguage.create()
    _registrations.callback(language.free)
    Engine.register_script_language(language)
    _registrations.callback(Engine.unregister_script_language, language)
    _registrations.callback(_release_engine_objects)

    loader, saver = PythonLoader.create(), PythonSaver.create()
    ResourceLoader.add_resource_format_loader(loader)
    _registrations.callback(ResourceLoader.remove_resource_format_loader, loader)
    ResourceSaver.add_resource_format_saver(saver)
    _registrations.callback(ResourceSaver.remove_resource_format_saver, saver)
    if Engine.is_editor_hint():
        first_open.catch_up()


def _equip_editor() -> None:
    from godot import EditorInterface

    if not EditorInterface.get_script_editor():
        return  # Flags such as --dump-extension-api set the editor's hint, and open no editor.
    from godot_bridge.debugger import profiler_links
    from godot_bridge.editor import plugin
    from godot_export import plugin as exporting

    plugin.install()
    exporting.install()
    profiler_links.install()


def _release_engine_objects() -> None:
    """Leave nothing of the engine's in Python's hands, nor of Python's in the engine's."""
    living = filter(_godot.is_alive, _godot.scripted_objects())
    _scripts = list(map(_disconnect_lambdas, living))  # First, since a collection may free one.
    del living
    gc.collect()
    for instance in _godot.scripted_objects():
        if _godot.is_alive(instance):
            instance.call("set_script", None)  # A logger, for one, outlives Python.
    _godot.release_references()


def _disconnect_lambdas(instance: Any) -> list[object]:
    """Return their scripts, to be kept for longer than they are.

    GDScript has shut down by now, and a lambda that is its script's last owner corrupts memory
    as it dies.
    """
    scripts = []
    for name in (each["name"] for each in instance.call("get_signal_list")):
        for connection in instance.call("get_signal_connection_list", name):
            owner = connection["callable"].get_object()
            if owner and owner.call("is_class", "GDScript"):
                scripts.append(owner)
                instance.call("disconnect", name, connection["callable"])
    return scripts
