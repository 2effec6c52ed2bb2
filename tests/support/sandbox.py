"""A match that a test steps by hand, with players placed where it likes and no network."""

import math

import numpy as np

from constrictor.match import respawn
from constrictor.match.match import Batch, Match, MatchConfig
from constrictor.rules_file import make_rules
from constrictor.shared import body
from constrictor.shared.commands import COMMAND, Intent, angles_of
from constrictor.streams import secret_from_seed
from constrictor.ticks import tick_start_us, ticks_in
from support.box_world import BoxWorld, flat_layout
from support.memory_game import ARMED

EXACT = {"spread_deg": 0, "aimed_spread_deg": 0, "recoil_deg": 0}
EAST, WEST = -math.pi / 2, math.pi / 2


class Sandbox:
    def __init__(
        self,
        *places,
        rules=(),
        mode="royale",
        boxes=(),
        layout=None,
        loadout=("rifle",),
        parties=None,
    ):
        rules = make_rules(ARMED, {"weapons": {"rifle": EXACT, "sniper": EXACT}}, rules or {})
        config = MatchConfig(mode, rules, layout or flat_layout(300), BoxWorld(boxes))
        parties = dict(enumerate(parties or [""] * len(places)))
        self.match = Match(config, secret_from_seed(1), 100, parties)
        self.state, self.tick = self.match.state, 100
        self.bodies = self.state.bodies
        self.intents = dict.fromkeys(parties, Intent())
        self.rewind_us = 0
        self.events = []
        for player, place in enumerate(places):
            respawn.begin_life(self.state, player, body.ON_FOOT, loadout)
            self.bodies["position"][player], self.bodies["grounded"][player] = place, True

    def hold(self, player, buttons=0, **intent):
        self.intents[player] = self.intents[player]._replace(buttons=buttons, **intent)

    def aim(self, player, point):
        yaw, pitch = angles_of(np.array(point, float) - body.eyes(self.bodies[player]))
        self.intents[player] = self.intents[player]._replace(yaw_rad=yaw, pitch_rad=pitch)

    def tap(self, player, buttons=0, slot=0):
        self.hold(player, buttons, slot=slot)
        self.step()
        self.hold(player, slot=0)
        self.step()

    def run(self, seconds):
        self.step(ticks_in(seconds))

    def step(self, ticks=1):
        for _ in range(ticks):
            if self.match.result is not None:
                return
            self.tick += 1
            raw = b"".join(intent.command().tobytes() for intent in self.intents.values())
            players = np.array(list(self.intents))
            views_us = np.full(len(players), tick_start_us(self.tick) - self.rewind_us)
            batch = Batch(players, np.frombuffer(raw, COMMAND), views_us)
            self.events += self.match.step(self.tick, [batch])

    def happened(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def lay(self, name, position, loaded=1, reserve=0):
        row = int(np.argmin(self.state.items["kind"]))
        self.state.items[row] = position, self.state.armoury.item_names.index(name), loaded, reserve

    def lying(self):
        return self.state.items[self.state.items["kind"] > 0]
