"""What every mode can decide. Each match makes its own object, whose attributes are its state."""

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from constrictor.config.rules import Rules
from constrictor.core import schema
from constrictor.match import loot
from constrictor.match.modes.teams import form_teams
from constrictor.match.state import PendingDamage, State
from constrictor.shared.events import Casualty
from constrictor.shared.mode_info import ModeInfo
from constrictor.world.layout import Layout
from constrictor_kit.arrays import Ints


@dataclasses.dataclass(frozen=True)
class NoSettings:
    pass


class Mode:
    name: ClassVar[str] = ""
    """What `--mode` calls it."""
    title: ClassVar[str] = ""
    """What players see."""
    settings: Any = NoSettings()
    """A dataclass of defaults. A rules file changes them in its table `[modes.NAME]`."""
    default_map: ClassVar[str] = "arena"
    rules_table: ClassVar[str] = ""
    """The table of a built-in mode's settings, which is older than `[modes]`."""
    has_teams: ClassVar[bool] = False
    """Whether players share sides. A `ScoredMode` goes by its settings instead."""
    has_zone: ClassVar[bool] = False
    has_items: ClassVar[bool] = True
    """Without them the map has no loot, and neither the living nor the dead drop anything."""
    knock_downs: ClassVar[bool] = False
    joinable: ClassVar[bool] = True
    """Whether a newcomer plays at once, or watches until the next match."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and "title" not in vars(cls):
            cls.title = str(cls.name).replace("_", " ").capitalize()

    def __init__(self, rules: Rules) -> None:
        """Raises `ValidationError` if the rules hold settings that this mode cannot take."""
        self.rules = rules
        changes = schema.flatten(rules.modes.get(self.name, {}), named=True)
        try:
            table = schema.merged(schema.flatten(self.settings, named=True), changes)
            self.settings = schema.build(type(self.settings), table)
        except schema.ValidationError as error:
            key = f"modes.{self.name}.{error.key}".removesuffix(".")
            raise schema.ValidationError(key, error.problem) from None

    @property
    def info(self) -> ModeInfo:
        return ModeInfo(self.title or self.name, self.has_teams)

    def lacks(self, layout: Layout) -> str | None:
        """Name what this mode needs that the map has not got."""
        return None if len(layout.spawns) else "a spawn point"

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        """Give each player a team, from the party words that they joined with."""
        return form_teams(parties, 1)

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        team = int(np.setdiff1d(np.arange(len(state.teams)), state.teams)[0])
        state.scores[team] = 0  # It may have been a leaver's.
        return team

    def start(self, state: State, players: Ints) -> None:
        state.spawn_tick[players] = state.tick

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        """Name the weapons that a player begins a life with."""
        return ()

    def returns(self, state: State, player: int) -> bool:
        """Tell whether a player who has just died will respawn."""
        return True

    def stock(self, state: State) -> None:
        """Lay out the map's loot."""
        if self.has_items:
            loot.scatter(state)

    def on_pickup(self, state: State, player: int, item: str) -> bool | None:
        """Hear that a player is about to take an item. Return False to leave it lying."""
        return True

    def on_damage(self, state: State, damage: PendingDamage) -> float:
        """Return how much of a hit to deal, before armour. 0 cancels it."""
        return damage.amount

    def on_death(self, state: State, death: Casualty) -> None:
        """Hear of a death, or of a living player's leaving. The body is still where it fell."""

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        """Score this tick. Return the winning team, NOBODY for a draw, or None to play on."""
        raise NotImplementedError("a mode needs an advance() method")
