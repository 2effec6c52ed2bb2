"""Completes each export, or removes it and says why. It knows nothing of any one game."""

import os
import platform as this_computer
import shlex
import sys
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from addons.python_export import declared, interpreter, script_checks
from addons.python_export.build import Build, ExportError
from addons.python_export.carrying import carry_runtime
from godot import (
    OS,
    PROPERTY_HINT_FILE,
    TYPE_STRING,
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

CATEGORY = "Python"
OWN_FOLDER = "res://addons/python_export/"
START_SCRIPT = "python/start_script"
TRIAL_ARGUMENTS = "python/trial_arguments"
PACKAGES_LEFT_OUT = "python/packages_left_out"
PACK_SUFFIXES = (".pck", ".zip")
"""Only a pack is wanted. For a zipped build, the editor names an executable in its own folder."""
ARCHITECTURE = {"aarch64": "arm64"}.get(this_computer.machine(), this_computer.machine())


@exposed(tool=True)
class PythonExporter(EditorExportPlugin):
    def _get_name(self) -> str:
        return "Python"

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
        if not _can_carry_to(platform):
            return {}
        overrides = {"binary_format/architecture": ARCHITECTURE}
        # The release template fails to disconnect some signals (godot#89657), and logs errors for
        # every control that leaves a container. A server has none, and wants the speed.
        is_server = self.get_export_preset().is_dedicated_server()
        for kind, name in (("debug", "debug"), ("release", "release" if is_server else "debug")):
            # Debian installs the templates beside the editor, where the editor does not look.
            template = Path(OS.get_executable_path()).with_name(f"godot-template-{name}")
            if template.is_file() and not self.get_option(f"custom_template/{kind}"):
                overrides[f"custom_template/{kind}"] = str(template)
        return overrides

    def _export_begin(self, features: list[str], is_debug: bool, path: str, flags: int) -> None:
        self._path = _file(path)
        self._packed: dict[str, str] = {}
        if self._path.suffix not in PACK_SUFFIXES:
            self._path.parent.mkdir(parents=True, exist_ok=True)

    def _export_file(self, path: str, type: str, features: list[str]) -> None:
        if path.startswith(OWN_FOLDER):
            self.skip()
        else:
            self._packed[path] = type

    def _export_end(self) -> None:
        platform = self.get_export_platform()
        try:
            self._complete(platform)
        except Exception as error:  # Whatever went wrong, the build must not pass for sound.
            known = isinstance(error, ExportError | OSError)
            for line in (str(error) if known else repr(error)).splitlines():
                platform.add_message(platform.EXPORT_MESSAGE_ERROR, CATEGORY, line)
            if DisplayServer.get_name() == "headless":
                # By itself the editor calls this "completed with warnings", and exits with 0.
                EditorInterface.get_base_control().get_tree().call_deferred("quit", 1)
            if not known:
                raise

    def _complete(self, platform: EditorExportPlatform) -> None:
        if not self._packed:
            return  # The editor gave up before it packed anything, and says why itself.
        if self._path.suffix != ".pck" and not _can_carry_to(platform):
            raise ExportError("Python can be carried only from Linux to Linux. Do not ship this.")
        if self._path.suffix in PACK_SUFFIXES:
            self._check()
            return
        build = Build.around(self._path, ARCHITECTURE)
        try:
            build.claim()
            self._check()
            if platform.get_worst_message_type() >= platform.EXPORT_MESSAGE_ERROR:
                raise ExportError("The build was removed, because of the errors above.")
            start_script = self.get_option(START_SCRIPT)
            unlicensed = carry_runtime(
                build,
                _unpacked_search_folders(),
                _file(start_script) if start_script else None,
                self.get_export_preset().is_dedicated_server(),
                _notices(),
                self._shipped(),
            )
            build.try_out(shlex.split(self.get_option(TRIAL_ARGUMENTS) or "--headless --version"))
        except BaseException:
            build.remove()
            raise
        if unlicensed:
            message = f"Add the licence notices of {', '.join(unlicensed)}: none was found."
            platform.add_message(platform.EXPORT_MESSAGE_WARNING, CATEGORY, message)

    def _shipped(self) -> list[Distribution]:
        left_out = str(self.get_option(PACKAGES_LEFT_OUT) or "").replace(",", " ").split()
        return declared.shipped(_file("res://"), interpreter.package_folders(), left_out)

    def _check(self) -> None:
        scripts = [_file(path) for path in self._packed if path.endswith(".py")]
        scripts += [path for folder in _unpacked_search_folders() for path in folder.rglob("*.py")]
        roots = [*_search_folders(), _file("res://")]
        everything = declared.shipped(roots[-1], interpreter.package_folders(), ())
        faults = script_checks.find_faults(scripts, roots, declared.module_names(everything))
        for path, kind in self._packed.items():
            if kind and not path.endswith(".py"):
                faults += [
                    f"{path} uses {used}, which is missing or left out of the export."
                    for used in _files_used_by(path)
                    if used not in self._packed
                ]
        if faults:
            raise ExportError("\n".join(faults))


def _can_carry_to(platform: EditorExportPlatform) -> bool:
    return platform.get_os_name() == "Linux" and sys.platform == "linux"


def _file(path: str) -> Path:
    """The editor takes a relative export path to start at the project."""
    project = ProjectSettings.globalize_path("res://")
    return Path(os.path.abspath(os.path.join(project, ProjectSettings.globalize_path(path))))


def _search_folders() -> list[Path]:
    return [_file(folder) for folder in ProjectSettings.get_setting("python/search_paths", [])]


def _unpacked_search_folders() -> list[Path]:
    """The editor packs nothing from a folder that it is told to ignore."""
    return [folder for folder in _search_folders() if (folder / ".gdignore").exists()]


def _files_used_by(path: str) -> list[str]:
    used = []
    for entry in ResourceLoader.get_dependencies(path):  # "PATH", or "UID::type::PATH".
        uid = ResourceUID.text_to_id(entry.partition("::")[0])
        known = ResourceUID.has_id(uid)
        used.append(ResourceUID.get_id_path(uid) if known else entry.rpartition("::")[2])
    return used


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
