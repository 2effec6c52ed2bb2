"""Make the Godot project ready to run: build its binding and import its assets when they change."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import (
    cache,
    compiler,
    editor_output,
    engine,
    environments,
    host,
    installed,
    interpreter,
    loops,
)
from .engine import Engine
from .steps import SetupError, run, say, step

_BINDING_SUFFIXES = {".c", ".h", ".py", ".pyi", ".gdextension"}
_IMPORTED_SUFFIXES = {
    *(".bmp", ".dds", ".exr", ".hdr", ".jpeg", ".jpg", ".png", ".svg", ".tga", ".webp"),
    *(".bin", ".blend", ".dae", ".fbx", ".glb", ".gltf", ".obj"),
    *(".mp3", ".ogg", ".wav", ".fnt", ".otf", ".ttf", ".woff", ".woff2", ".csv", ".glsl"),
    *(".import", ".res", ".scn"),
}
# A run looks up ids and global classes in tables that only an import fills.
_DECLARATION = {
    ".uid": re.compile(rb"uid://\w+"),
    ".tscn": re.compile(rb"\A[^\n]*?(uid://\w+)"),
    ".tres": re.compile(rb"\A[^\n]*?(uid://\w+)"),
    ".gd": re.compile(rb"\bclass_name\s+\w+"),
    ".py": re.compile(rb"(?s)exposed\([^)]*\bglobal_name\b.*?\bclass\s[^:]*"),
}
_WRITE_RECORD = """
import pathlib, sys
addon, libpython = map(pathlib.Path, sys.argv[1:])
sys.path.insert(0, str(addon))
from godot_bridge.runtime_record import RECORD_FILE_NAME, format_record
from godot_build import editors
from godot_build.toolchain import describe_runtime
draft = addon / "bin/record.draft"
draft.write_text(format_record(describe_runtime(libpython)), "utf-8", "surrogateescape")
draft.replace(addon / "bin" / RECORD_FILE_NAME)
editors.configure(addon)
"""


@dataclass(frozen=True)
class Product:
    """Something made inside the project, with a stamp that says what it was made from."""

    stamp: Path
    inputs: Callable[[], str]
    make: Callable[[], None]

    def is_current(self) -> bool:
        try:
            return self.stamp.read_text() == self.inputs()
        except FileNotFoundError:
            return False


def locate() -> Path:
    """Return the folder with project.godot. Every other module is told it, and assumes no more."""
    if installed.is_wheel():
        return installed.project_copy().ensure()
    root = Path(__file__).resolve().parents[2]
    if not (root / "project.godot").exists():
        raise SetupError(f"{root} holds no project.godot. Use run.py in a clone of the project.")
    return root


def prepare(root: Path, *, with_maps: bool = False) -> Engine:
    """Do whatever part of set-up is still to do. What can fail at once goes first.

    Without `with_maps`, each map is left to be baked when it is first played.
    """
    if any(root.glob("addons/python/bin/*/runtime.cfg")):
        raise SetupError(
            f"the add-on has been unzipped into {root}, so open it in Godot: it needs no set-up.\n"
            "To use the launcher in its place, run `constrictor new` on that folder."
        )
    interpreter.require_obtainable(interpreter.installed_parts())
    found = engine.find()
    environments.ensure(root, "game")  # Before the engine, which is twenty times its size.
    godot = found or engine.ensure()
    if caveat := godot.caveat():
        say(f"constrictor: {caveat}")
    products = [binding(root, godot), runtime_record(root), imported_assets(root, godot)]
    if loops.are_in(root):
        products.append(compiled_loops(root, godot, retries=with_maps))
    for product in [*products, baked_maps(root, godot)] if with_maps else products:
        _bring_up_to_date(root, product)
    return godot


def use_packages(root: Path) -> None:
    """Install the project's packages, and point the binding at them if it has been built."""
    environments.ensure(root, "game")
    if (root / "addons/python/bin/inputs.stamp").exists():
        _bring_up_to_date(root, runtime_record(root))


def _bring_up_to_date(root: Path, product: Product) -> None:
    if not product.is_current():
        with cache.locked(root / ".godot/constrictor.lock"):
            if not product.is_current():
                product.stamp.unlink(missing_ok=True)
                product.make()


def binding(root: Path, godot: Engine) -> Product:
    addon = root / "addons/python"
    stamp = addon / "bin/inputs.stamp"
    python = host.environment_python(environments.entry(root, "game").path)

    def inputs() -> str:
        sources = [
            (str(path), path.read_bytes())
            for path in sorted(addon.rglob("*"))
            if path.suffix in _BINDING_SUFFIXES and not path.is_relative_to(stamp.parent)
        ]
        base = str(interpreter.executable()), sys.version, interpreter.installed_parts()
        return cache.fingerprint(godot.version, base, sources)

    def is_registered() -> bool:
        return (root / ".godot/extension_list.cfg").exists()

    def make() -> None:
        built_from, parts = inputs(), interpreter.ensure_parts()
        command = [
            *(str(python), str(addon / "tools/build.py"), f"--godot={godot.executable}"),
            f"--cc={host.join_words(compiler.ensure(root))}",
            f"--libpython={parts.libpython}",
            *(f"--include={folder}" for folder in parts.include_folders),
        ]
        with step("building the Python binding"):
            run(command, "could not build the Python binding", variables=tool_variables(godot))
        stamp.write_text(built_from)

    return Product(stamp, lambda: inputs() if is_registered() else "unregistered", make)


def runtime_record(root: Path) -> Product:
    """Tells the binding where the packages are, so that changing those compiles nothing."""
    addon = root / "addons/python"
    stamp = addon / "bin/record.stamp"
    python = host.environment_python(environments.entry(root, "game").path)

    def inputs() -> str:
        return cache.fingerprint(str(python), (addon / "bin/inputs.stamp").read_text())

    def make() -> None:
        libpython = str(interpreter.ensure_parts().libpython)
        run([python, "-Ic", _WRITE_RECORD, addon, libpython], "could not record the packages")
        stamp.write_text(inputs())

    return Product(stamp, inputs, make)


def compiled_loops(root: Path, godot: Engine, *, retries: bool = False) -> Product:
    """Without `retries`, what could not be compiled is left until its source changes."""
    stamp, folder = root / ".godot/loops.stamp", root / "python" / loops.PLACE

    def inputs() -> str:
        sources = [(str(path), path.read_bytes()) for path in sorted(root.glob("python/**/*.py"))]
        binding = (root / "addons/python/bin/inputs.stamp").read_text()
        return cache.fingerprint(sources, binding, (folder / loops.RECORD).exists())

    def make() -> None:
        loops.install(root, loops.Toolchain.own(root), folder, tool_variables(godot))
        stamp.write_text(inputs())

    if retries and not (folder / loops.RECORD).exists():
        stamp.unlink(missing_ok=True)
    return Product(stamp, inputs, make)


def imported_assets(root: Path, godot: Engine) -> Product:
    """Scripts, shaders and scenes load from source, so an edit to one needs no import."""
    stamp = root / ".godot/imported.stamp"

    def inputs() -> str:
        return cache.fingerprint(godot.version, sorted(_import_inputs(root)))

    def make() -> None:
        variables = tool_variables(godot)
        command = [str(godot.executable), "--path", str(root), "--headless", "--import"]
        with step("importing the project"):
            said = run(command, "could not import the project", variables=variables)
            for kind, text in editor_output.messages(said):
                say(f"  {kind}: {text}")
        stamp.write_text(inputs())  # Read afterwards: the import itself writes .uid and .import.

    return Product(stamp, inputs, make)


def baked_maps(root: Path, godot: Engine) -> Product:
    stamp = root / ".godot/baked.stamp"

    def inputs() -> str:
        folders = root / "scenes/maps", root / "scripts/maps", root / "python/constrictor/maps"
        files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        sources = [(str(f), f.stat().st_mtime_ns) for f in sorted(files) if f.suffix != ".pyc"]
        scenes = {path.stem for path in folders[0].glob("*.tscn")}  # Map files come and go.
        bakes = [
            b for b in cache.folder().glob("maps/*.bake") if b.stem.rpartition("-")[0] in scenes
        ]
        return cache.fingerprint(sources, sorted(map(str, bakes)))

    def make() -> None:
        command = [str(godot.executable), "--path", str(root), "--headless", "--", "bake"]
        with step("baking the maps"):
            run(command, "could not bake the maps", variables=tool_variables(godot))
        stamp.write_text(inputs())

    return Product(stamp, inputs, make)


def tool_variables(godot: Engine) -> dict[str, str]:
    """Keep what the editor and the compiler write for themselves inside our cache."""
    home = cache.folder() / "tools"
    zig = {"ZIG_GLOBAL_CACHE_DIR": str(home / "zig")}
    return godot.variables() | host.private_editor_variables(home) | zig


def _import_inputs(root: Path) -> Iterator[tuple[str, str]]:
    for folder, subfolders, names in os.walk(root):
        # The folders that the engine passes over.
        if ".gdignore" in names or ("project.godot" in names and Path(folder) != root):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names):
            suffix = path.suffix.lower()
            if suffix in _IMPORTED_SUFFIXES and path.is_file():
                status = path.stat()
                yield str(path), f"{status.st_size} {status.st_mtime_ns}"
            elif suffix in _DECLARATION and path.is_file():
                for declared in _DECLARATION[suffix].findall(path.read_bytes()):
                    yield str(path), repr(declared)
