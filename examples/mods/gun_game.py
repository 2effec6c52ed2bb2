"""Gun Game: kills take you up a ladder of weapons, and a punch sends its victim down it.

python3 run.py server --mod examples/mods/gun_game.py --bots 7
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from constrictor.modding import (
    NOBODY,
    Casualty,
    Contest,
    Entity,
    Rules,
    ScoredMode,
    ScoredSettings,
    State,
    ValidationError,
    Within,
)


@dataclass(frozen=True)
class Settings(ScoredSettings):
    ladder: Annotated[tuple[str, ...], Within(1, 30)] = (
        "smg",
        "rifle",
        "shotgun",
        "sniper",
        "pistol",
    )
    kills_per_weapon: Annotated[int, Within(1, 20)] = 2


class GunGame(ScoredMode):
    name, title = "gun_game", "Gun Game"
    settings: Settings = Settings()
    has_items = False

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        if unknown := set(self.settings.ladder) - set(rules.weapons):
            raise ValidationError("modes.gun_game.ladder", f"{min(unknown)} is not a weapon")

    @property
    def contest(self) -> Contest:
        kills = len(self.settings.ladder) * self.settings.kills_per_weapon
        return replace(self.settings, teams=False, score_limit=kills)

    def rung(self, state: State, player: int) -> int:
        rung = int(state.scores[state.team_of(player)]) // self.settings.kills_per_weapon
        return min(rung, len(self.settings.ladder) - 1)

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        rung, ladder = self.rung(state, player), self.settings.ladder
        words = f"Weapon {rung + 1} of {len(ladder)}"
        state.entities["rung", player] = Entity(
            "rung", label=words, player=player, display="status", audience="player"
        )
        return (ladder[rung],)

    def score(self, state: State, deaths: Sequence[Casualty]) -> None:
        for death in deaths:
            if death.by is None or NOBODY in (state.team_of(death.by), state.team_of(death.player)):
                continue
            if death.cause == "melee":
                victims = state.team_of(death.player)
                state.scores[victims] = max(state.scores[victims] - 1, 0)
                state.announce("Set back by a punch", death.player)
            else:
                state.scores[state.team_of(death.by)] += 1
            state.give(death.by, self.loadout(state, death.by))  # A kill always reloads.
