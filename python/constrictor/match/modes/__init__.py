"""The built-in modes. Each is one file, written as a mod is: see docs/modding.md."""

from constrictor.match.modes.base import Mode
from constrictor.match.modes.deathmatch import Deathmatch
from constrictor.match.modes.hill import KingOfTheHill
from constrictor.match.modes.practice import Practice
from constrictor.match.modes.royale import Royale

MODES: dict[str, type[Mode]] = {
    mode.name: mode for mode in (Royale, KingOfTheHill, Deathmatch, Practice)
}

__all__ = ["MODES", "Deathmatch", "KingOfTheHill", "Mode", "Practice", "Royale"]
