"""Tells VS Code, PyCharm and any editor that runs Pyright where a project's modules are.

What differs between computers goes in files that each build rewrites. The others are the user's
once they exist, and are never touched again.
"""

import json
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import quoteattr

from godot_bridge.runtime_record import read_record

_DEBUG_PORT = 5678  # As in godot_bridge/engine/debugging.py.
_PYRIGHT_PATHS = "addons/python/bin/pyright.json"
_PYCHARM_MODULE = ".idea/godot_python.iml"
_ATTACH = {
    "name": "Attach to Godot",
    "type": "debugpy",
    "request": "attach",
    "connect": {"host": "127.0.0.1", "port": _DEBUG_PORT},
}
_MODULES_XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<project version="4">
  <component name="ProjectModuleManager">
    <modules>
      <module fileurl="file://$PROJECT_DIR$/{_PYCHARM_MODULE}" filepath="$PROJECT_DIR$/{_PYCHARM_MODULE}" />
    </modules>
  </component>
</project>
"""  # noqa: E501
_MODULE_XML = """<?xml version="1.0" encoding="UTF-8"?>
<module type="PYTHON_MODULE" version="4">
  <component name="NewModuleRootManager">
    <content url="file://$MODULE_DIR$">
{folders}
      <excludeFolder url="file://$MODULE_DIR$/.godot" />
    </content>
    <orderEntry type="inheritedJdk" />
    <orderEntry type="sourceFolder" forTests="false" />
    <orderEntry type="library" name="godot_packages" level="project" />
  </component>
</module>
"""
_LIBRARY_XML = """<component name="libraryTable">
  <library name="godot_packages" type="python">
    <CLASSES>{roots}</CLASSES>
  </library>
</component>
"""


def configure(addon: Path) -> None:
    """Call this once bin/runtime.cfg has been written."""
    project = addon.resolve().parents[1]
    sites = [path for key, path in read_record(str(addon / "bin")) if key == "site"]
    paths = {
        "extraPaths": [*(f"../../../{folder}" for folder in _source_folders(project)), *sites],
        "pythonVersion": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    _write(project / _PYRIGHT_PATHS, _json(paths))
    for name, text in _starting_files(project).items():
        _write(project / name, text)
    if (project / _PYCHARM_MODULE).exists():
        urls = (quoteattr(f"file://{Path(site).as_posix()}") for site in sites)
        roots = "".join(f"<root url={url} />" for url in urls)
        _write(project / ".idea/libraries/godot_packages.xml", _LIBRARY_XML.format(roots=roots))
        if not (ignored := project / ".idea/libraries/.gitignore").exists():
            _write(ignored, "/.gitignore\n/godot_packages.xml\n")  # Its paths are this computer's.


def _source_folders(project: Path) -> list[str]:
    brought = (path.relative_to(project).as_posix() for path in project.glob("addons/*/python"))
    return ["addons/python/bin/stubs", "addons/python", "python", *sorted(brought), "."]


def _starting_files(project: Path) -> dict[str, str]:
    """Return those for the tools that the project has not set up in its own way."""
    files = {}
    if not _configures_pyright(project):
        files["pyrightconfig.json"] = _json({"extends": _PYRIGHT_PATHS})
    if not (project / ".vscode/launch.json").exists():
        files[".vscode/launch.json"] = _json({"version": "0.2.0", "configurations": [_ATTACH]})
    if not (project / ".idea").exists():
        folders = "\n".join(
            f'      <sourceFolder url="file://$MODULE_DIR$/{folder}" isTestSource="false" />'
            for folder in _source_folders(project)
            if folder != "."
        )
        files[".idea/modules.xml"] = _MODULES_XML
        files[_PYCHARM_MODULE] = _MODULE_XML.format(folders=folders)
    return files


def _configures_pyright(project: Path) -> bool:
    with suppress(OSError, ValueError):
        text = (project / "pyproject.toml").read_text("utf-8-sig")
        if {"pyright", "basedpyright"} & tomllib.loads(text).get("tool", {}).keys():
            return True
    return (project / "pyrightconfig.json").exists()


def _json(data: object) -> str:
    return json.dumps(data, indent=2) + "\n"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8", "surrogateescape")
