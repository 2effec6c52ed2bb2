"""A tournament's entrants, and the bot that each stands for."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from constrictor.bots.bot import Bot
from constrictor.bots.loading import load_bot
from constrictor.bots.standard.levels import LEVELS
from constrictor.bots.view import BotView
from constrictor.mods.faults import ModError
from constrictor.mods.files import source_of

_STEM_CHARS_MAX = 16
"""Leaves room in a player's name for the entrant's number and the copy's."""


class Contender(NamedTuple):
    name: str
    source: str
    """A built-in level, or a file's path."""
    digest: str = ""
    """Of the file, as it was entered."""


class StillBot(Bot):
    """Stands in for one that cannot be run."""

    def act(self, view: BotView) -> None:
        return None


def enter(entrants: Sequence[str | Path]) -> list[Contender]:
    """Try each file, and give each entrant a name of its own. Raises `ModError`."""
    contenders, seen = [], Counter[str]()
    for entrant in entrants:
        name = entrant if isinstance(entrant, str) else load_bot(entrant).__name__
        seen[stem := name[:_STEM_CHARS_MAX].casefold()] += 1
        name = f"{name[:_STEM_CHARS_MAX]}#{seen[stem]}" if seen[stem] > 1 else name
        contenders.append(Contender(name, str(entrant), _digest_of(str(entrant))))
    return sorted(contenders)  # So that their order on the command line changes nothing.


def bot_of(source: str) -> type[Bot]:
    """Run a file afresh. Raises `ModError`."""
    return LEVELS.get(source) or load_bot(Path(source))


def is_as_entered(contender: Contender) -> bool:
    try:
        return _digest_of(contender.source) == contender.digest
    except ModError:
        return False


def _digest_of(source: str) -> str:
    """Raises `ModError`."""
    if source in LEVELS:
        return ""
    files = sorted(path.rglob("*.py")) if (path := Path(source)).is_dir() else [path]
    return hashlib.sha256(b"\0".join(map(source_of, files))).hexdigest()
