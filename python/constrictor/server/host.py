"""A whole server, less its sockets and its clock: lobby, match, results, and again.

Feed connections and messages to `connection_handler`, call `tick` sixty times a second, and
after each call send what `outbox` holds and log what `journal` holds.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from constrictor import streams
from constrictor.bots.controller import BotController
from constrictor.bots.hearing import Noise, noises_of
from constrictor.bots.senses import Senses
from constrictor.bots.skill import bot_name, skill_for
from constrictor.limits import NOBODY, PLAYERS_MAX
from constrictor.match.match import Drivers, Match, MatchConfig
from constrictor.match.mode_faults import ModError, blamed_on
from constrictor.match.modes import Mode
from constrictor.server.admission import admit
from constrictor.server.connection_handler import MADE_ROOM, ConnectionHandler
from constrictor.server.outbox import Outbox, Outgoing, Route
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.replication.fog_of_war import UNATTENDED
from constrictor.server.replication.replicator import Replicator
from constrictor.server.sides import Sides
from constrictor.server.validator import PacketValidator
from constrictor.shared import body, zones
from constrictor.shared.events import Ended, Event
from constrictor.text import CHAT_CHARS_MAX, plain_line
from constrictor.ticks import SECOND_US, TICKS_PER_PACKET, tick_start_us, ticks_in
from constrictor.wire import messages, packets
from constrictor.wire.messages import Disconnect, Lobby, PlayerJoined, PlayerLeft, Said

_HOUSEKEEPING_TICKS = 12
_LATENCY_PHASE, _EXPIRY_PHASE, _SIDES_PHASE = 1, 7, 11
"""Each chore has a tick of its own, on which no snapshots are sent."""
_LOOK_AHEAD_MAX_S = 0.45

MakeMatch = Callable[[MatchConfig, bytes, int, dict[int, str], Drivers | None], Match]


class Unplayable(Exception):
    """The map, the mode and the options do not go together."""


@dataclass(frozen=True)
class Options:
    secret: bytes
    """Every match's randomness is derived from this."""
    bots: int = 0
    min_players: int = 1
    matches: int | None = None
    password: str = ""


class Host:
    def __init__(
        self,
        config: MatchConfig,
        options: Options,
        entropy: Callable[[int], bytes],
        drivers: Drivers | None = None,
    ) -> None:
        _check_playable(config, options)
        self._mode = config.make_mode()
        """Asked only what is the same in every match."""
        self.config, self.options, self._drivers = config, options, drivers
        rules = config.rules.server
        self.seats, self.outbox = PlayerSlots(rules.players_max), Outbox()
        validator = PacketValidator(rules, config.layout, options.password, entropy)
        self.connection_handler = ConnectionHandler(
            validator, self.seats, self.outbox, self, entropy, rules.reconnect_s, self._spare_bot
        )
        self.journal: list[object] = []
        self.make_match: MakeMatch = Match
        """A recorder puts its own kind of match here."""
        self.match: Match | None = None
        self.replicator: Replicator | None = None
        self.matches_played = 0
        self.is_finished = False
        self.stops_after_match: str | None = None
        """Set a reason, to have the server stop as soon as no match is running."""
        self._bot_controller: BotController | None = None
        self._sides: Sides | None = None
        self._noises: list[Noise] = []
        self._lobby: Lobby | None = Lobby(None, 0)
        """As last announced. None from a match's start until the next is."""
        self._results_until = 0
        self.latencies_s = np.full(PLAYERS_MAX, UNATTENDED)
        self.bot_latency_s = UNATTENDED
        """A benchmark sets this, to have fog of war treat every bot as a client."""
        self._bots_owed = [bot_name(number) for number in range(options.bots)]
        """Those that wait for a free seat."""
        self._seat_bots()

    def tick(self, tick: int, now_us: int) -> None:
        """Run one tick. `now_us` is the time it really is: at or after the tick's start."""
        if tick % _HOUSEKEEPING_TICKS == _EXPIRY_PHASE:
            self.connection_handler.expire(now_us)
        elif tick % _HOUSEKEEPING_TICKS == _LATENCY_PHASE:
            self._measure_latencies()
        if self.match is None and self.stops_after_match:
            self.stop(self.stops_after_match)
        elif self.match is None:
            self._wait_in_lobby(tick)
        if self.match and self.replicator and self.match.result is None:
            self._play(tick, self.match, self.replicator)
        else:
            for _, connection in self.seats.connected():
                connection.command_buffer.take()
            if self.match and tick >= self._results_until:
                self._clear_match()
        self.connection_handler.settle(now_us)
        if tick % TICKS_PER_PACKET == 0:
            self._send_snapshots(tick, now_us)

    def stop(self, reason: str) -> None:
        if self.match and self.replicator and self.match.result is None:
            self.match.end()
            self._publish(self.match.take_events(), self.replicator)
        self.connection_handler.close(Disconnect(reason, is_error=False))
        self.is_finished = True

    def seated(self, seat: PlayerSlot, *, resumed: bool) -> None:
        tell = self.outbox.tell
        game = self.config.mode, self.config.rules, self._mode.info
        tell([seat], messages.Welcome(seat.player, seat.token, *game))
        if seat.connection:
            for other in self.seats:
                if other is not seat or resumed:
                    tell([seat], PlayerJoined(other.player, other.name, other.is_bot))
        if not resumed:
            self.journal.append(arrival := PlayerJoined(seat.player, seat.name, seat.is_bot))
            tell(self.seats, arrival)
            if self._sides:
                self._sides.join(seat, self.seats)
        if self.replicator:
            if not resumed:
                self.replicator.arrived(seat)
            self.replicator.catch_up(seat)
        elif self._lobby:
            tell([seat], self._lobby)

    def unseated(self, seat: PlayerSlot, reason: str) -> None:
        self.journal.append(departure := PlayerLeft(seat.player, reason))
        self.outbox.tell(self.seats, departure)
        if reason == MADE_ROOM:
            self._bots_owed.append(seat.name)
        if self._sides:
            self._sides.leave(seat)
        if self.replicator:
            self.replicator.departed(seat)

    def requested(self, seat: PlayerSlot, request: object) -> None:
        if isinstance(request, messages.Say):
            if text := plain_line(request.text, CHAT_CHARS_MAX):
                self.journal.append(said := Said(seat.player, text, request.team_only))
                self.outbox.tell(self._team_of(seat) if request.team_only else self.seats, said)
        elif isinstance(request, messages.Mark) and self.match and self.replicator:
            marked = messages.Marked(seat.player, request.position, self.match.state.now_us)
            self.replicator.mark(marked, self._team_of(seat))
            if self._bot_controller:
                self._bot_controller.ping(
                    (mate.player for mate in self._team_of(seat)), request.position
                )
        elif isinstance(request, messages.WatchNext) and self.replicator:
            self.replicator.watch_next(seat, request.step)

    def _measure_latencies(self) -> None:
        latencies_s = [self.bot_latency_s] * PLAYERS_MAX
        shown = self.replicator.shown if self.replicator else {}
        for seat, connection in self.seats.connected():
            latency_s = min(connection.measure_round_trip() / SECOND_US, _LOOK_AHEAD_MAX_S)
            for player in (seat.player, shown.get(seat.player)):
                if player is not None and latency_s > latencies_s[player]:
                    latencies_s[player] = latency_s
        self.latencies_s[:] = latencies_s

    def _team_of(self, seat: PlayerSlot) -> list[PlayerSlot]:
        if self.match is None or (team := self.match.state.teams[seat.player]) == NOBODY:
            return [seat]
        return [other for other in self.seats if self.match.state.teams[other.player] == team]

    def _seat_bots(self) -> None:
        while self._bots_owed and not self.seats.is_full and not self.connection_handler.has_queue:
            self.seated(self.seats.add(self._bots_owed.pop(0)), resumed=False)

    def _spare_bot(self) -> PlayerSlot | None:
        """Choose the bot that would be missed least: one that is out, or has no person's side."""
        bots = [seat for seat in self.seats if seat.is_bot][::-1]
        if self.match is None:
            return next(iter(bots), None)
        teams, in_play = self.match.state.teams, self.match.state.in_play()
        manned = {teams[seat.player] for seat in self.seats if not seat.is_bot}
        return min(bots, key=lambda s: (in_play[s.player], teams[s.player] in manned), default=None)

    def _wait_in_lobby(self, tick: int) -> None:
        self._seat_bots()
        clients, now_us = len(self.seats.connected()), tick_start_us(tick)
        bots = sum(seat.is_bot for seat in self.seats)
        needed = 1 if self._mode.joinable else 2
        missing = max(self.options.min_players - clients, needed - clients - bots, 0)
        starts_us = self._lobby.starts_us if self._lobby else None
        if starts_us is None:
            starts_us = tick_start_us(tick + ticks_in(self.config.rules.server.countdown_s))
        lobby = Lobby(None if missing else starts_us, missing)
        if lobby != self._lobby:
            self._lobby = lobby
            self.outbox.tell(self.seats, lobby)
        if not missing and now_us >= starts_us:
            self._start_match(tick)

    def _start_match(self, tick: int) -> None:
        secret = streams.derive(self.options.secret, f"match {self.matches_played}")
        people_first = sorted(self.seats, key=lambda seat: seat.is_bot)
        parties = {seat.player: seat.party for seat in people_first}
        self.match = self.make_match(self.config, secret, tick, parties, self._drivers)
        self.replicator = Replicator(self.match, self.seats, self.outbox, self.config.sight_rays)
        self._sides, self._lobby = Sides(self.match), None
        self.journal.append(self.match)
        setting = self.config.rules.server.bot_skill
        skills = {
            seat.player: skill_for(setting, seat.player) for seat in self.seats if seat.is_bot
        }
        config, random = self.config, streams.generator(secret, "bots")
        self._bot_controller = (
            BotController(skills, config.rules, config.layout, config.world, random)
            if skills
            else None
        )

    def _play(self, tick: int, match: Match, replicator: Replicator) -> None:
        state, seats = match.state, self.seats
        bot_commands = {}
        if self._bot_controller:
            timed = state.zone, state.flight, state.hills, state.airdrops, self._noises
            sees, entities = replicator.sight.sees, state.entities.values()
            senses = Senses(tick, state.bodies, state.teams, sees, state.items, *timed, entities)
            bot_commands = self._bot_controller.commands_by_player(senses)
        rewind_max_us = self.config.rules.server.rewind_max_ms * 1000
        batches = admit(seats, bot_commands, state.bodies, tick_start_us(tick), rewind_max_us)
        events = match.step(tick, batches)
        needs_people = self.options.min_players > 0
        deserted = all(seat.is_bot and needs_people for seat in seats)
        if deserted and match.result is None:
            match.end()
        elif self._sides and tick % _HOUSEKEEPING_TICKS == _SIDES_PHASE:
            self._sides.review(seats)
        if match.result is not None and not any(isinstance(event, Ended) for event in events):
            events += match.take_events()
        self._publish(events, replicator)
        self._noises = noises_of(events, state) if self._bot_controller and not match.result else []
        replicator.sight.update(state, self.latencies_s)
        if match.result is not None:
            self._results_until = tick + ticks_in(
                self.config.rules.server.results_s * (not deserted)
            )

    def _publish(self, events: list[Event], replicator: Replicator) -> None:
        self.journal += events
        if self.match and self.match.result is not None:
            self._sides = None
        replicator.announce(events)

    def _clear_match(self) -> None:
        self.match = self.replicator = self._bot_controller = None
        self.matches_played += 1
        if self.matches_played == self.options.matches:
            self.stop("The server has played its last match.")

    def _send_snapshots(self, tick: int, now_us: int) -> None:
        connected = self.seats.connected()
        after = min(max(now_us - tick_start_us(tick), 0) // packets.SENT_AFTER_UNIT_US, 2**16 - 1)
        stamps = [
            (tick, connection.command_buffer.last_run, after, connection.uplink_us)
            for _, connection in connected
        ]
        seats = [seat for seat, _ in connected]
        if self.replicator and self.match and self.match.result is None:
            built = self.replicator.snapshots(stamps, seats)
        else:
            built = list(map(packets.encode_snapshot, stamps, (seat.player for seat in seats)))
        outgoing, route = self.outbox.outgoing, Route.SNAPSHOT
        for (_, connection), data in zip(connected, built, strict=True):
            connection.uplink_us = None
            outgoing.append(Outgoing(connection.peer, route, data))

    @property
    def is_idle(self) -> bool:
        """Tell whether nothing can happen until someone connects."""
        waiting = self._lobby is not None and self._lobby.missing > 0
        return (
            waiting and not self.connection_handler.validator.connections and not self.is_finished
        )

    @property
    def alive(self) -> int:
        return int((self.match.state.bodies["stance"] != body.DEAD).sum()) if self.match else 0


def _check_playable(config: MatchConfig, options: Options) -> None:
    layout, rules = config.layout, config.rules
    try:
        with blamed_on(config.mode_class or Mode):
            lacking = (mode := config.make_mode()).lacks(layout)
    except ModError as error:
        raise Unplayable(error) from None
    unsuited = f"the map {layout.name} does not suit {config.mode}"
    if lacking:
        raise Unplayable(f"{unsuited}: it needs {lacking}")
    if not len(layout.ground.points()):
        raise Unplayable(f"{unsuited}: it has no standable ground inside its play area")
    if options.bots + options.min_players > rules.server.players_max:
        limit = f"server.players_max is {rules.server.players_max}"
        raise Unplayable(f"--bots and --min-players leave no room: {limit}")
    if mode.has_zone:
        try:
            zones.check_closable(rules.zone, layout)
        except zones.ZoneError as error:
            raise Unplayable(f"{unsuited}: {error}") from None
