"""A real server and client in one process, on simulated time, where players can be put in place."""

import numpy as np
from numpy.typing import ArrayLike

from constrictor.client import handshake
from constrictor.client.session import Session
from constrictor.client.view import View
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us
from constrictor.match.match import MatchConfig
from constrictor.match.state import State
from constrictor.server.host import Host, Options
from constrictor.server.outbox import Channel
from constrictor.shared import body
from constrictor.shared.commands import Intent, angles_of
from constrictor.shared.step import Triggers
from constrictor.wire.messages import (
    REQUESTS,
    SERVER_MESSAGES,
    Challenge,
    Disconnect,
    Mark,
    Welcome,
    WelcomeReceived,
)
from constrictor_kit.arrays import Floats
from constrictor_kit.clock import ClockEstimate
from constrictor_kit.secret import secret_from_seed

_PEER = 2
_HANDSHAKE_ROUNDS = 4


class Rehearsal:
    """It is the client's pilot too, and holds `intent`. Its player is kept alive."""

    session: Session

    def __init__(self, config: MatchConfig, bots: int, seed: int) -> None:
        self.config, self.intent = config, Intent()
        options = Options(secret_from_seed(seed), bots=bots)
        self._host = Host(config, options, np.random.default_rng(seed).bytes)
        self._tick, self._clock, self._is_in = 0, ClockEstimate(), False
        self._host.connection_handler.connected(_PEER, "127.0.0.1", 0)
        for _ in range(_HANDSHAKE_ROUNDS):
            self._deliver(0)
        assert self._is_in, "the handshake did not finish"

    @property
    def state(self) -> State:
        assert self._host.match is not None
        return self._host.match.state

    @property
    def player(self) -> int:
        return self.session.player

    def command(self, view: View) -> Records:
        return self.intent.command()

    def step(self) -> None:
        """Run one tick of the server, and one frame of the client."""
        self._tick += 1
        now_us = tick_start_us(self._tick)
        if self._host.match is not None:
            health = self.state.bodies["health"]
            health[self.player] = max(health[self.player], 76)
        self._host.tick(self._tick, now_us)
        self._host.journal.clear()
        self._deliver(now_us)
        self._clock.steer(now_us)
        for packet in self.session.frame(now_us, self):
            self._host.connection_handler.commands(_PEER, packet, now_us)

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
        bots = self._host._bot_controller
        assert bots is not None
        thought, held = bots.commands_by_player, {bot: intent.command().tobytes()}
        bots.commands_by_player = lambda senses: thought(senses) | held  # type: ignore[method-assign]

    def ping(self, player: int, mark: Mark) -> None:
        self._host.requested(self._host.slots[player], mark)

    def aim(self, target: ArrayLike, buttons: int = 0) -> None:
        yaw, pitch = angles_of(np.asarray(target) - body.eyes(self.state.bodies[self.player]))
        self.intent = Intent(buttons, yaw_rad=float(yaw), pitch_rad=float(pitch))

    def _deliver(self, now_us: int) -> None:
        connection_handler, layout = self._host.connection_handler, self.config.layout
        for _, channel, data in self._host.outbox.take():
            if channel is Channel.GREETING:
                greeting = handshake.read_greeting(data)
                assert not isinstance(greeting, Disconnect), greeting
                if isinstance(greeting, Challenge):
                    hello = handshake.answer(greeting, handshake.Identity("Player"), layout.digest)
                    connection_handler.greeted(_PEER, hello, now_us)
            elif channel is Channel.ADMIT:
                connection_handler.entered(_PEER, now_us)
            elif channel is Channel.RELIABLE and not self._is_in:
                welcome = SERVER_MESSAGES.decode(data)
                assert isinstance(welcome, Welcome), welcome
                self.session = Session(
                    welcome, layout, self.config.world, self._clock, now_us, Triggers()
                )
                self._is_in = True
                connection_handler.request(_PEER, REQUESTS.encode(WelcomeReceived()), now_us)
            elif channel is Channel.RELIABLE:
                self.session.receive_message(data)
            elif channel is Channel.SNAPSHOT:
                self.session.receive_snapshot(data, now_us)
