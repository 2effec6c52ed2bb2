"""Puts the compiled loops to use, if they were made from the source as it now stands."""

import functools
import hashlib
import importlib.util
import json
from pathlib import Path

import constrictor
from constrictor.loops import LOOPS

MODULE_NAME = "constrictor_loops"
RECORD_NAME = "loops.json"
"""Names the library, and holds the digest of each source file that can have shaped it."""
SOURCES = Path(constrictor.__file__).parents[1]
FOLDER = SOURCES / "constrictor/__pycache__"


@functools.cache
def use_compiled(folder: Path = FOLDER) -> str | None:
    """Return None, or else why the loops go on running as Python."""
    try:
        record = json.loads((folder / RECORD_NAME).read_bytes())
        for name, digest in record["sources"].items():
            if digest_of(SOURCES / name) != digest:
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


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
