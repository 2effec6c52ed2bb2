"""Writes into a folder what set-up compiles the loops from, and the record that it completes."""

import json
import sys
from pathlib import Path

# Between them, these import every module that has a loop.
import constrictor.maps.contacts
import constrictor.maps.ray_batches
import constrictor.maps.walkways
import constrictor.server.host  # noqa: F401
from constrictor.loops import LOOPS
from constrictor.loops.library import MODULE_NAME, RECORD_NAME, record_of
from constrictor.loops.translation import Untranslatable, translate


def write_source(folder: Path) -> None:
    reads: set[tuple[str, str]] = set()
    (folder / f"{MODULE_NAME}.pyx").write_text(translate(LOOPS, reads), "utf-8")
    (folder / RECORD_NAME).write_text(json.dumps(record_of(reads)), "utf-8")


if __name__ == "__main__":
    try:
        write_source(Path(sys.argv[1]))
    except Untranslatable as refusal:
        sys.exit(str(refusal))
