"""`swarm`: many real connections from one process, each a `Drone`."""

import sys
import time
from argparse import Namespace
from collections import Counter

import numpy as np

from constrictor.client.connection import ClientConnection
from constrictor.client.drone import Drone
from constrictor.client.handshake import Identity
from constrictor.client.listener import ConnectionListener
from constrictor.client.map_fetcher import MapFetcher
from constrictor.core.text import plain_line
from constrictor.core.ticks import TICKS_PER_PACKET, tick_at, tick_start_us
from constrictor.wire.grid import Grid
from constrictor.wire.messages import Disconnect, Welcome
from constrictor_kit.timed import SECOND_US
from godot import Node, exposed, onready
from scripts.client.client_transport import ClientTransport
from scripts.client.map_loader import WorldLoader
from scripts.maps.map_world import MapWorld
from scripts.net.link import add_link
from scripts.system.process import fail, monotonic_us, on_stop_signal, pace_by_hand, password_of

_GOODBYE_US = 2 * SECOND_US


class _Member(ConnectionListener[Drone]):
    def __init__(self, swarm: "Swarm", number: int) -> None:
        self.number = number
        self._swarm, self._link = swarm, add_link(swarm)
        self._is_playing = False
        identity = Identity(f"Drone {number + 1}", password=password_of(swarm.options))
        self.connection = ClientConnection(
            swarm.options.address, identity, self._dial, swarm.maps, self, sys.platform
        )

    def _dial(self) -> ClientTransport:
        transport = ClientTransport(self._link, self._swarm.options.address)
        self._swarm.transports.append(transport)
        return transport

    def begin_session(self, welcome: Welcome, local_us: int) -> Drone:
        self._is_playing = True
        self._swarm.note_joined(self)
        return Drone(Grid(self._swarm.world.layout), self._swarm.random)

    def run_frame(self, session: Drone) -> None:
        self.connection.send_commands(session.packet(monotonic_us()))

    def on_changing(self) -> None:
        self._is_playing = False

    def on_interrupted(self, reason: str) -> None:
        """A server may stall as it loads a map. One that loses a player has failed its test."""
        self._swarm.note_ending(f"{reason} Trying to reconnect", is_error=self._is_playing)
        self._is_playing = False

    def on_closed(self, disconnect: Disconnect) -> None:
        self._swarm.note_ending(disconnect.reason, is_error=disconnect.is_error)
        self._swarm.members.remove(self)


@exposed
class Swarm(Node):
    options: Namespace
    world = onready("World", MapWorld)

    def _ready(self) -> None:
        self.members: list[_Member] = []
        self.transports: list[ClientTransport] = []
        self.maps = MapFetcher(WorldLoader(self.world))
        self.random = np.random.default_rng(0)
        self._joined: set[int] = set()
        self._endings: Counter[str] = Counter()
        self._dialled = self._failures = self._tick = 0
        self._began_us = monotonic_us()
        self._until_us = self._began_us + round(self.options.seconds * SECOND_US)
        on_stop_signal(lambda: setattr(self, "_until_us", 0))
        pace_by_hand()

    def note_joined(self, member: _Member) -> None:
        if member.number not in self._joined:
            self._joined.add(member.number)
            if len(self._joined) == self.options.clients:
                print(f"All {len(self._joined)} clients joined")

    def note_ending(self, reason: str, *, is_error: bool) -> None:
        self._endings[plain_line(reason, 400)] += 1
        self._failures += is_error

    def _process(self, delta: float) -> None:
        self._tick = max(self._tick + 1, tick_at(monotonic_us() - self._began_us) - 30)
        time.sleep(max(self._began_us + tick_start_us(self._tick) - monotonic_us(), 0) / SECOND_US)
        now_us = monotonic_us()
        if now_us >= self._until_us:
            for member in list(self.members):
                member.connection.leave(_GOODBYE_US)
        # Not while the map loads. ENet would take the stalls for the round trip, and resend late.
        elif self._dialled < self.options.clients and not self.maps.is_busy:
            self.members.append(member := _Member(self, self._dialled))
            self._dialled += 1
            member.connection.start(now_us)
        for member in [m for m in self.members if (m.number + self._tick) % TICKS_PER_PACKET == 0]:
            member.connection.update(now_us)
        if self.maps.failure:
            fail(self, self.maps.failure)
        elif not self.members:
            self._report()

    def _report(self) -> None:
        joined, wanted = len(self._joined), self.options.clients
        seconds = (monotonic_us() - self._began_us) / SECOND_US
        received = sum(transport.bytes_received for transport in self.transports)
        rate = received / max(joined, 1) / seconds / 1000
        print(f"{joined} of {wanted} clients joined; {rate:.1f} kB/s came to each")
        for reason, count in self._endings.most_common():
            print(f"{count}: {reason}")
        self.set_process(False)
        self.get_tree().quit(int(self._failures > 0 or joined < wanted))
