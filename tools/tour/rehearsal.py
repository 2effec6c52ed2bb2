"""A real server and client in one process, on simulated time, where players can be put in place."""

import numpy as np
from numpy.typing import ArrayLike

from constrictor.client.connection import ClientConnection, ConnectionState
from constrictor.client.handshake import Identity
from constrictor.client.listener import ConnectionListener
from constrictor.client.map_fetcher import MapFetcher, MapLoader
from constrictor.client.session import Session
from constrictor.client.transport import LinkEvent, PacketKind, Received, Transport
from constrictor.client.view import View
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us
from constrictor.match.match import MatchConfig
from constrictor.match.state import State
from constrictor.server.host import Host, Options
from constrictor.server.outbox import Channel
from constrictor.server.running_match import RunningMatch
from constrictor.shared import body
from constrictor.shared.commands import Intent, angles_of
from constrictor.shared.step import Triggers
from constrictor.wire.messages import Mark, Welcome
from constrictor_kit.address import Address
from constrictor_kit.arrays import Floats
from constrictor_kit.clock import ClockEstimate
from constrictor_kit.secret import secret_from_seed

_PEER = 2
_HANDSHAKE_ROUNDS = 3
_KINDS = {
    Channel.GREETING: PacketKind.GREETING,
    Channel.RELIABLE: PacketKind.RELIABLE,
    Channel.SNAPSHOT: PacketKind.UNRELIABLE,
}


class _DirectLink(Transport):
    def __init__(self, host: Host) -> None:
        self.now_us, self._host = 0, host
        self._events: list[Received] = [(LinkEvent.CONNECTED, "", 0)]
        host.connection_handler.connected(_PEER, "127.0.0.1", 0)

    def poll(self) -> list[Received]:
        received, self._events = self._events, []
        for _, channel, data in self._host.outbox.take():
            if channel in _KINDS:
                received.append((_KINDS[channel], data, self.now_us))
        return received

    def send(self, kind: PacketKind, data: bytes) -> None:
        handler = self._host.connection_handler
        if kind is PacketKind.UNRELIABLE:
            handler.commands(_PEER, data, self.now_us)
        elif kind is PacketKind.RELIABLE:
            handler.request(_PEER, data, self.now_us)
        elif kind is PacketKind.GREETING:
            handler.greeted(_PEER, data, self.now_us)
        else:
            handler.entered(_PEER, self.now_us)

    def close(self) -> None:
        self._host.connection_handler.disconnected(_PEER, self.now_us)


class _LoadedMap(MapLoader):
    """The client uses the server's own copy."""

    digest = failure = ""

    def load(self, name: str, digest: str) -> bool:
        self.digest = digest
        return True

    def load_download(self, file: bytes) -> None:
        raise AssertionError("it lacks no map")


class Rehearsal(ConnectionListener[Session]):
    """It is the client's pilot too, and holds `intent`. Its player is kept alive."""

    session: Session

    def __init__(self, config: MatchConfig, bots: int, seed: int) -> None:
        self.config, self.intent = config, Intent()
        options = Options(secret_from_seed(seed), bots=bots)
        self._host = Host(config, options, np.random.default_rng(seed).bytes)
        self._tick, self._clock = 0, ClockEstimate()
        self._link = _DirectLink(self._host)
        maps = MapFetcher(_LoadedMap())
        self._connection = ClientConnection(
            Address("127.0.0.1", 0), Identity("Player"), lambda: self._link, maps, self
        )
        self._connection.start(0)
        for _ in range(_HANDSHAKE_ROUNDS):
            self._host.stand_by(0)
            self._connection.update(0)
        assert self._connection.state is ConnectionState.PLAYING, "the handshake did not finish"

    @property
    def state(self) -> State:
        return self._running.match.state

    @property
    def _running(self) -> RunningMatch:
        assert self._host.running is not None
        return self._host.running

    @property
    def player(self) -> int:
        return self.session.player

    def command(self, view: View) -> Records:
        return self.intent.command()

    def step(self) -> None:
        """Run one tick of the server, and one frame of the client."""
        self._tick += 1
        now_us = self._link.now_us = tick_start_us(self._tick)
        if self._host.match is not None:
            health = self.state.bodies["health"]
            health[self.player] = max(health[self.player], 76)
        self._host.tick(self._tick, now_us)
        self._host.journal.clear()
        self._connection.update(now_us)

    def others(self, *, allies: bool) -> list[int]:
        state = self.state
        alike = state.teams == state.teams[self.player]
        return [p for p in state.present().tolist() if alike[p] == allies and p != self.player]

    def ground(self, x: float, z: float) -> Floats:
        """Return the standable ground nearest to a place."""
        points = self.config.layout.ground.points()
        nearest: Floats = points[np.hypot(points[:, 0] - x, points[:, 2] - z).argmin()]
        return nearest

    def put(self, player: int, feet: ArrayLike, *weapons: str, stance: int = body.ON_FOOT) -> None:
        one = self.state.bodies[player]
        one["position"], one["velocity"], one["stance"] = feet, 0, stance
        one["health"], one["slot"], one["task"] = body.HEALTH_MAX, 0, body.IDLE
        one["life"] += 1  # Or clients would draw them flying there.
        one["weapons"] = one["tiers"] = one["loaded"] = one["reserve"] = 0
        self.state.armoury.equip(one, weapons)

    def steer(self, bot: int, intent: Intent) -> None:
        """Have a bot hold these controls for the rest of the match, whatever it thinks."""
        bots = self._running.bots
        assert bots is not None
        thought, held = bots.commands_by_player, {bot: intent.command().tobytes()}
        bots.commands_by_player = lambda senses: thought(senses) | held  # type: ignore[method-assign]

    def ping(self, player: int, mark: Mark) -> None:
        self._running.mark(self._host.slots[player], mark)

    def aim(self, target: ArrayLike, buttons: int = 0) -> None:
        yaw, pitch = angles_of(np.asarray(target) - body.eyes(self.state.bodies[self.player]))
        self.intent = Intent(buttons, yaw_rad=float(yaw), pitch_rad=float(pitch))

    def begin_session(self, welcome: Welcome, local_us: int) -> Session:
        layout, world = self.config.layout, self.config.world
        self.session = Session(welcome, layout, world, self._clock, local_us, Triggers())
        return self.session

    def run_frame(self, session: Session) -> None:
        self._clock.steer(self._link.now_us)
        for packet in session.frame(self._link.now_us, self):
            self._connection.send_commands(packet)
