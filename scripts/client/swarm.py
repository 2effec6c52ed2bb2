"""`swarm`: many real connections from one process, each a `Drone`."""

import time
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass

import numpy as np

from constrictor.client import handshake
from constrictor.client.drone import Drone
from constrictor.core.text import plain_line
from constrictor.core.ticks import TICKS_PER_PACKET, tick_at, tick_start_us, ticks_in
from constrictor.wire.bad_link import Conditions
from constrictor.wire.grid import Grid
from constrictor.wire.map_transfer import MapChunk
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Accepted,
    Challenge,
    Disconnect,
    Leave,
    MapChange,
    MapLoaded,
    StillLoading,
    Welcome,
    WelcomeReceived,
)
from constrictor_kit.timed import SECOND_US
from godot import Node, exposed, onready
from scripts.client import client_transport
from scripts.client.client_transport import ClientTransport
from scripts.client.map_fetcher import MapFetcher
from scripts.maps.map_world import MapWorld
from scripts.net.link import Link
from scripts.system.process import fail, monotonic_us, on_stop_signal, pace_by_hand, password_of

_GOODBYE_US = 2 * SECOND_US
_STILL_LOADING_TICKS = ticks_in(2)
_WELCOME, _DISCONNECT, _MAP_CHANGE, _MAP_CHUNK = (
    bytes([SERVER_MESSAGES.id_of(kind)]) for kind in (Welcome, Disconnect, MapChange, MapChunk)
)


@dataclass
class _Member:
    number: int
    connection: ClientTransport
    challenge: Challenge | None = None
    drone: Drone | None = None
    has_slot: bool = False
    reassured_tick: int = 0


@exposed
class Swarm(Node):
    options: Namespace
    _world = onready("World", MapWorld)

    def _ready(self) -> None:
        self._members: list[_Member] = []
        self._endings: Counter[str] = Counter()
        self._dialled = self._joined = self._failures = self._bytes = self._tick = 0
        self._random, self._map, self._is_loaded = np.random.default_rng(0), "", False
        self._began_us = monotonic_us()
        self._until_us = self._began_us + round(self.options.seconds * SECOND_US)
        self._is_leaving = False
        self._fetcher = MapFetcher(self._world, self._ask_for_map, lambda why: fail(self, why))
        self._world.failed.connect(lambda reason: fail(self, reason))
        self._world.loaded.connect(lambda: setattr(self, "_is_loaded", True))
        on_stop_signal(lambda: setattr(self, "_until_us", 0))
        pace_by_hand()

    def _process(self, delta: float) -> None:
        self._tick = max(self._tick + 1, tick_at(monotonic_us() - self._began_us) - 30)
        time.sleep(max(self._began_us + tick_start_us(self._tick) - monotonic_us(), 0) / SECOND_US)
        now_us = monotonic_us()
        self._fetcher.poll()
        # Not while the map loads. ENet would take the stalls for the round trip, and resend late.
        if self._dialled < self.options.clients and (self._is_loaded or not self._map):
            self._dial()
        for member in [m for m in self._members if (m.number + self._tick) % TICKS_PER_PACKET == 0]:
            self._serve(member, now_us)
        if now_us >= self._until_us and not self._is_leaving:
            self._is_leaving, self._until_us = True, now_us + _GOODBYE_US
            for member in self._members:
                member.connection.send("request", REQUESTS.encode(Leave()))
        elif now_us >= self._until_us or not self._members:
            self._report()

    def _dial(self) -> None:
        root, link = Node(), Link()
        link.name = "Link"
        root.add_child(link)
        self.add_child(root)
        self._members.append(
            _Member(self._dialled, ClientTransport(link, self.options.address, Conditions()))
        )
        self._dialled += 1

    def _serve(self, member: _Member, now_us: int) -> None:
        for kind, data in member.connection.poll():
            if disconnect := self._receive(member, kind, data):
                self._endings[plain_line(disconnect.reason, 400)] += 1
                self._failures += disconnect.is_error
                self._bytes += member.connection.bytes_received
                member.connection.close()
                self._members.remove(member)
                return
        if member.drone and not self._is_leaving:
            member.connection.send("commands", member.drone.packet(now_us))
        if member.challenge and self._is_loaded and member.has_slot:
            answer = MapLoaded(member.challenge.nonce, self._digest_for(member.challenge))
            member.connection.send("request", REQUESTS.encode(answer))
            member.challenge = None
        elif member.challenge and self._is_loaded:
            password = password_of(self.options)
            identity = handshake.Identity(f"Drone {member.number + 1}", password=password)
            digest = self._digest_for(member.challenge)
            member.connection.say_hello(handshake.answer(member.challenge, identity, digest))
            member.challenge = None
        elif member.challenge and self._tick > member.reassured_tick + _STILL_LOADING_TICKS:
            member.reassured_tick = self._tick
            member.connection.ask_for_map(StillLoading())

    def _receive(self, member: _Member, kind: str, data: object) -> Disconnect | None:
        """Most messages are not even decoded: a drone has no use for them."""
        message = (
            data[:1] if kind == client_transport.RELIABLE and isinstance(data, bytes) else None
        )
        if message == _WELCOME:
            member.connection.send("request", REQUESTS.encode(WelcomeReceived()))
        if kind == client_transport.SNAPSHOT and member.drone:
            member.drone.receive_snapshot(data)
        elif message == _MAP_CHUNK:
            self._fetcher.receive(SERVER_MESSAGES.decode(data))
        elif message == _MAP_CHANGE:
            member.has_slot = True
            self._expect(member, SERVER_MESSAGES.decode(data).challenge)
        elif message == _WELCOME and member.drone:
            member.drone.change_map(Grid(self._world.layout))
        elif message == _WELCOME:
            member.drone = Drone(Grid(self._world.layout), self._random)
            self._joined += 1
            if self._joined == self.options.clients:
                print(f"All {self._joined} clients joined")
        elif message == _DISCONNECT:
            disconnect: Disconnect = SERVER_MESSAGES.decode(data)
            return disconnect
        elif kind == client_transport.CLOSED:
            return Disconnect(str(data), is_error=not self._is_leaving)
        elif kind == client_transport.GREETING:
            if isinstance(greeting := handshake.read_greeting(data), Disconnect):
                return greeting
            if isinstance(greeting, Accepted):
                member.connection.enter()
                return None
            if isinstance(greeting, MapChunk):
                self._fetcher.receive(greeting)
            elif isinstance(greeting, Challenge):
                self._expect(member, greeting)
        return None

    def _digest_for(self, challenge: Challenge) -> str:
        """One who was greeted before a change of map need not load the old one."""
        return self._world.layout.digest if challenge.map == self._map else challenge.map_digest

    def _expect(self, member: _Member, challenge: Challenge | None) -> None:
        member.challenge = challenge
        if challenge and challenge.map != self._map:
            self._map, self._is_loaded = challenge.map, False
            self._downloader, password = member, password_of(self.options)
            self._fetcher.load(challenge, password, drawn=False, navigation=False)

    def _ask_for_map(self, message: object) -> None:
        """One member fetches the map for all."""
        self._downloader.connection.ask_for_map(message)

    def _report(self) -> None:
        seconds = (monotonic_us() - self._began_us) / SECOND_US
        received = self._bytes + sum(member.connection.bytes_received for member in self._members)
        rate = received / max(self._joined, 1) / seconds / 1000
        print(
            f"{self._joined} of {self.options.clients} clients joined; {rate:.1f} kB/s came to each"
        )
        for reason, count in self._endings.most_common():
            print(f"{count}: {reason}")
        self.set_process(False)
        self.get_tree().quit(int(self._failures > 0 or self._joined < self.options.clients))
