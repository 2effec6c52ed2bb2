"""Open and save scenes, resources and project.godot in the real editor, until nothing changes.

    python3 tools/resave.py [FILE ...]

Run it after writing such a file by hand, so that the next save in the editor is an empty diff.
With no FILE it does them all. A scene that would lose a value is named and left alone.
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tools import editor
from tools.editor import PROJECT

PASSES_MAX = 4
"""A file's first save gives it an id, and the next save of each file that uses it records that."""


def every_file() -> list[Path]:
    """Return those that the editor sees."""
    found = [PROJECT / "project.godot"]
    for folder, subfolders, names in os.walk(PROJECT):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if ".gdignore" in names:
            subfolders.clear()
        else:
            found += [Path(folder, name) for name in names if name.endswith((".tscn", ".tres"))]
    return sorted(found)


def resave(files: list[Path]) -> list[Path]:
    """Run the editor once, and return the files that it changed."""
    before = [file.read_bytes() for file in files]
    paths = [f"res://{file.relative_to(PROJECT).as_posix()}" for file in files]
    if editor.run("tools.resave_in_editor", *paths):
        raise SystemExit("Not every file could be saved. The reasons are above.")
    return [file for file, old in zip(files, before, strict=True) if file.read_bytes() != old]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    known = every_file()
    files = [file.resolve() for file in parser.parse_args().files] or known
    for file in set(files) - set(known):
        parser.error(f"{file} is not a scene or a resource of this project")
    for _ in range(PASSES_MAX):
        changed = resave(files)
        if not changed:
            print(f"All {len(files)} files are as the editor saves them.")
            return 0
        print(*(f"rewrote {file.relative_to(PROJECT)}" for file in changed), sep="\n", flush=True)
    print("These change at every save. Does a tool script edit its own scene?", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
