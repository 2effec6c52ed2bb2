"""Changes to a user's folder that are made wholly or not at all, and that lose no file."""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

from .kit_files import Files
from .steps import SetupError

SET_ASIDE = ".constrictor-replaced"
"""Godot passes over a hidden folder, and git is told to."""
CLASHES_SHOWN = 10


def apply(folder: Path, files: Files, outgoing: Collection[str], edits: Files) -> Path | None:
    """Set the `outgoing` files aside, add `files`, and replace what `edits` has.

    Return the folder that has the earlier files, if there were any.
    """
    _require_room(folder, files, outgoing)
    _require_own(folder, [*outgoing, *edits])
    aside = folder / SET_ASIDE / time.strftime("%Y-%m-%d_%H-%M-%S")
    while aside.exists():
        aside = aside.with_name(f"{aside.name}+")
    try:
        with ExitStack() as undo:
            for name in outgoing:
                _move(folder / name, aside / name, undo)
            for name, data in files.items():
                _add(folder / name, data, undo)
            for name, data in edits.items():
                _move(real := (folder / name).resolve(), aside / name, undo)  # A link stays one.
                _add(real, data, undo)
                shutil.copymode(aside / name, real)
            if outgoing or edits:
                _add(folder / SET_ASIDE / ".gitignore", b"*\n", undo)
            undo.pop_all()
    except OSError as error:
        place = error.filename or folder
        raise SetupError(
            f"cannot write to {place}: {error.strerror}. Nothing was changed."
        ) from error
    _remove_emptied(folder, outgoing)
    return aside if outgoing or edits else None


def differs(path: Path, data: bytes) -> bool:
    """Git on Windows may have changed the line endings, which is no difference."""
    if not path.is_file():
        return os.path.lexists(path)
    return path.read_bytes().splitlines() != data.splitlines()


def refuse(heading: str, causes: Collection[str], cure: str) -> None:
    listed = [f"  {cause}" for cause in sorted(causes)[:CLASHES_SHOWN]]
    listed += [f"  and {len(causes) - len(listed)} more"] * (len(causes) > len(listed))
    ending = f"{cure}, and run this again. Nothing was changed."
    raise SetupError("\n".join([f"{heading}:", *listed, ending]))


def refuse_clashes(folder: Path, names: Collection[str]) -> None:
    refuse(f"these are in the way in {folder}", names, "Move or delete them")


def _require_room(folder: Path, files: Files, outgoing: Collection[str]) -> None:
    clashes = [name for name in files.keys() - outgoing if differs(folder / name, files[name])]
    places = {parent for name in files for parent in (folder / name).parents}
    clashes += [str(place) for place in places if os.path.lexists(place) and not place.is_dir()]
    if clashes:
        refuse_clashes(folder, clashes)


def _require_own(folder: Path, names: Collection[str]) -> None:
    """Other projects may share what lies outside this one."""
    if shared := [name for name in names if not (folder / name).resolve().is_relative_to(folder)]:
        refuse(
            "these must change, and a link leads out of the project to them", shared, "Unlink them"
        )


def _move(path: Path, to: Path, undo: ExitStack) -> None:
    _make_folder(to.parent, undo)
    undo.callback(path.rename(to).rename, path)


def _add(path: Path, data: bytes, undo: ExitStack) -> None:
    _make_folder(path.parent, undo)
    if not path.exists():
        with path.open("xb") as file:
            undo.callback(path.unlink)
            file.write(data)


def _make_folder(path: Path, undo: ExitStack) -> None:
    if not path.exists():
        _make_folder(path.parent, undo)
        path.mkdir()
        undo.callback(path.rmdir)


def _remove_emptied(folder: Path, names: Collection[str]) -> None:
    for place in sorted(_folders_of(folder, names), reverse=True):
        if os.listdir(place) == ["__pycache__"]:
            shutil.rmtree(place / "__pycache__")
        if not (os.listdir(place) or place.is_symlink()):
            place.rmdir()


def _folders_of(folder: Path, names: Collection[str]) -> set[Path]:
    return {folder / parent for name in names for parent in Path(name).parents[:-1]}
