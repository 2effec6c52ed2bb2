"""Completes each export, or removes it and says why. It knows nothing of any one game."""

import itertools
import os
import platform as this_computer
import shlex
import shutil
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from godot import (
    OK,
    OS,
    PROPERTY_HINT_FILE,
    TYPE_STRING,
    ConfigFile,
    DisplayServer,
    EditorExportPlatform,
    EditorExportPlugin,
    EditorInterface,
    Engine,
    ProjectSettings,
    ResourceLoader,
    ResourceUID,
    exposed,
)
from godot_bridge.language import script_modules
from godot_export import declared, runtime, script_checks
from godot_export.build import Build, ExportError
from godot_export.carrying import Contents, carry_runtime
from godot_export.project_files import Filters, is_test, looks_secret
from godot_export.selection import Selection

CATEGORY = "Python"
START_SCRIPT = "python/start_script"
TRIAL_ARGUMENTS = "python/trial_arguments"
PACKAGES_LEFT_OUT = "python/packages_left_out"
TEMPLATE_VARIABLE = "PYTHON_EXPORT_TEMPLATE"
"""`constrictor export` names a template in it."""
PACK_SUFFIXES = (".pck", ".zip")
"""Only a pack is wanted. For a zipped build, the editor names an executable in its own folder."""
NAMES_SHOWN = 30
_WITHHELD = (
    "A script may read {}, which the build lacks. Such a file is shipped only if the preset's "
    "include filter names it, and does not encrypt it, since it may be a secret."
)
_UNREAD = (
    "Left out, since no script names them: {}. If the game reads one, name it in the preset's "
    "include filter."
)
_OUT_OF_REACH = (
    "A module of a search folder names {}, which its __file__ will not lead to in the build. "
    "Move the file into that folder, or open it by its path from the project's top."
)
SYSTEMS = {"Linux": "linux", "Windows": "windows", "macOS": "macos"}
OWN_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
OWN_PROCESSOR = {"aarch64": "arm64", "AMD64": "x86_64"}.get(
    this_computer.machine(), this_computer.machine()
)


@exposed(tool=True)
class PythonExporter(EditorExportPlugin):
    def _get_name(self) -> str:
        # Plugins are asked in order of name, and a file that one replaces, as GDScript's does
        # each script, is not shown to the rest.
        return "!Python"

    def _supports_platform(self, platform: EditorExportPlatform) -> bool:
        return True  # So that it can refuse the platforms on which a build would run no script.

    def _get_export_options(self, platform: EditorExportPlatform) -> list[dict[Any, Any]]:
        script = {"name": START_SCRIPT, "hint": PROPERTY_HINT_FILE, "hint_string": "*.py"}
        return [
            {"option": {**option, "type": TYPE_STRING}, "default_value": ""}
            for option in (script, {"name": TRIAL_ARGUMENTS}, {"name": PACKAGES_LEFT_OUT})
        ]

    def _get_export_options_overrides(self, platform: EditorExportPlatform) -> dict[Any, Any]:
        """Settings that depend on the computer, so that export_presets.cfg need not."""
        if not (system := SYSTEMS.get(platform.get_os_name())):
            return {}
        # Godot's one template for macOS is universal, though Python is carried only for Arm.
        architecture = "universal" if system == "macos" else _architecture(system)
        overrides: dict[str, object] = {"binary_format/architecture": architecture}
        if system == "linux":  # That script would start the engine, and not the starter.
            overrides["debug/export_console_wrapper"] = 0
        if chosen := os.environ.get(TEMPLATE_VARIABLE):
            return overrides | {"custom_template/debug": chosen, "custom_template/release": chosen}
        if system != "linux":
            return overrides
        # Linux's release templates fail to disconnect some signals (godot#89657), and log errors
        # for every control that leaves a container. And a caller with a bad peer id crashes them:
        # ENetConnection::service reads a freed list element, which only a debug build leaves whole.
        # Debian installs the templates beside the editor, where the editor does not look.
        beside = Path(OS.get_executable_path()).with_name("godot-template-debug")
        official = platform.find_export_template(f"linux_debug.{architecture}").get("path")
        template = str(beside) if beside.is_file() else official
        for kind in ("debug", "release"):
            if template and not self.get_option(f"custom_template/{kind}"):
                overrides[f"custom_template/{kind}"] = template
        return overrides

    def _export_begin(self, features: list[str], is_debug: bool, path: str, flags: int) -> None:
        self._path, self._packed = _file(path), dict[str, str]()
        self._system = SYSTEMS.get(self.get_export_platform().get_os_name(), "")
        self._runtime: runtime.Runtime | None = None
        self._build: Build | None = None
        self._selection: Selection | None = None
        self._data: set[str] = set()
        """The places of the project's files that the build needs outside its pack."""
        self._unlicensed: list[str] = []
        self._failure: Exception | None = None
        self._attempt(self._prepare)

    def _export_file(self, path: str, type: str, features: list[str]) -> None:
        if self._system == "macos" and not self._packed and not self._build:
            self._attempt(self._carry)  # The app is there by now, and is signed before the end.
        place = path.removeprefix("res://")
        if self._selection and self._selection.is_left_out(place):
            self.skip()
        else:
            self._packed[path] = type
            self._attempt(lambda: self._add_data(self._chosen().files_for(place)))

    def _export_end(self) -> None:
        platform = self.get_export_platform()
        if self._packed:  # Or the editor gave up before it packed anything, and says why itself.
            self._attempt(self._complete)
        if self._failure is None:
            return
        if self._packed and self._is_a_build():  # Whatever went wrong, it must not pass for sound.
            with suppress(OSError):
                (self._build or self._around()).remove()
        known = isinstance(self._failure, ExportError | OSError)
        for line in (str(self._failure) if known else repr(self._failure)).splitlines():
            platform.add_message(platform.EXPORT_MESSAGE_ERROR, CATEGORY, line)
        if DisplayServer.get_name() == "headless":
            # By itself the editor calls this "completed with warnings", and exits with 0.
            EditorInterface.get_base_control().get_tree().call_deferred("quit", 1)
        if not known:
            raise self._failure

    def _attempt(self, action: Callable[[], None]) -> None:
        """The editor goes on whatever a plugin says, so the first failure waits for the end."""
        if self._failure is None:
            try:
                action()
            except Exception as error:
                self._failure = error

    def _is_a_build(self) -> bool:
        if self._system == "macos":
            return self._path.suffix == ".app"
        return bool(self._system) and self._path.suffix not in PACK_SUFFIXES

    def _around(self) -> Build:
        return Build.around(self._path, self._system, _architecture(self._system))

    def _prepare(self) -> None:
        if not self._system and self._path.suffix != ".pck":
            raise ExportError("Python runs only on Linux, Windows and macOS. Do not ship this.")
        if self._system == "macos" and self._path.suffix not in (".app", ".pck"):
            raise ExportError(
                "Only an .app gets Python. Export that and pack it; do not ship this."
            )
        self._selection = Selection(_file("res://"), _search_places(), self._filters())
        self._add_data(self._selection.unpacked_data())
        for place in self._selection.remaps():  # The editor leaves them out.
            self.add_file(f"res://{place}", _file(f"res://{place}").read_bytes(), False)
        if self._is_a_build():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            target = self._system, _architecture(self._system)
            self._runtime = runtime.obtain(_file("res://"), OS.get_executable_path(), *target)
        if self._runtime and not runtime.is_prebuilt():
            # python.gdextension sends the editor here for the library that it puts in a build.
            (runtime.BINDING / "bin/export").mkdir(exist_ok=True)
            shutil.copy(self._runtime.loader, runtime.BINDING / "bin/export")

    def _filters(self) -> Filters:
        preset, choices = self.get_export_preset(), dict[str, str]()
        if preset.get_export_filter() == preset.EXCLUDE_SELECTED_RESOURCES:
            choices = dict.fromkeys(preset.get_files_to_export(), "remove")
        elif preset.get_export_filter() == preset.EXPORT_CUSTOMIZED:
            choices = preset.get_customized_files()
        return Filters(
            preset.get_include_filter(),
            preset.get_exclude_filter(),
            preset.get_encryption_in_filter() if preset.get_encrypt_pck() else "",
            preset.get_encryption_ex_filter(),
            {path.removeprefix("res://"): mode == "remove" for path, mode in choices.items()},
        )

    def _chosen(self) -> Selection:
        assert self._selection, "nothing is attempted once preparing has failed"
        return self._selection

    def _add_data(self, places: list[str]) -> None:
        if self._build:
            self._build.add_data(_file("res://"), set(places) - self._data)
        self._data.update(places)

    def _carry(self) -> None:
        if not self._runtime:
            return
        self._build = build = self._build or self._around()
        build.claim()
        build.add_data(_file("res://"), self._data)
        left_out = str(self.get_option(PACKAGES_LEFT_OUT) or "").replace(",", " ").split()
        start_script = self.get_option(START_SCRIPT)
        packages = declared.files_to_ship(_file("res://"), self._runtime.sites, left_out)
        contents = Contents(
            packages | self._chosen().modules(),
            _file(start_script) if start_script else None,
            self.get_export_preset().is_dedicated_server(),
            _notices(),
            runtime.engine_flags(OS.get_executable_path()),
        )
        self._unlicensed = carry_runtime(build, self._runtime, contents, _runs_here(self._system))

    def _complete(self) -> None:
        platform = self.get_export_platform()
        self._check()
        if not self._is_a_build():
            return
        if platform.get_worst_message_type() >= platform.EXPORT_MESSAGE_ERROR:
            raise ExportError("The build was removed, because of the errors above.")
        if self._build is None:
            self._carry()
        if self._build and _runs_here(self._system):
            trial = self.get_option(TRIAL_ARGUMENTS) or "--headless --version"
            self._build.try_out(shlex.split(trial))
        self._report()

    def _report(self) -> None:
        platform = self.get_export_platform()
        data = [place for place in self._data if not place.endswith(".py")]
        packed = {path.removeprefix("res://") for path in self._packed}
        unasked = itertools.filterfalse(self._filters().includes, packed)
        secrets = [at for at in unasked if at.endswith((".json", ".key")) and looks_secret(at)]
        warning, note = platform.EXPORT_MESSAGE_WARNING, platform.EXPORT_MESSAGE_INFO
        for kind, names, text in (
            (warning, self._unlicensed, "Add the licence notices of {}: none was found."),
            (warning, self._chosen().withheld - packed, _WITHHELD),
            (warning, secrets, "Godot packed {}. If that is a secret, exclude it in the preset."),
            (warning, self._chosen().out_of_reach, _OUT_OF_REACH),
            (note, data, "Carried as data, since a script may read them: {}."),
            (note, self._chosen().ordinary_data() - self._data - packed, _UNREAD),
            (note, self._chosen().unused_scripts, "Left out, as tests or tools: {}."),
        ):
            if names:
                platform.add_message(kind, CATEGORY, message := text.format(_listed(names)))
                if kind == note:
                    print(f"NOTE: {message}")  # The editor prints only its warnings and errors.

    def _check(self) -> None:
        known = self._chosen().scripts.items()
        scripts = [script for place, script in known if f"res://{place}" in self._packed]
        scripts += self._chosen().unpacked_scripts()
        roots = [*_search_folders(), _file("res://")]
        sites = self._runtime.sites if self._runtime else runtime.package_folders()
        everything = declared.shipped(roots[-1], sites, ())
        modules = declared.module_names(everything) | declared.conditional_modules(roots[-1])
        faults = script_checks.find_faults(scripts, roots, modules)
        for path, kind in self._packed.items():
            if kind and not path.endswith(".py") and not self._is_a_test(path):
                faults += [
                    f"{path} uses {used}, which is missing or left out of the export."
                    for used in _files_used_by(path)
                    if used not in self._packed
                ]
        if faults:
            raise ExportError("\n".join(faults))

    def _is_a_test(self, path: str) -> bool:
        """Tell whether it is a scene among the tests, whose script was left out as one."""
        unused = {f"res://{place}" for place in self._chosen().unused_scripts}
        return is_test(path) and not unused.isdisjoint(_files_used_by(path))


def _listed(names: Collection[str]) -> str:
    more = [f"{len(names) - NAMES_SHOWN} more"] if len(names) > NAMES_SHOWN else []
    return ", ".join([*sorted(names)[:NAMES_SHOWN], *more])


def _architecture(system: str) -> str:
    if system == OWN_SYSTEM == "linux":
        return OWN_PROCESSOR
    return "arm64" if system == "macos" else "x86_64"


def _runs_here(system: str) -> bool:
    return (system, _architecture(system)) == (OWN_SYSTEM, OWN_PROCESSOR)


def _file(path: str) -> Path:
    """The editor takes a relative export path to start at the project."""
    project = ProjectSettings.globalize_path("res://")
    return Path(os.path.abspath(os.path.join(project, ProjectSettings.globalize_path(path))))


def _search_folders() -> list[Path]:
    return [_file(folder) for folder in script_modules.search_folders()]


def _search_places() -> list[str]:
    project = _file("res://")
    inside = (folder for folder in _search_folders() if project in folder.parents)
    return [f"{folder.relative_to(project).as_posix()}/" for folder in inside]


def _files_used_by(path: str) -> list[str]:
    used = []
    for entry in ResourceLoader.get_dependencies(path):  # "PATH", or "UID::type::PATH".
        uid = ResourceUID.text_to_id(entry.partition("::")[0])
        known = ResourceUID.has_id(uid)
        used.append(ResourceUID.get_id_path(uid) if known else entry.rpartition("::")[2])
    return list(map(_remapped, used))


def _remapped(path: str) -> str:
    remap = ConfigFile()
    return str(remap.get_value("remap", "path")) if remap.load(f"{path}.remap") == OK else path


def _notices() -> dict[str, str]:
    """Return the project's own licence files, and the notices that are built into the engine."""
    lines = [Engine.get_license_text()]
    for component in Engine.get_copyright_info():
        lines.append(f"\n== {component['name']}")
        for part in component["parts"]:
            lines += [*(f"Copyright {holder}" for holder in part["copyright"]), part["license"]]
    lines += [f"\n== {name}\n{text}" for name, text in Engine.get_license_info().items()]
    own = [
        path
        for name in ("LICEN[CS]E*", "COPYING*", "NOTICE*")
        for path in sorted(_file("res://").glob(name))
    ]
    return {
        "godot.txt": "\n".join(lines),
        **{path.name: path.read_text("utf-8", "replace") for path in own if path.is_file()},
    }
