"""Puts the compiled loops to use, if they were made from the source as it now stands."""

import functools
import hashlib
import importlib.util
import json
import sys
from pathlib import Path

import constrictor
from constrictor.loops import LOOPS

MODULE_NAME = "constrictor_loops"
RECORD_NAME = "loops.json"
"""Names the library, and holds the digest of each source file that can have shaped it."""
_SOURCES = Path(constrictor.__file__).parents[1]
FOLDER = _SOURCES / "constrictor/__pycache__"


@functools.cache
def use_compiled(folder: Path = FOLDER) -> str | None:
    """Return None, or else why the loops go on running as Python."""
    try:
        record = json.loads((folder / RECORD_NAME).read_bytes())
        for name, digest in record["sources"].items():
            if _digest(_SOURCES / name) != digest:
                return f"{name} has changed since they were compiled"
        spec = importlib.util.spec_from_file_location(MODULE_NAME, folder / record["library"])
        assert spec and spec.loader
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    except FileNotFoundError:
        return "they have not been compiled"
    except (OSError, ImportError, ValueError) as error:
        return f"their library cannot be loaded: {error}"
    for name, function in module.LOOPS.items():
        LOOPS[name].compiled = function
    return None


def write_source(folder: Path) -> None:
    """Write what set-up compiles, and the record, which it completes."""
    from constrictor.loops.translation import translate

    for path in sorted(_SOURCES.glob("constrictor/**/*.py")):
        if b"\n@loop" in path.read_bytes():
            __import__(".".join(path.relative_to(_SOURCES).with_suffix("").parts))
    (folder / f"{MODULE_NAME}.pyx").write_text(translate(LOOPS), "utf-8")
    files = (Path(getattr(module, "__file__", None) or "") for module in sys.modules.values())
    ours = sorted(file for file in files if file.is_relative_to(_SOURCES))
    sources = {file.relative_to(_SOURCES).as_posix(): _digest(file) for file in ours}
    (folder / RECORD_NAME).write_text(json.dumps({"sources": sources}), "utf-8")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
