"""Makes one system's folder of the add-on, for `constrictor addon`. It needs no engine.

The folder is laid out as a build is. The editor runs on it, and exports copy from it.
"""

import importlib.metadata
import json
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path

from godot_export import declared, interpreter, licences
from godot_export.build import Build, copy_files, relative_path
from godot_export.runtime import DESCRIPTION_FILE_NAME, Runtime

_UNUSED = ("jedi/third_party/typeshed/stubs/", "jedi/third_party/django-stubs/")
"""Thousands of stubs, for packages that the add-on does not have."""


def main() -> None:
    description, system, folder = sys.argv[1:]
    assemble(Runtime.read(Path(description)), system, Path(folder))


def assemble(runtime: Runtime, system: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    build = Build(system, engine=folder / "none", starter=folder / "starter.exe", folder=folder)
    build.claim()
    packages = importlib.metadata.distributions(path=list(map(str, runtime.sites)))
    files = declared.files_of(packages, with_stubs=True)
    used = {place: file for place, file in files.items() if not place.startswith(_UNUSED)}
    copy_files(used, build.packages)
    interpreter.carry_python(build, runtime, {"package": folder.parents[1]})
    copy_files({runtime.loader.name: runtime.loader}, folder)
    if runtime.starter:
        shutil.copyfile(runtime.starter, build.starter)
    licences.write(build.licences, {}, runtime.notices, {}, build.packages)
    carried = replace(
        runtime,
        parts={place: build.python / place for place in runtime.parts},
        sites=[build.packages],
        core=build.libraries / runtime.core.name,
        loader=folder / runtime.loader.name,
        starter=runtime.starter and build.starter,
        bytecode_compiler=None,
        notices={what: build.licences / licences.place_of(what) for what in runtime.notices},
    )
    text = json.dumps(asdict(carried), default=lambda path: relative_path(path, folder), indent=1)
    (folder / DESCRIPTION_FILE_NAME).write_text(text, "utf-8", newline="\n")
