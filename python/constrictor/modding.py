"""All that a mod needs, in one place. docs/modding.md explains it."""

from constrictor.bots.bot import Action, Bot
from constrictor.bots.sightings import Enemy, Item
from constrictor.bots.skill import SKILLS, Skill
from constrictor.bots.standard.standard_bot import StandardBot
from constrictor.bots.view import BotView
from constrictor.config.rules import Contest, Rules
from constrictor.core.limits import NOBODY
from constrictor.core.schema import ValidationError, Within
from constrictor.core.ticks import ticks_in
from constrictor.match.modes import Deathmatch, KingOfTheHill, Mode, Royale
from constrictor.match.modes.scored import ScoredMode, ScoredSettings
from constrictor.match.state import PendingDamage, State
from constrictor.shared.commands import (
    AIM,
    BANDAGE,
    CROUCH,
    DROP,
    FIRE,
    FRAG,
    HEAL,
    JUMP,
    MELEE,
    RELOAD,
    SMOKE,
    SPRINT,
    USE,
)
from constrictor.shared.entities import Entity
from constrictor.shared.events import Casualty, Damaged, Spawned, TeamChanged, point
from constrictor.shared.mode_info import ModeInfo
from constrictor.shared.traits import Traits
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Ints
from constrictor_kit.timed import Point, microseconds

__all__ = [
    "AIM",
    "BANDAGE",
    "CROUCH",
    "DROP",
    "FIRE",
    "FRAG",
    "HEAL",
    "JUMP",
    "MELEE",
    "NOBODY",
    "RELOAD",
    "SKILLS",
    "SMOKE",
    "SPRINT",
    "USE",
    "Action",
    "Bot",
    "BotView",
    "Casualty",
    "Contest",
    "Damaged",
    "Deathmatch",
    "Enemy",
    "Entity",
    "Ints",
    "Item",
    "KingOfTheHill",
    "Layout",
    "Mode",
    "ModeInfo",
    "PendingDamage",
    "Point",
    "Royale",
    "Rules",
    "ScoredMode",
    "ScoredSettings",
    "Skill",
    "Spawned",
    "StandardBot",
    "State",
    "TeamChanged",
    "Traits",
    "ValidationError",
    "Within",
    "microseconds",
    "point",
    "ticks_in",
]
