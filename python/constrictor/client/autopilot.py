"""A bot at a client's controls. It knows only what the view holds."""

import numpy as np

from constrictor.bots.bot import Bot
from constrictor.bots.controller import BotController
from constrictor.bots.hearing import STEPS_HEARD_M, Noise
from constrictor.bots.senses import Senses
from constrictor.bots.standard.levels import HardBot
from constrictor.client.view import Effect, View
from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import tick_at
from constrictor.mods.faults import ModError
from constrictor.shared import body, smoke
from constrictor.shared.commands import COMMAND, TURN, UNITS_PER_RADIAN
from constrictor.wire import packets
from constrictor.wire.messages import Marked
from constrictor.world.queries import World

_LOOK_TICKS = 5


class Autopilot:
    def __init__(self, world: World, random: np.random.Generator, bot: type[Bot] = HardBot) -> None:
        self._world, self._random, self._bot = world, random, bot
        self._bot_controller: BotController | None = None
        self._match: object = None
        self._teams = np.zeros(PLAYERS_MAX, np.int64)
        self._sees = np.zeros((PLAYERS_MAX, PLAYERS_MAX), bool)
        self._bots: set[int] = set()
        self._ticks = self._tick = 0
        """How many it has run, and the server's number for the last. A frame may run several."""
        self._dealt = np.zeros(PLAYERS_MAX)
        self._heard: object = None

    def command(self, view: View) -> Records:
        if view.player is None or view.phase != "playing" or view.is_watching:
            return np.zeros(1, COMMAND)
        if self._bot_controller is None or self._match is not view.started:
            self._dealt[:], self._tick = 0, 0
            self._bot_controller = BotController(
                {view.player: self._bot}, view.rules, view.layout, self._world, self._random
            )
            self._match = view.started
        bodies, avatars = np.zeros(PLAYERS_MAX, body.BODY), view.avatars
        for field in ("position", "velocity", "stance", "crouched", "task"):
            bodies[field][avatars["player"]] = avatars[field]
        bodies["weapons"][avatars["player"], 0] = avatars["weapon"]
        bodies["yaw"][avatars["player"]] = np.rint(avatars["yaw_rad"] * UNITS_PER_RADIAN) % TURN
        for mate, vitals in view.vitals.items():
            bodies["health"][mate], bodies["armour"][mate] = vitals
        bodies[view.player] = view.body
        self._ticks += 1
        if self._ticks % _LOOK_TICKS == 0:
            self._look(view, view.player)
        self._sees[view.player] &= body.is_present(bodies)
        things = bodies, self._teams, self._sees, view.items, view.item_tiers
        timed = view.zone, view.flight, view.hills, view.airdrops, view.entities.values()
        noises = self._listen(view, view.player, self._bot_controller)
        rest = noises, self._dealt, view.status.in_play, self._bots
        self._tick = max(tick_at(view.now_us), self._tick + 1)
        return self._bot_controller.commands(Senses(self._tick, *things, *timed, *rest))

    def take_faults(self) -> list[ModError]:
        """Return why the bot has been stopped, once for each match in which it was."""
        faults = self._bot_controller.take_faults() if self._bot_controller else []
        return [fault for _, fault in faults]

    def _listen(self, view: View, player: int, controller: BotController) -> list[Noise]:
        """A frame's effects are heard once, however many commands it makes."""
        events = [] if view.events is self._heard else view.events
        self._heard = view.events
        reaches_m = {
            packets.HIDDEN_SHOT: view.rules.server.sight_m,
            packets.HIDDEN_STEP: STEPS_HEARD_M,
        }
        noises = []
        for ping in (event for event in events if isinstance(event, Marked)):
            controller.ping([player], ping.position, ping.kind)
        for effect in (event for event in events if isinstance(event, Effect)):
            if effect.kind in reaches_m:
                noises.append(Noise(effect.position, reaches_m[effect.kind]))
            elif effect.kind in (packets.HIT, packets.HEADSHOT):
                self._dealt[player] += effect.detail
            elif effect.kind == packets.HURT and effect.player is not None:
                noises.append(Noise(effect.position, 0, victim=player))
        return noises

    def _look(self, view: View, player: int) -> None:
        self._teams[:] = [view.team_of(slot) for slot in range(PLAYERS_MAX)]
        self._bots = {who.player for who in view.slots.values() if who.is_bot}
        enemies = view.avatars[self._teams[view.avatars["player"]] != self._teams[player]]
        eyes = np.tile(body.eyes(view.body), (len(enemies), 1))
        sight = smoke.sight(self._world, view.entities.values(), view.now_us)
        self._sees[player] = False
        self._sees[player, enemies["player"]] = sight.are_clear(eyes, body.eyes(enemies))
