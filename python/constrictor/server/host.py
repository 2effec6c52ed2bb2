"""A whole server, less its sockets and its clock: lobby, match, results, and again.

Feed connections and messages to `connection_handler`, call `tick` sixty times a second, and
after each call send what `outbox` holds and log what `journal` holds.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from constrictor.bots.controller import BotController
from constrictor.bots.hearing import Noise, noises_of
from constrictor.bots.senses import Senses
from constrictor.bots.skill import skill_for
from constrictor.core import streams
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.text import CHAT_CHARS_MAX, plain_line
from constrictor.core.ticks import TICKS_PER_PACKET, tick_start_us, ticks_in
from constrictor.match.guarded_mode import GuardedMode, blamed_on
from constrictor.match.match import Match, MatchConfig
from constrictor.match.mode_faults import ModError
from constrictor.replay.capture import RecordedMatch
from constrictor.server import command_buffer, packet_batches
from constrictor.server.admission import admit
from constrictor.server.bot_slots import BotSlots
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.idle_watch import IdleWatch
from constrictor.server.lobby import LobbyState
from constrictor.server.moderation import Leaver, Moderation
from constrictor.server.outbox import Channel, Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.rejoiners import Rejoiners
from constrictor.server.replication.pair_table import UNATTENDED
from constrictor.server.replication.replicator import Replicator
from constrictor.server.validator import PacketValidator
from constrictor.shared import body, zones
from constrictor.shared.events import Ended, Event
from constrictor.wire import messages, packets
from constrictor.wire.lobby import PickTeam, SetReady
from constrictor.wire.messages import Disconnect, Paused, PlayerJoined, PlayerLeft, Said
from constrictor_kit.timed import SECOND_US
from constrictor_kit.zones import ZoneError

_HOUSEKEEPING_TICKS = 12
_LATENCY_PHASE, _IDLE_PHASE, _EXPIRY_PHASE = 1, 3, 7
"""Each chore has a tick of its own, on which no snapshots are sent."""
_LOOK_AHEAD_MAX_S = 0.45

JournalEntry = Event | Match | PlayerJoined | PlayerLeft | Said
"""What the log and the console are told. A `Match` is the start of one."""
MakeMatch = Callable[[MatchConfig, bytes, int, dict[int, str]], Match]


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
    waits_for_start: bool = False
    """Each lobby is held until `lobby.start` is called."""
    idle_kick_s: float | None = None


class Host:
    def __init__(
        self,
        config: MatchConfig,
        options: Options,
        entropy: Callable[[int], bytes],
    ) -> None:
        mode = check_playable(config, options)
        self.config, self.options = config, options
        rules = config.rules.server
        self.slots, self.outbox = PlayerSlots(rules.players_max), Outbox()
        validator = PacketValidator(rules, config.layout, options.password, entropy)
        self.connection_handler = ConnectionHandler(
            validator, self.slots, self.outbox, self, entropy, rules.reconnect_s
        )
        self.connection_handler.spare_bot = lambda: self._bot_slots.spare(self.match)
        self._offer_map()
        self.moderation = Moderation(validator.banned)
        self.lobby = LobbyState(
            self.slots, self.outbox, options.min_players, waits_for_start=options.waits_for_start
        )
        self.lobby.set_mode(mode)
        self.journal: list[JournalEntry] = []
        self.make_match: MakeMatch = Match
        """A recorder puts its own kind of match here."""
        self.match: Match | None = None
        self.replicator: Replicator | None = None
        self.matches_played = self.now_us = 0
        self.is_finished = self.is_changing_map = False
        self.is_paused = False
        """Then stop the clock, and call `stand_by` in place of `tick`."""
        self.stops_after_match: str | None = None
        """Set a reason, to have the server stop as soon as no match is running."""
        self._bot_controller: BotController | None = None
        self._rejoiners: Rejoiners | None = None
        self._noises: list[Noise] = []
        self._idle_watch = IdleWatch(options.idle_kick_s) if options.idle_kick_s else None
        self._results_until = 0
        self.latencies_s = np.full(PLAYERS_MAX, UNATTENDED)
        self.bot_latency_s = UNATTENDED
        """A benchmark sets this, to have fog of war treat every bot as a client."""
        self.bots_wanted, self._bot_slots = options.bots, BotSlots(self.slots)
        self._bot_slots.adjust(self.bots_wanted, self.connection_handler)

    def tick(self, tick: int, now_us: int) -> None:
        """Run one tick. `now_us` is the time it really is: at or after the tick's start."""
        self.now_us = now_us
        if tick % _HOUSEKEEPING_TICKS == _EXPIRY_PHASE:
            self.connection_handler.expire(now_us)
        elif tick % _HOUSEKEEPING_TICKS == _LATENCY_PHASE:
            self._measure_latencies()
        if self.match is None and self.stops_after_match:
            self.stop(self.stops_after_match)
        elif self.match is None and not self.is_changing_map:
            self._bot_slots.adjust(self.bots_wanted, self.connection_handler)
            if self.lobby.update(tick, self.config.rules.server.countdown_s):
                self._start_match(tick)
        if self.match and self.replicator and self.match.result is None:
            try:
                self._play(tick, self.match, self.replicator)
            except Exception as error:
                self._abandon(tick, self.match, error)
        else:
            rows = [slot.player for slot, _ in self.slots.connected()]
            command_buffer.discard(self.connection_handler.ring.queues, rows)
            if self.match and tick >= self._results_until:
                self._clear_match()
        self.connection_handler.settle(now_us)
        if tick % TICKS_PER_PACKET == 0:
            self._send_snapshots(tick, now_us)

    def stand_by(self, now_us: int) -> None:
        self.connection_handler.settle(now_us)
        if self.people != 1:
            self.set_paused(False)

    def set_paused(self, is_paused: bool) -> None:
        if is_paused != self.is_paused:
            self.is_paused = is_paused
            self.outbox.tell(self.slots, Paused(is_paused))
            for _, connection in self.slots.connected():
                connection.uplink_us = None  # It would tell the client of the clock as it was.

    def begin_map_change(self) -> None:
        """Call between matches. The world is not used again until `reconfigure`."""
        self.is_changing_map = True
        for slot in self.slots:
            self.connection_handler.change_map(slot, is_loaded_here=False)

    def reconfigure(self, config: MatchConfig) -> None:
        """Change the mode, rules or map between matches. Raises `Unplayable`, changing nothing."""
        mode = check_playable(config, replace(self.options, bots=self.bots_wanted))
        self.config, self.is_changing_map, rules = config, False, config.rules.server
        self.connection_handler.reconnect_s = rules.reconnect_s
        self.connection_handler.validator.reconfigure(rules, config.layout)
        self._offer_map()
        self.lobby.set_mode(mode)
        for slot, _ in self.slots.connected():
            self.slot_taken(slot, resumed=True)

    def end_match(self) -> bool:
        """End any match, and its results, on the next tick. Return whether there was one."""
        if self.match and self.replicator and self.match.result is None:
            self.match.end()
            self._publish(self.match.take_events(), self.replicator)
        self._results_until = 0
        self.set_paused(False)
        return self.match is not None

    def stop(self, reason: str) -> None:
        self.end_match()
        self.connection_handler.close(Disconnect(reason, is_error=False))
        self.is_finished = True

    def slot_taken(self, slot: PlayerSlot, *, resumed: bool) -> None:
        tell, is_welcomed = self.outbox.tell, self._welcome(slot)
        for other in self.slots if is_welcomed else ():
            if other is not slot or resumed:
                tell([slot], PlayerJoined(other.player, other.name, other.is_bot, other.look))
        if not resumed:
            self.journal.append(
                arrival := PlayerJoined(slot.player, slot.name, slot.is_bot, slot.look)
            )
            tell(self.slots, arrival)
            if self._rejoiners:
                self._rejoiners.join(slot, self.slots)
            if self.replicator:
                self.replicator.arrived(slot)
        if is_welcomed and self.replicator:
            self.replicator.catch_up(slot)
        elif is_welcomed:
            self.lobby.catch_up(slot)
        if is_welcomed and self.is_paused:
            tell([slot], Paused(is_paused=True))

    def slot_released(self, slot: PlayerSlot, reason: str) -> None:
        self.journal.append(departure := PlayerLeft(slot.player, reason))
        self.outbox.tell(self.slots, departure)
        self._bot_slots.note_departure(slot, reason)
        if not slot.is_bot:
            self.moderation.leavers.append(Leaver(slot.name, slot.address, self.moderation.now_s))
        if self._rejoiners:
            self._rejoiners.leave(slot)
        if self.replicator:
            self.replicator.departed(slot)

    def requested(self, slot: PlayerSlot, request: messages.Request) -> None:
        if self._idle_watch:
            self._idle_watch.note_request(slot)
        is_speech = isinstance(request, messages.Say | messages.Mark)
        if is_speech and self.moderation.is_muted(slot.address):
            self.outbox.tell([slot], Said(None, "You are muted.", team_only=False))
        elif isinstance(request, PickTeam | SetReady):
            self.lobby.request(slot, request)
        elif isinstance(request, messages.Say):
            if text := plain_line(request.text, CHAT_CHARS_MAX):
                self.journal.append(said := Said(slot.player, text, request.team_only))
                self.outbox.tell(self._team_of(slot) if request.team_only else self.slots, said)
        elif isinstance(request, messages.Mark) and self.match and self.replicator:
            marked = messages.Marked(slot.player, made_us=self.match.state.now_us, **vars(request))
            self.replicator.mark(marked, self._team_of(slot))
            if isinstance(self.match, RecordedMatch):
                self.match.note_ping(marked)
            if self._bot_controller:
                self._bot_controller.ping(
                    (mate.player for mate in self._team_of(slot)), request.position, request.kind
                )
        elif isinstance(request, messages.WatchNext) and self.replicator:
            self.replicator.watch_next(slot, request.step)

    def _offer_map(self) -> None:
        config, kb_per_s = self.config, self.config.rules.server.map_upload_kb_per_s
        self.connection_handler.offer_map(config.layout.digest, config.map_file, kb_per_s)

    def _welcome(self, slot: PlayerSlot) -> bool:
        """Begin a client's session, unless it must first load the map. Return whether it began."""
        config, connection = self.config, slot.connection
        if connection is None:
            return False
        has_map = connection.map_digest == config.layout.digest and not connection.is_loading
        if self.is_changing_map or not has_map:
            self.connection_handler.change_map(slot, is_loaded_here=not self.is_changing_map)
            return False
        welcome = messages.Welcome(
            slot.player, slot.token, config.mode, config.rules, self.lobby.mode.info
        )
        self.outbox.tell([slot], welcome)
        connection.welcomes_unanswered += 1
        connection.welcomed_us = max(self.now_us, connection.heard_us)
        return True

    def _measure_latencies(self) -> None:
        latencies_s = [self.bot_latency_s] * PLAYERS_MAX
        shown = self.replicator.shown if self.replicator else {}
        for slot, connection in self.slots.connected():
            latency_s = min(connection.measure_round_trip() / SECOND_US, _LOOK_AHEAD_MAX_S)
            for player in (slot.player, shown.get(slot.player)):
                if player is not None and latency_s > latencies_s[player]:
                    latencies_s[player] = latency_s
        self.latencies_s[:] = latencies_s

    def _team_of(self, slot: PlayerSlot) -> list[PlayerSlot]:
        if self.match is None or (team := self.match.state.teams[slot.player]) == NOBODY:
            return [slot]
        return [other for other in self.slots if self.match.state.teams[other.player] == team]

    def _start_match(self, tick: int) -> None:
        secret = streams.derive(self.options.secret, f"match {self.matches_played}")
        people_first = sorted(self.slots, key=lambda slot: slot.is_bot)
        parties = {slot.player: slot.party for slot in people_first}
        self.match = self.make_match(self.config, secret, tick, parties)
        self.replicator = Replicator(self.match, self.slots, self.outbox, self.config.sight_rays)
        self._rejoiners = Rejoiners(self.match)
        self.journal.append(self.match)
        setting = self.config.rules.server.bot_skill
        skills = {
            slot.player: skill_for(setting, slot.player) for slot in self.slots if slot.is_bot
        }
        config, random = self.config, streams.generator(secret, "bots")
        self._bot_controller = (
            BotController(skills, config.rules, config.layout, config.world, random)
            if skills
            else None
        )

    def _play(self, tick: int, match: Match, replicator: Replicator) -> None:
        state, slots = match.state, self.slots
        bot_commands = {}
        if self._bot_controller:
            timed = state.zone, state.flight, state.hills, state.airdrops, self._noises
            sees, entities = replicator.sight.sees, state.entities.values()
            rest = *timed, entities, state.item_tiers, state.damage_dealt, replicator.in_play
            senses = Senses(tick, state.bodies, state.teams, sees, state.items, *rest)
            bot_commands = self._bot_controller.commands_by_player(senses)
        rewind_max_us = self.config.rules.server.rewind_max_ms * 1000
        now_us, ring = tick_start_us(tick), self.connection_handler.ring
        batches = admit(slots, ring, bot_commands, state.bodies, now_us, rewind_max_us)
        events = match.step(tick, batches)
        needs_people = self.options.min_players > 0
        deserted = all(slot.is_bot and needs_people for slot in slots)
        if deserted and match.result is None:
            match.end()
        elif self._idle_watch and tick % _HOUSEKEEPING_TICKS == _IDLE_PHASE:
            self._idle_watch.enforce(self.connection_handler, state.bodies, _HOUSEKEEPING_TICKS)
        if match.result is not None and not any(isinstance(event, Ended) for event in events):
            events += match.take_events()
        self._publish(events, replicator)
        self._noises = noises_of(events, state) if self._bot_controller and not match.result else []
        replicator.sight.update(state, self.latencies_s)
        if match.result is not None:
            self._results_until = tick + ticks_in(
                self.config.rules.server.results_s * (not deserted)
            )

    def _abandon(self, tick: int, match: Match, error: Exception) -> None:
        """End a mod's match that has tripped the bots or replication. Otherwise, raise."""
        match.fail(error)
        with suppress(Exception):  # The result goes out first, and the same may then recur.
            self.end_match()
        self._results_until = tick + ticks_in(self.config.rules.server.results_s)

    def _publish(self, events: list[Event], replicator: Replicator) -> None:
        self.journal += events
        if self.match and self.match.result is not None:
            self._rejoiners = None
        replicator.announce(events)

    def _clear_match(self) -> None:
        self.match = self.replicator = self._bot_controller = None
        self.matches_played += 1
        if self.matches_played == self.options.matches:
            self.stop("The server has played its last match.")

    def _send_snapshots(self, tick: int, now_us: int) -> None:
        after = min(max(now_us - tick_start_us(tick), 0) // packets.SENT_AFTER_UNIT_US, 2**16 - 1)
        queues = self.connection_handler.ring.queues
        slots, peers, stamps = packet_batches.stamp(list(self.slots), queues, tick, after)
        if self.replicator and self.match and self.match.result is None:
            try:
                built = self.replicator.snapshots(stamps, slots)
            except Exception as error:
                self._abandon(tick, self.match, error)
                return
        else:
            built = list(map(packets.encode_snapshot, stamps, (slot.player for slot in slots)))
        self.outbox.send_each(peers, Channel.SNAPSHOT, built)

    @property
    def is_idle(self) -> bool:
        """Tell whether nothing can happen until someone connects."""
        lobby = self.lobby.announced
        waiting = lobby is not None and lobby.starts_us is None and not self.is_changing_map
        return (
            waiting and not self.connection_handler.validator.connections and not self.is_finished
        )

    @property
    def people(self) -> int:
        return sum(not slot.is_bot for slot in self.slots)

    @property
    def phase(self) -> str:
        if self.is_changing_map or self.is_paused:
            return "paused" if self.is_paused else "loading"
        return "lobby" if not self.match else "results" if self.match.result else "playing"

    @property
    def alive(self) -> int:
        return int((self.match.state.bodies["stance"] != body.DEAD).sum()) if self.match else 0


def check_playable(config: MatchConfig, options: Options) -> GuardedMode:
    """Return the mode, for a lobby to consult. Raises `Unplayable`."""
    layout, rules = config.layout, config.rules
    try:
        with blamed_on(config.mode_type):
            mode = GuardedMode(config.mode_type, rules)
            lacking, has_zone = mode.lacks(layout), mode.has("has_zone")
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
    if has_zone:
        try:
            zones.check_closable(rules.zone, layout)
        except ZoneError as error:
            raise Unplayable(f"{unsuited}: {error}") from None
    return mode
