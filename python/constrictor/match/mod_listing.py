"""Runs a player's mods and bots, to tell the Host menu what they offer."""

from collections.abc import Callable, Iterable
from pathlib import Path

from constrictor.bots.loading import load_bot
from constrictor.match.mod_loading import load_mod
from constrictor.match.modes import MODES, Mode
from constrictor.mods.faults import ModError
from constrictor.mods.files import mods_in
from constrictor.shared.mode_info import ModeListing


def listing_of(mode: type[Mode], mod: Path | None = None) -> ModeListing:
    return ModeListing(mode.name, mode.title, mode.default_map, mode.rules_table, mod)


def list_mods(folders: Iterable[Path]) -> tuple[list[ModeListing], list[str]]:
    """Return their modes, and a complaint for each mod that is left out."""
    listings = {}

    def take(path: Path) -> None:
        for mode in load_mod(path):
            if mode.name in MODES:
                raise ModError(f"{path}: there is already a mode called {mode.name}")
            listings[mode.name] = listing_of(mode, path)  # A later folder's copy wins.

    complaints = _try_each(folders, take)
    return list(listings.values()), complaints


def list_bots(folders: Iterable[Path]) -> tuple[dict[Path, str], list[str]]:
    """Return each file's bot's name, and a complaint for each file that is left out."""
    names: dict[Path, str] = {}
    return names, _try_each(folders, lambda path: names.update({path: load_bot(path).__name__}))


def _try_each(folders: Iterable[Path], take: Callable[[Path], None]) -> list[str]:
    complaints = []
    for folder in filter(Path.is_dir, folders):
        try:
            paths = mods_in(folder)
        except ModError as error:
            complaints.append(str(error))
            continue
        for path in paths:
            try:
                take(path)
            except ModError as error:
                complaints.append(str(error))
    return complaints
