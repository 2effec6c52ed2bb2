"""Writes into a folder what set-up compiles the loops from, and the record that it completes."""

import json
import sys
from pathlib import Path

# Between them, these import every module that has a loop.
import constrictor.maps.contacts
import constrictor.maps.ray_batches
import constrictor.server.host  # noqa: F401
from constrictor.loops import LOOPS
from constrictor.loops.library import MODULE_NAME, RECORD_NAME, SOURCES, digest_of
from constrictor.loops.translation import Untranslatable, translate


def write_source(folder: Path) -> None:
    (folder / f"{MODULE_NAME}.pyx").write_text(translate(LOOPS), "utf-8")
    files = (Path(getattr(module, "__file__", None) or "") for module in sys.modules.values())
    ours = sorted(file for file in files if file.is_relative_to(SOURCES))
    sources = {file.relative_to(SOURCES).as_posix(): digest_of(file) for file in ours}
    (folder / RECORD_NAME).write_text(json.dumps({"sources": sources}), "utf-8")


if __name__ == "__main__":
    try:
        write_source(Path(sys.argv[1]))
    except Untranslatable as refusal:
        sys.exit(str(refusal))
