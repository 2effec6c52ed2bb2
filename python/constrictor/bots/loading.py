"""Finds the bot in a user's own Python file."""

from pathlib import Path

from constrictor.bots.bot import Bot
from constrictor.bots.guarded_bot import check_declaration
from constrictor.mods.faults import ModError
from constrictor.mods.files import run_file, subclasses_in


def load_bot(path: Path) -> type[Bot]:
    """Run a file afresh, and return its bot. Classes that the bot builds on do not count.

    Raises `ModError`.
    """
    module = run_file(path)
    classes = subclasses_in(module, Bot)
    bases = {base for own in classes for base in own.__mro__[1:]}
    bots = [own for own in classes if own not in bases and not own.__name__.startswith("_")]
    if not bots:
        raise ModError(f"{module.__file__}: has no bot; add a subclass of Bot with an act method")
    if len(bots) > 1:
        names = ", ".join(bot.__name__ for bot in bots)
        raise ModError(f"{module.__file__}: has several bots ({names}); give each a file")
    check_declaration(bots[0])
    return bots[0]
