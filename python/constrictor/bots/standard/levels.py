"""The built-in bot at each skill, by the names that rules and commands give them."""

from constrictor.bots.bot import Bot
from constrictor.bots.skill import SKILLS
from constrictor.bots.standard.standard_bot import StandardBot


class EasyBot(StandardBot):
    skill = SKILLS["easy"]


class HardBot(StandardBot):
    skill = SKILLS["hard"]


LEVELS: dict[str, type[Bot]] = {"easy": EasyBot, "normal": StandardBot, "hard": HardBot}


def level_for(setting: str, player: int) -> type[Bot]:
    return list(LEVELS.values())[player % len(LEVELS)] if setting == "mixed" else LEVELS[setting]
