"""Exports for each other system link the binding, and lack nothing that their programs ask for.

Nothing here runs them. The editor, the plugin, Python and the wheels are real; the template is a
stand-in, since Godot's own are not to be had everywhere. tests/wine plays a real one.
"""

import json
import os
import plistlib
import re
import shutil
import struct
import zipfile
from pathlib import Path

import pytest

from constrictor_launcher import engine, environments, exporting, loops, project, steps, targets
from support.builds import EXPORT_TIMEOUT_S
from support.processes import ROOT
from tools.pythons.links import is_native, linked_by

pytestmark = pytest.mark.timeout(EXPORT_TIMEOUT_S + 300)
PROJECT = """
config_version=5
[application]
config/name="Small Game"
config/icon="res://icon.svg"
[rendering]
textures/vram_compression/import_s3tc_bptc=true
textures/vram_compression/import_etc2_astc=true
"""
INFO = {"CFBundleExecutable": "$binary", "CFBundleIdentifier": "$bundle_identifier"}
PART_OF_WINDOWS = re.compile(
    r"api-ms-win-.*|(advapi32|bcrypt|bcryptprimitives|crypt32|iphlpapi|kernel32|ntdll|ole32"
    r"|oleaut32|propsys|rpcrt4|shell32|user32|version|winmm|ws2_32)\.dll"
)
NO_RESOURCES = 'const char resources[16] __attribute__((section(".rsrc"), used)) = {0};\n'
"""An empty table, which the editor fills in."""
ICONS = 14
"""The kind of resource."""


@pytest.fixture
def export(tmp_path, monkeypatch):
    """A small project with the game's own presets, and a way to export its game."""
    root, godot = tmp_path / "project", engine.find()
    for part in ("addons/python", "launcher", "python"):
        shutil.copytree(ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "packages.lock", "scenes/icon.svg"):
        shutil.copy(ROOT / name, root)
    (root / "project.godot").write_text(PROJECT)
    (root / "rays.py").write_text("import embreex  # Declared, but only for Linux.\n")
    (root / "shop.py").write_text("PRICES = __file__.replace('shop.py', 'prices.txt')\n")
    (root / "prices.txt").write_text("3")
    (root / ".godot").mkdir()
    shutil.copy(ROOT / ".godot/extension_list.cfg", root / ".godot")
    presets = re.sub(r"(?m)^python/.*", "", (ROOT / "export_presets.cfg").read_text())
    (root / "export_presets.cfg").write_text(presets.replace("server=true", "server=false"))
    monkeypatch.setattr(project, "prepare", lambda root: godot)

    def run(system, template):
        exporting.export(root, tmp_path / "out", system, template, zipped=system == "macos")
        return tmp_path / "out/game"

    return run


def stand_in(system: str, path: Path, more_source: str = "") -> Path:
    source = path.with_name("engine.c")
    source.write_text(more_source + "int main(void) { return 0; }\n")
    zig = [environments.ensure(ROOT, "compiler"), "-m", "ziglang", "cc", "-O2", "-s"]
    command = [*zig, "-target", targets.named(system).zig, source, "-o", path]
    steps.run(command, "no stand-in", variables=project.tool_variables(engine.find()))
    return path


def assert_the_record_leads_to_files(folder: Path) -> None:
    record = dict(line.split("=") for line in (folder / "runtime.cfg").read_text().splitlines())
    assert [place for place in record.values() if not (folder / place).exists()] == []
    assert (folder / json.loads((folder / "runtime/start.json").read_text())["engine"]).is_file()
    assert (folder / record["data"] / "prices.txt").read_text() == "3"
    index = (folder / "licences/README.txt").read_text()
    assert "python 3." in index and "numpy" in index and "no notice" not in index
    assert "cryptography" in index and list(folder.glob("runtime/packages/_cffi_backend.*"))
    assert list(folder.glob("runtime/packages/msgpack/__pycache__/__init__.*.pyc"))
    assert (folder / "runtime/packages/numpy/__init__.pyc").is_file()
    compiled = folder / "runtime/packages" / loops.PLACE
    assert is_native(compiled / json.loads((compiled / loops.RECORD).read_text())["library"])


def test_a_windows_build(export, tmp_path):
    build = export("windows", stand_in("windows", tmp_path / "engine.exe", NO_RESOURCES))
    assert [path.name for path in build.glob("*.exe")] == ["constrictor.exe"]
    assert_the_record_leads_to_files(build)
    assert "mingw-w64 project" in (build / "licences/python/mingw-w64/COPYING").read_text()

    programs = [path for path in build.rglob("*") if is_native(path)]
    assert {"python_core.dll", "python_loader.dll"} <= {path.name for path in programs}
    everywhere = [build / "runtime/python", *build.glob("runtime/packages/*.libs")]
    for program in programs:
        found = {path.name.lower() for at in (*everywhere, program.parent) for path in at.iterdir()}
        asked = {name.lower() for name in linked_by(program)} - found
        assert [name for name in asked if not PART_OF_WINDOWS.fullmatch(name)] == [], program

    import pefile  # `linked_by` has made it importable.

    with pefile.PE(build / "constrictor.exe") as starter:
        assert starter.OPTIONAL_HEADER.Subsystem == 2, "it would open a console"
        assert ICONS in [entry.id for entry in starter.DIRECTORY_ENTRY_RESOURCE.entries]
        assert starter.FileInfo[0][0].StringTable[0].entries[b"ProductName"] == b"Constrictor"


def test_a_macos_build(export, tmp_path):
    with zipfile.ZipFile(tmp_path / "macos.zip", "w") as template:
        contents, binary = "macos_template.app/Contents", stand_in("macos", tmp_path / "engine")
        template.write(binary, f"{contents}/MacOS/godot_macos_release.universal")
        template.writestr(f"{contents}/Info.plist", plistlib.dumps(INFO))
        template.writestr(f"{contents}/Resources/icon.icns", "the editor replaces this")
    build = export("macos", tmp_path / "macos.zip")
    contents = build / "constrictor.app/Contents"
    assert_the_record_leads_to_files(contents / "Resources")
    assert [path.name for path in (contents / "Frameworks").iterdir()] == ["python_loader.dylib"]
    assert (contents / "Resources/icon.icns").read_bytes().startswith(b"icns")

    programs = [path for path in contents.rglob("*") if is_native(path)]
    assert "python_core.dylib" in {path.name for path in programs}
    for program in programs:
        assert [name for name in linked_by(program) if not is_found(name, program)] == [], program
    assert_the_core_finds_its_symbols(contents / "Resources/runtime")

    sealed = plistlib.loads((contents / "_CodeSignature/CodeResources").read_bytes())["files2"]
    files = [path for path in (contents / "Resources").rglob("*") if path.is_file()]
    assert {path.relative_to(contents).as_posix() for path in files} <= set(sealed)
    with zipfile.ZipFile(next(build.parent.glob("*-game-macos-arm64.zip"))) as archive:
        runnable = {Path(e.filename).name for e in archive.filelist if e.external_attr >> 16 & 0o1}
    assert {"constrictor", "start", "Small Game"} <= runnable and "os.pyc" not in runnable


def load_commands(program: Path) -> list[tuple]:
    from macholib.mach_o import CPU_TYPE_NAMES
    from macholib.MachO import MachO

    (header,) = (h for h in MachO(program).headers if CPU_TYPE_NAMES[h.header.cputype] == "ARM64")
    return [(load.get_cmd_name(), command, data) for load, command, data in header.commands]


def is_found(name: str, program: Path) -> bool:
    """As Apple's loader would look, and it runs no Arm code that is not signed."""
    commands = load_commands(program)
    assert "LC_CODE_SIGNATURE" in [kind for kind, _, _ in commands], program
    folders = [data.rstrip(b"\0").decode() for kind, _, data in commands if kind == "LC_RPATH"]
    places = [name.replace("@rpath", folder) for folder in folders or [""]]
    return name.startswith(("/usr/lib/", "/System/Library/")) or any(
        os.path.isfile(place.replace("@loader_path", str(program.parent)))
        for place in places
        if place.startswith("@loader_path")
    )


def assert_the_core_finds_its_symbols(runtime: Path) -> None:
    """Its linker leaves Python's to be looked up as it loads, so a wrong one is no error there."""

    def symbols(program: Path, defined: bool) -> set[bytes]:
        table = next(command for kind, command, _ in load_commands(program) if kind == "LC_SYMTAB")
        data = program.read_bytes()
        entries = struct.iter_unpack("<IB11x", data[table.symoff :][: table.nsyms * 16])
        starts = (table.stroff + start for start, kind in entries if bool(kind & 0x0E) == defined)
        return {data[start : data.index(0, start)] for start in starts}

    libpython = next(runtime.glob("python/lib/libpython*.dylib"))
    for library in ("libraries/python_core.dylib", f"packages/{loops.PLACE}/*.so"):
        needed = symbols(next(runtime.glob(library)), defined=False)
        of_python = {name for name in needed if name.lstrip(b"_").startswith(b"Py")}
        assert of_python and of_python <= symbols(libpython, defined=True)
