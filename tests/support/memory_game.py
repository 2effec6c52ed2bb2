"""A server and its clients in one process, on a fake clock, joined by in-memory bad links."""

import numpy as np

from constrictor.client import handshake
from constrictor.client.autopilot import Autopilot
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import tick_at, tick_start_us
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.state import PendingDamage
from constrictor.server.host import Host, Options
from constrictor.server.outbox import Channel
from constrictor.testing.box_world import FLOOR, BoxWorld, flat_layout
from constrictor_kit.bad_link import PERFECT
from constrictor_kit.secret import secret_from_seed
from support.memory_client import Client, Steady

ARMED = {
    "server": {"countdown_s": 0.1, "results_s": 0.5},
    "royale": {"plane": False, "loadout": ["rifle", "pistol"], "second_life_phases": 0},
    "respawn": {"protection_s": 0},
    "loot": {"filled_share": 0},
}


class MemoryGame:
    def __init__(
        self,
        *rules,
        mode="royale",
        mode_class=None,
        boxes=(),
        floor=FLOOR,
        layout=None,
        seed=0,
        start_us=0,
        **options,
    ):
        layout = layout or flat_layout()
        setting = make_rules(ARMED, *rules), layout, BoxWorld(boxes, floor)
        self.config = MatchConfig(mode, *setting, pure_mechanics(), mode_class=mode_class)
        self.random = np.random.default_rng(seed)
        self.recorder = lambda *_: None
        options = Options(secret_from_seed(seed), record=lambda *a: self.recorder(*a), **options)
        self.host = Host(self.config, options, np.random.default_rng(seed + 1).bytes)
        self.now_us, self.tick = start_us, tick_at(start_us)
        self.clients, self.links, self.journal = {}, {}, []
        self.is_listening, self.paused_us = True, 0
        self.after_tick = lambda: None

    @property
    def state(self):
        return self.host.match.state

    @property
    def server_us(self):
        """It stands still in a pause."""
        return self.now_us - self.paused_us

    def logged(self, kind):
        return [entry for entry in self.journal if isinstance(entry, kind)]

    def join(
        self,
        name="Ann",
        link=PERFECT,
        fps=30,
        pilot=None,
        address="127.0.0.1",
        clock_offset_us=987_654_321,
        clock_rate=1.0,
        connects=True,
        **identity,
    ):
        if pilot == "auto":
            pilot = Autopilot(self.config.world, self.random)
        identity, pilot = handshake.Identity(name, **identity), pilot or Steady()
        client = Client(self, identity, address, link, fps, pilot, clock_offset_us, clock_rate)
        if connects:
            client.connect()
        self.clients[len(self.clients) + 2] = client
        return client

    def knock(self, peer, address):
        self.host.connection_handler.connected(peer, address, self.server_us)

    def start(self, count=2, **client):
        """Join some clients, and run until they are all in play."""
        clients = [self.join(f"P{number}", **client) for number in range(count)]
        self.run_until(lambda: all(c.session and c.view.body["stance"] for c in clients), 10)
        return clients

    def bystanders(self, *clients):
        """Stop drawing clients whose bodies are all that a test needs, for up to 8 s."""
        for client in clients:
            client.frozen = True

    def hit(self, victim, by, amount, headshot=False):
        """Deal a rifle's damage, and run until every client has heard of it."""
        damage = PendingDamage(victim.player, by.player, "rifle", amount, headshot)
        self.state.pending_damage.append(damage)
        self.run(0.3)

    def run(self, seconds):
        self.run_until(lambda: False, seconds, must=False)

    def run_until(self, done, seconds, must=True):
        end_us = self.now_us + round(seconds * 1e6)
        while not done():
            if self.now_us >= end_us:
                assert not must, f"not within {seconds} s"
                return
            self._step()

    def _step(self):
        clients = [client for client in self.clients.values() if not client.frozen]
        tick_us = tick_start_us(self.tick + 1) + self.paused_us
        self.now_us = max(min([tick_us, *(round(c.next_frame_us) for c in clients)]), self.now_us)
        if self.now_us >= tick_us:
            self._tick()
        for client in clients:
            if round(client.next_frame_us) <= self.now_us:
                client.frame()

    def _tick(self):
        """Like the real server, read the sockets only as a tick starts."""
        if self.host.pause.is_on:
            self.paused_us = self.now_us - tick_start_us(self.tick)
        else:
            self.tick += 1
        for peer, link in self.links.items():
            for method, data in [] if link.is_down else link.up.receive(self.now_us):
                getattr(self.host.connection_handler, method)(peer, *data, self.server_us)
        if self.host.pause.is_on:
            self.host.stand_by(self.server_us)
        elif not self.host.is_finished:
            self.host.tick(self.tick, self.server_us)
        self.journal += self.host.journal
        self.host.journal.clear()
        for peer, channel, data in self.host.outbox.take():
            link = self.links[peer]
            link.carry(link.down, (channel, data), reliable=channel is not Channel.SNAPSHOT)
        self.after_tick()
