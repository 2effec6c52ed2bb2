"""A whole client from its Welcome on, less sockets and screen.

Feed it what arrives, call `frame` once a frame, and send the packets that it returns. However long
the frames are, it makes one Command for each tick that has passed. What a server should not have
sent raises `ProtocolError`.
"""

from collections import deque
from typing import Protocol

import numpy as np

from constrictor.client.prediction import Prediction
from constrictor.client.view import Effect, Respawned, View
from constrictor.core.arrays import Records
from constrictor.core.ticks import (
    CATCH_UP_TICKS,
    TICKS_PER_PACKET,
    TICKS_PER_SECOND,
    tick_at,
    tick_start_us,
)
from constrictor.shared import body, hitboxes
from constrictor.shared.commands import COMMAND, UNITS_PER_RADIAN
from constrictor.shared.events import point
from constrictor.shared.mover import Course
from constrictor.shared.spread import Pellets
from constrictor.shared.step import Stepper, Triggers
from constrictor.wire import packets
from constrictor.wire.messages import SERVER_MESSAGES, Lobby, Paused, Started, Welcome
from constrictor.wire.packets import CommandPacket, Snapshot
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.clock import ClockEstimate
from constrictor_kit.interpolation_clock import InterpolationClock
from constrictor_kit.timed import SECOND_US, unwrap

_RECENT_SNAPSHOTS = 90
_SERVER_FRAME_US = tick_start_us(1)
"""The server reads its socket as each tick starts."""


class CommandSource(Protocol):
    def command(self, view: View) -> Records:
        """Return an array of one Command, for the next tick."""
        ...


class Session:
    def __init__(
        self,
        welcome: Welcome,
        layout: Layout,
        world: World,
        clock: ClockEstimate,
        local_us: int,
        shooting: Triggers,
    ) -> None:
        self.view = View(layout, welcome.mode, welcome.rules, welcome.player, welcome.info)
        self.world, self.clock, self.player = world, clock, welcome.player
        clock.forget()  # This may be another server.
        course = Course.of(world, layout)
        self.prediction = Prediction(Stepper(welcome.rules, course, shooting), welcome.player)
        self.interpolation = InterpolationClock()
        self._is_resumed = False
        """Until its first body comes, which then keeps the way that it faces."""
        self.is_paused = False
        """From the server's word until its next snapshot. Meanwhile the view stands still."""
        self._is_server_paused = self._is_caught_up = False
        self._recent_ticks: deque[int] = deque(maxlen=_RECENT_SNAPSHOTS)
        self._newest_tick = 0
        self._unchecked: Snapshot | None = None
        self._body_tick = 0
        self._tick, self._jumps = 0, -1
        self.commands_sent = 0
        self._frame_us = local_us

    @property
    def loss(self) -> float:
        """The share of the last three seconds' snapshots that never came."""
        if not self._recent_ticks:
            return 0.0
        expected = (self._newest_tick - min(self._recent_ticks)) // TICKS_PER_PACKET + 1
        return 1 - len(self._recent_ticks) / max(expected, len(self._recent_ticks))

    def follow_on(self, commands_sent: int, *, is_resumed: bool) -> None:
        """Follow any earlier session on this link, whose Commands the server has counted."""
        predictor = self.prediction.predictor
        predictor.number = predictor.confirmed = self.commands_sent = commands_sent
        self._is_resumed = is_resumed

    def receive_message(self, data: object) -> None:
        message = SERVER_MESSAGES.decode(data)
        self.view.hear(message)
        if isinstance(message, Paused):
            self._is_server_paused = message.is_paused
            self.is_paused |= message.is_paused
        elif isinstance(message, Started | Lobby):
            if not self._is_caught_up:
                self._is_caught_up = True
                self.view.drop_arrivals()
            self._unchecked = None
            self.prediction.reconcile(np.zeros(1, body.BODY))

    def receive_snapshot(self, data: object, local_us: int) -> None:
        snapshot = packets.decode_snapshot(data)
        packets.check_snapshot(snapshot, self.view.armoury)
        if snapshot.tick in self._recent_ticks or self._is_server_paused:
            return
        if self.is_paused:
            self.is_paused, self._frame_us = False, local_us
            self.clock.forget()
        self._recent_ticks.append(snapshot.tick)
        self._newest_tick = max(self._newest_tick, snapshot.tick)
        self._feed_clock(snapshot, local_us)
        # Snapshots can overtake the message that a match has begun, or trail the last one.
        if (started := self.view.started) is not None and snapshot.tick >= started.tick:
            self.view.see(snapshot)
            if snapshot.body is not None and snapshot.tick > self._body_tick:
                self._unchecked, self._body_tick = snapshot, snapshot.tick

    def frame(self, local_us: int, pilot: CommandSource) -> list[bytes]:
        """Run one frame, once the clock has been steered. Return the packets to send."""
        elapsed_us, self._frame_us = local_us - self._frame_us, local_us
        if self.is_paused:
            self.clock.pause(local_us)
            self.view.events = []
            return []
        view, now_us = self.view, self.clock.now_us(local_us)
        if not self._newest_tick:
            view.advance(0, 0)
            return []
        if self._unchecked is not None:
            self._reconcile(self._unchecked)
            self._unchecked = None
        tick = tick_at(now_us)
        # Time that the clock jumps over did not pass, and the server grants nothing for it.
        due = min(tick - self._tick, CATCH_UP_TICKS) if self.clock.jumps == self._jumps else 1
        self._tick, self._jumps = tick, self.clock.jumps
        for _ in range(due):
            self._run_command(pilot)
        if not view.is_watching and body.is_present(view.body):
            share = (now_us - tick_start_us(tick)) * TICKS_PER_SECOND / SECOND_US
            view.position = self.prediction.drawn_position(share, elapsed_us)
        view.advance(now_us, self.interpolation.advance(now_us, tick_start_us(self._newest_tick)))
        return self._packets(local_us)

    def _feed_clock(self, snapshot: Snapshot, local_us: int) -> None:
        sent_us = tick_start_us(snapshot.tick) + snapshot.sent_after_us
        uplink_us = snapshot.uplink_us
        if uplink_us is not None:
            uplink_us = unwrap(uplink_us, 32, sent_us - local_us)
        self.clock.feed(local_us, sent_us, uplink_us, _SERVER_FRAME_US)

    def _reconcile(self, snapshot: Snapshot) -> None:
        assert snapshot.body is not None
        view, prediction = self.view, self.prediction
        before = body.copy_of(prediction.body)[0]
        view.subject = snapshot.subject
        prediction.confirm(snapshot.last_run)
        prediction.reconcile(np.zeros(1, body.BODY) if view.is_watching else snapshot.body)
        own = snapshot.body[0]
        view.body = own if view.is_watching else prediction.body[0]
        begun = before["stance"] == body.DEAD or before["life"] != own["life"]
        if not view.is_watching and own["stance"] != body.DEAD and begun:
            view.returns_us = None
            view.position = own["position"].astype(np.float64)
            yaw_rad = int(own["yaw"]) / UNITS_PER_RADIAN
            view.note(Respawned(yaw_rad if self._is_resumed else view.way_to_go_rad()))
        self._is_resumed = False

    def _run_command(self, pilot: CommandSource) -> None:
        view = self.view
        command = pilot.command(view)
        if view.phase != "playing":
            command["buttons"] = command["right"] = command["forward"] = command["slot"] = 0
        # The player reacted to the last frame, so that is the moment to be judged at.
        command["view_ms"] = (view.drawn_us + 500) // 1000 % 2**16
        outcome = self.prediction.run(command)
        if outcome.pellets is not None:
            self._show_shot(outcome.pellets)
        if len(outcome.punchers):
            view.note(Effect(packets.SHOT, self.player, body.FISTS, point(view.position)))

    def _show_shot(self, pellets: Pellets) -> None:
        """Show each pellet's tracer now. Only the server can say that it hurt anyone."""
        view, starts, directions = self.view, pellets.starts, pellets.directions
        ranges_m = view.armoury.range_m[pellets.weapons]
        if view.armoury.kinds[pellets.weapons[0]] != "hitscan":
            ranges_m[:] = 1  # Only the muzzle flash: what flies is an entity.
        ranges_m *= self.world.cast_rays(starts, starts + directions * ranges_m[:, None]).fraction
        if len(view.avatars):
            players_m = hitboxes.first_strikes_m(starts, directions, view.avatars)
            ranges_m = np.minimum(ranges_m, players_m)
        for weapon, end in zip(
            pellets.weapons, starts + directions * ranges_m[:, None], strict=True
        ):
            view.note(Effect(packets.SHOT, self.player, int(weapon), point(end)))

    def _packets(self, local_us: int) -> list[bytes]:
        prediction, number = self.prediction, self.prediction.predictor.number
        fresh = number - self.commands_sent
        if fresh < TICKS_PER_PACKET:
            return []
        self.commands_sent = number
        count = min(fresh + packets.REDUNDANT_COMMANDS, packets.COMMANDS_PER_PACKET_MAX)
        commands = prediction.recent_commands(count) or bytes(COMMAND.itemsize)
        packet = CommandPacket(number, local_us, self._newest_tick, commands).encode()
        # After a long frame no later packet could repeat all of these in time, so send two.
        return [packet] * (2 if fresh > packets.REDUNDANT_COMMANDS // 2 else 1)
