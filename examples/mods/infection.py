"""Infection: the killed join the zombies, and the survivors win if any of them lasts the time.

python3 run.py server --mod examples/mods/infection.py --bots 7
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from constrictor.modding import Casualty, Entity, Ints, Mode, State, Within, microseconds, ticks_in

SURVIVORS, ZOMBIES = 0, 1
GREEN = "#7fd41f"


@dataclass(frozen=True)
class Settings:
    time_limit_s: Annotated[float, Within(1, 3600)] = 120.0
    head_start_s: Annotated[float, Within(0, 60)] = 8.0
    zombie_speed: Annotated[float, Within(0.5, 3)] = 1.3
    zombie_health: Annotated[int, Within(1, 1000)] = 250


class Infection(Mode):
    name, has_teams = "infection", True
    settings: Settings = Settings()
    is_overrun = False

    def form_teams(self, parties: dict[int, str]) -> dict[int, int]:
        return dict.fromkeys(parties, SURVIVORS)

    def team_for_newcomer(self, state: State, friends: Sequence[int]) -> int:
        return ZOMBIES

    def start(self, state: State, players: Ints) -> None:
        super().start(state, players)
        self.end_us = state.now_us + microseconds(self.settings.time_limit_s)

    def loadout(self, state: State, player: int) -> tuple[str, ...]:
        if state.team_of(player) == SURVIVORS:
            return "smg", "pistol"
        self.infect(state, player)  # A latecomer has only the team so far.
        return ()

    def on_pickup(self, state: State, player: int, item: str) -> bool:
        return state.team_of(player) == SURVIVORS

    def on_death(self, state: State, death: Casualty) -> None:
        if state.members(SURVIVORS).tolist() == [death.player]:
            self.is_overrun = True  # The last stays a survivor, and so loses.
        elif death.cause != "left":
            self.infect(state, death.player)

    def infect(self, state: State, player: int) -> None:
        speed, health = self.settings.zombie_speed, self.settings.zombie_health
        state.set_team(player, ZOMBIES)
        state.set_traits(player, speed=speed, max_health=health, tint=GREEN)
        state.give(player, ())
        state.bodies[player]["frags"] = 0

    def advance(self, state: State, deaths: Sequence[Casualty]) -> int | None:
        survivors, zombies = state.members(SURVIVORS), state.members(ZOMBIES)
        if self.is_overrun or not len(survivors):
            return ZOMBIES
        if state.now_us >= self.end_us:
            return SURVIVORS
        played = state.tick - state.start_tick
        # This also replaces a first zombie who has left.
        if (
            not len(zombies)
            and len(survivors) > 1
            and played >= ticks_in(self.settings.head_start_s)
        ):
            first = state.mode_random.choice(survivors)
            self.infect(state, first)
            state.announce("You are the zombie. Punch them!", first)
        words = f"Survivors: {len(survivors)}  ·  Time left"
        state.entities["left"] = Entity("left", label=words, display="status", end_us=self.end_us)
        if len(zombies) and played % ticks_in(3) == 1:
            self.leave_scents(state, survivors, zombies)
        return None

    def leave_scents(self, state: State, survivors: Ints, zombies: Ints) -> None:
        """Show the zombies where each survivor is now, so that nobody can win by hiding."""
        for player in survivors:
            state.entities["scent", player] = Entity(
                "scent",
                state.position_of(player),
                end_us=state.now_us + microseconds(3),
                team=ZOMBIES,
                audience="team",
                pursuers=tuple(zombies),
            )
