"""The real server, with the players put where a benchmark wants them: `STAGING SECONDS server ...`.

With SECONDS above 0 it measures that long, once everyone is in place, prints the result and stops.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.meter import Meter
from benchmarks.on_map import RESULT
from benchmarks.plain_peer import stop_encrypting
from constrictor.config.command_line import parse
from constrictor.core.ticks import ticks_in
from constrictor.loops import LOOPS
from constrictor.match.state import State
from constrictor.server.host import Host
from constrictor.server.replication.fog_of_war import RAYS_PER_TICK_MAX
from constrictor.shared.events import Damaged, Shots
from constrictor.world.layout import Layout
from constrictor_kit.arrays import UP, Floats
from constrictor_kit.geometry import Circle
from godot import OS, ENetMultiplayerPeer, exposed
from scripts.server.server import Server

CROWD_RADIUS_M = 75 - 15
"""Drones stray about 15 m, and the crowd is to stay 150 m across."""
_SETTLE_TICKS = ticks_in(4)


@exposed
class StagedServer(Server):
    def _ready(self) -> None:
        self._staging, seconds, *arguments = OS.get_cmdline_user_args()
        self._seconds, self.options = float(seconds), parse(arguments)
        if self._staging == "engine_rays":  # Spread out, as on a computer that has no Embree.
            sys.modules["embreex"] = None  # type: ignore[assignment]
        if self._staging == "source":  # Spread out, as after an edit to a rule.
            for each in LOOPS.values():
                each.compiled = None
        if self._staging == "plain":  # Spread out, with no encryption.
            stop_encrypting()
        self._socket_s = 0.0
        self._staged_tick: int | None = None
        self._meter: Meter | None = None
        self._busy_us: list[int] = []
        self._known: list[float] = []
        self._shots = self._hits = self._rays = 0
        self.ticked.connect(self._after_tick)
        super()._ready()
        for name in ("poll", "send"):
            setattr(self._transport, name, self._timed(getattr(self._transport, name)))

    def _timed(self, work: Callable[[Any], None]) -> Callable[[Any], None]:
        def run(argument: Any) -> None:
            began_s = time.thread_time()
            work(argument)
            self._socket_s += time.thread_time() - began_s if self._meter else 0.0

        return run

    def _flush(self, host: Host) -> None:
        if self._meter:
            self._shots += sum(len(e.players) for e in host.journal if isinstance(e, Shots))
            self._hits += sum(isinstance(entry, Damaged) for entry in host.journal)
        super()._flush(host)

    def _after_tick(self, busy_us: int) -> None:
        host = self.host
        if host is None or host.match is None or host.replicator is None:
            return
        # A hundred handshakes at once look like overload, and shed work would flatter the figures.
        host.replicator.sight.ray_budget = RAYS_PER_TICK_MAX
        state = host.match.state
        if self._staged_tick is None:
            if host.alive == len(host.slots):
                self._staged_tick = state.tick
                self._place(state)
        elif self._seconds and state.tick - self._staged_tick == _SETTLE_TICKS:
            peer = self._transport.peer.inner or self._transport.peer
            assert isinstance(peer, ENetMultiplayerPeer)
            self._meter = Meter(peer, len(host.slots.connected()))
        elif self._meter:
            self._busy_us.append(busy_us)
            self._rays += host.replicator.sight.rays_cast
            if state.tick % 30 == 0:
                clients = np.array([slot.player for slot, _ in host.slots.connected()])
                self._known.append(host.replicator.sight.known(state, clients).sum(1).mean())
            if self._meter.seconds >= self._seconds:
                self._report(self._meter, len(host.slots.connected()))

    def _report(self, meter: Meter, clients: int) -> None:
        result = meter.read(len(self._busy_us)) | {
            "clients_left": clients,
            "socket_ms": self._socket_s * 1000 / len(self._busy_us),
            "p99_ms": np.percentile(self._busy_us, 99) / 1000,
            "known": np.mean(self._known),
            "rays": self._rays / len(self._busy_us),
            "shots_per_s": self._shots / meter.seconds,
            "hits_per_s": self._hits / meter.seconds,
        }
        print(RESULT + json.dumps(result))
        self._meter = None
        self.stop()

    def _place(self, state: State) -> None:
        players = state.present()
        if self._staging == "range":
            state.bodies["position"][players] = _shooting_range(state)
        elif self._staging != "spawns":
            state.bodies["position"][players] = places(state.layout, self._staging, len(players))


def places(layout: Layout, staging: str, count: int) -> Floats:
    """Draw standable ground over the whole map, or in the crowd's case round its biggest town."""
    points = layout.ground.points()
    if staging == "crowd":
        areas = [place.area._replace(radius_m=CROWD_RADIUS_M) for place in layout.places]
        town: Circle = max(areas, key=lambda area: int(area.contains(layout.loot).sum()))
        points = points[town.contains(points)]
    return np.random.default_rng(1).choice(points, count, replace=False)


def _shooting_range(state: State) -> Floats:
    """Find two places 30 m apart on open, level ground, with room for either to dodge."""
    ground, random = state.layout.ground, np.random.default_rng(1)
    offsets = np.array([(x, 0, z) for z in (0, 30) for x in range(-8, 9)], float)
    for origin in random.permutation(ground.points()):
        lanes = origin + offsets
        lanes[:, 1] = ground.heights_at(lanes[:, 0], lanes[:, 2])
        if np.ptp(lanes[:, 1]) < 0.5:
            near, far = np.split(lanes + UP * 0.6, 2)
            starts = np.concatenate([np.repeat(near, len(far), axis=0), near[:1], far[:1]])
            ends = np.concatenate([np.tile(far, (len(near), 1)), near[-1:], far[-1:]])
            if state.world.are_clear(starts, ends).all():
                return np.stack([lanes[len(near) // 2], lanes[len(near) + len(far) // 2]])
    raise RuntimeError("this map has no open ground for a shooting range")
