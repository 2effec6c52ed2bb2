"""A sandbox in which bots play some of the slots, with the server's own sight and hearing."""

import numpy as np

from constrictor.bots.controller import BotController
from constrictor.bots.hearing import noises_of
from constrictor.bots.senses import Senses
from constrictor.bots.skill import SKILLS
from constrictor.limits import PLAYERS_MAX
from constrictor.server.replication.fog_of_war import FogOfWar
from support.sandbox import Sandbox


class Given:
    """Stands in for an Intent, with a command that is already made."""

    def __init__(self, command):
        self.command = lambda: command


class BotSandbox(Sandbox):
    """Slot 0 is a bot, unless `bots` says otherwise. Every bot starts out facing north (-z)."""

    def __init__(self, *places, bots=(0,), skill="hard", seed=0, **options):
        super().__init__(*places, **options)
        state, skills = self.state, dict.fromkeys(bots, SKILLS[skill])
        random = np.random.default_rng(seed)
        self.bot_controller = BotController(skills, state.rules, state.layout, state.world, random)
        self.sight, self.noises, self.commands = FogOfWar(), [], []

    def step(self, ticks=1):
        state = self.state
        for _ in range(ticks):
            timed = state.zone, state.flight, state.hills, state.airdrops
            seen = state.bodies, state.teams, self.sight.sees, state.items
            commands = self.bot_controller.commands(
                Senses(self.tick + 1, *seen, *timed, self.noises, state.entities.values())
            )
            self.commands.append(commands.tobytes())
            self.intents |= zip(
                self.bot_controller.players.tolist(), map(Given, commands), strict=True
            )
            before = len(self.events)
            super().step()
            self.noises = noises_of(self.events[before:], state)
            self.sight.update(state, np.zeros(PLAYERS_MAX))

    def until(self, done, seconds):
        """Return the seconds that it took, and fail if those given were not enough."""
        for tick in range(round(seconds * 60)):
            if done():
                return tick / 60
            self.step()
        raise AssertionError(f"not within {seconds} s")

    def gap_m(self, player, place):
        return float(np.linalg.norm(self.bodies["position"][player] - place))
