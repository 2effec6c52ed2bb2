"""Runs a player's mods, to tell the Host menu which modes they offer."""

from collections.abc import Iterable
from pathlib import Path

from constrictor.match.mod_loading import load_mod
from constrictor.match.modes import MODES, Mode
from constrictor.mods.faults import ModError
from constrictor.mods.files import mods_in
from constrictor.shared.mode_info import ModeListing


def listing_of(mode: type[Mode], mod: Path | None = None) -> ModeListing:
    return ModeListing(mode.name, mode.title, mode.default_map, mode.rules_table, mod)


def list_mods(folders: Iterable[Path]) -> tuple[list[ModeListing], list[str]]:
    """Return their modes, and a complaint for each mod that is left out."""
    listings, complaints = {}, []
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
                    listings[mode.name] = listing_of(mode, path)  # A later folder's copy wins.
            except ModError as error:
                complaints.append(str(error))
    return list(listings.values()), complaints
