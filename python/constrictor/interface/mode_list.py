"""The modes that the Host menu offers: the built-in ones, and those of the player's mods."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from constrictor.match.mod_loading import load_mod, mods_in
from constrictor.match.mode_faults import ModError
from constrictor.match.modes import MODES, Mode


class ModeChoice(NamedTuple):
    mode: type[Mode]
    mod: Path | None = None


def offered_modes(folders: Iterable[Path]) -> tuple[list[ModeChoice], list[str]]:
    """Return the modes, and a complaint for each mod that is left out."""
    offers, complaints = {name: ModeChoice(mode) for name, mode in MODES.items()}, []
    for folder in filter(Path.is_dir, folders):
        try:
            paths = mods_in(folder)
        except ModError as error:
            complaints.append(str(error))
            continue
        for path in paths:
            try:
                for mode in load_mod(path):
                    if mode.name in MODES:
                        raise ModError(f"{path}: there is already a mode called {mode.name}")
                    offers[mode.name] = ModeChoice(mode, path)  # A later folder's copy wins.
            except ModError as error:
                complaints.append(str(error))
    return list(offers.values()), complaints
