"""A whole server, less its sockets and its clock: lobby, match, results, and again.

Feed connections and messages to `connection_handler`, call `tick` sixty times a second, and
after each call send what `outbox` holds and log what `journal` holds.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

from constrictor.config.command_line import DEFAULT_PORT
from constrictor.core import streams
from constrictor.match.match import Match, MatchConfig
from constrictor.server import command_buffer, packet_batches
from constrictor.server.bot_slots import BotSlots
from constrictor.server.chat import ChatRelay
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.game_offer import GameOffer
from constrictor.server.idle_watch import IdleWatch
from constrictor.server.latencies import measure_latencies_s
from constrictor.server.lobby import LobbyState
from constrictor.server.moderation import Moderation
from constrictor.server.outbox import Outbox
from constrictor.server.pause import Pause
from constrictor.server.playable import check_playable
from constrictor.server.player_slots import OwnBot, PlayerSlots
from constrictor.server.replication.pair_table import UNATTENDED
from constrictor.server.replication.replicator import Replicator
from constrictor.server.running_match import Record, RunningMatch
from constrictor.server.validator import PacketValidator
from constrictor.shared import body
from constrictor.shared.match_id import match_number
from constrictor.wire.lobby import PickTeam, ServerInfo, SetReady
from constrictor.wire.messages import PROTOCOL, Mark, PlayerJoined, PlayerLeft, Say, WatchNext

_HOUSEKEEPING_TICKS = 12
_LATENCY_TURN, _IDLE_TURN, _EXPIRY_TURN = 1, 3, 7
"""Each chore has a tick of its own, on which no snapshots are sent."""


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
    listing: ServerInfo = ServerInfo(PROTOCOL, DEFAULT_PORT)  # noqa: RUF009 (it is frozen)
    """What lists of servers are told, less the game and its players."""
    record: Record | None = None
    fingerprint: str = ""
    """Of the server's key."""
    bot_latency_s: float = UNATTENDED
    """A benchmark gives one, to have fog of war treat every bot as a client."""
    own_bots: tuple[OwnBot, ...] = ()
    """In addition to `bots`."""
    run_name: str = ""
    """Tells its matches from those of another run with the same secret and the same players."""


class Host:
    def __init__(
        self, config: MatchConfig, options: Options, entropy: Callable[[int], bytes]
    ) -> None:
        rules, self.options = config.rules.server, options
        self.slots = slots = PlayerSlots(rules.players_max)
        self.outbox = outbox = Outbox()
        self.journal = outbox.journal
        self.moderation = Moderation()
        salt = entropy(16) if options.password else b""
        validator = PacketValidator(
            rules, self.moderation, options.password, salt, options.fingerprint
        )
        self.offer = GameOffer(slots, outbox, entropy, options.listing, salt)
        handler = ConnectionHandler(validator, self.offer, slots, outbox, entropy)
        self.connection_handler = handler
        self.lobby = LobbyState(slots, outbox, options.min_players, options.waits_for_start)
        self.bots = BotSlots(slots, handler, options.bots, options.own_bots)
        self._chat = ChatRelay(slots, outbox, self.moderation)
        self.pause = Pause(slots, outbox)
        limit_s = options.idle_kick_s
        self._idle_watch = IdleWatch(slots, outbox, handler, limit_s) if limit_s else None
        self.latencies_s = measure_latencies_s(slots, {}, options.bot_latency_s)
        self.running: RunningMatch | None = None
        self.matches_played = self.now_us = 0
        self.is_finished = False
        self.stop_reason: str | None = None
        """Set one, to have the server stop as soon as no match is running."""
        self.reconfigure(config)
        self.bots.adjust()
        self.act_on_events()

    def tick(self, tick: int, now_us: int) -> None:
        """Run one tick. `now_us` is the time it really is: at or after the tick's start."""
        self.now_us, ring = now_us, self.connection_handler.ring
        self._keep_house(tick % _HOUSEKEEPING_TICKS)
        self.bots.make_room(self.match)
        self.act_on_events()
        if self.running is None:
            self._run_lobby(tick)
        if self.running and self.running.match.result is None:
            self.running.play(tick, now_us, ring, self.latencies_s)
            if not self.slots or (self.options.min_players and not self.slots.people):
                self.end_match()
        else:
            command_buffer.discard(ring.queues, [slot.player for slot, _ in self.slots.connected()])
            if self.running and tick >= self.running.results_until_tick:
                self._close_match()
            packet_batches.send_snapshots(self.slots, ring, self.outbox, tick, now_us)
        self._settle(now_us)

    def stand_by(self, now_us: int) -> None:
        self.bots.make_room(self.match)
        self._settle(now_us)
        self.pause.set(self.pause.is_on)  # It ends if someone has come or gone.

    def act_on_events(self) -> None:
        """Each tick does this. Call it between ticks to see the outcome of a dismissal at once."""
        for slot, event in self.connection_handler.take_events():
            if self._idle_watch:
                self._idle_watch.note_activity(slot)
            match event:
                case PlayerJoined():
                    self.outbox.publish(self.slots, event)
                    if self.running:
                        self.running.join(slot)
                case PlayerLeft():
                    self.outbox.publish(self.slots, event)
                    if not slot.is_bot:
                        self.moderation.note_leaver(slot.name, slot.address)
                    if self.running:
                        self.running.leave(slot)
                case PickTeam() | SetReady():
                    self.lobby.request(slot, event)
                case Say() | Mark():
                    self._chat.receive(slot, event, self.running)
                case WatchNext() if self.replicator:
                    self.replicator.spectating.watch_next(slot, event.step)

    def begin_map_change(self) -> None:
        """Call between matches. The world is not used again until `reconfigure`."""
        self.act_on_events()  # While the clients can still be told.
        self.offer.withdraw()

    def reconfigure(self, config: MatchConfig) -> None:
        """Change the mode, rules or map between matches. Raises `Unplayable`, changing nothing."""
        mode = check_playable(config, self.bots.total + self.options.min_players)
        self.act_on_events()  # While the clients can still be told.
        self.config = config
        self.connection_handler.change_game(config, mode.info)
        self.lobby.set_mode(mode)

    def end_match(self) -> bool:
        """End any match, and its results, on the next tick. Return whether there was one."""
        if self.running:
            self.running.end()
        self.pause.set(False)
        return self.running is not None

    def stop(self, reason: str) -> None:
        self.end_match()
        self.connection_handler.close(reason)
        self.act_on_events()
        self.is_finished = True

    def _keep_house(self, turn: int) -> None:
        if turn == _EXPIRY_TURN:
            self.connection_handler.expire(self.now_us)
        elif turn == _LATENCY_TURN:
            shown = self.replicator.shown if self.replicator else {}
            self.latencies_s = measure_latencies_s(self.slots, shown, self.options.bot_latency_s)
        elif turn == _IDLE_TURN and self._idle_watch and self.match and not self.match.result:
            self._idle_watch.enforce(self.match.state.bodies, _HOUSEKEEPING_TICKS)

    def _run_lobby(self, tick: int) -> None:
        if self.stop_reason:
            self.stop(self.stop_reason)
        elif not self.is_changing_map:
            self.bots.adjust()
            self.act_on_events()
            if self.lobby.update(tick, self.config.rules.server.countdown_s):
                secret = streams.derive(self.options.secret, f"match {self.matches_played}")
                config = dataclasses.replace(self.config, match_number=self._number(secret, tick))
                self.running = RunningMatch(
                    config, secret, tick, self.slots, self.outbox, self.options.record
                )

    def _number(self, secret: bytes, tick: int) -> int:
        config, names = self.config, [slot.name for slot in self.slots]
        game = config.mode, config.layout.digest, config.rules
        return match_number(streams.derive(secret, "id"), tick, game, names, self.options.run_name)

    def _close_match(self) -> None:
        self.running = None
        self.matches_played += 1
        if self.matches_played == self.options.matches:
            self.stop("The server has played its last match.")

    def _settle(self, now_us: int) -> None:
        """Let in those who wait, and tell each what it would know if it had been here all along."""
        self.connection_handler.settle(now_us)
        self.act_on_events()
        for slot in self.connection_handler.welcome(now_us):
            for other in self.slots:
                self.outbox.tell([slot], other.arrival)
            (self.replicator or self.lobby).catch_up(slot)
            self.pause.catch_up(slot)

    @property
    def match(self) -> Match | None:
        return self.running.match if self.running else None

    @property
    def replicator(self) -> Replicator | None:
        return self.running.replicator if self.running else None

    @property
    def is_changing_map(self) -> bool:
        return self.offer.is_withdrawn

    @property
    def is_idle(self) -> bool:
        """Tell whether nothing can happen until someone connects."""
        lobby = self.lobby.announced
        waiting = lobby is not None and lobby.starts_us is None and not self.is_changing_map
        return waiting and not self.connection_handler.connections and not self.is_finished

    @property
    def phase(self) -> str:
        if self.is_changing_map or self.pause.is_on:
            return "paused" if self.pause.is_on else "loading"
        return "lobby" if not self.match else "results" if self.match.result else "playing"

    @property
    def alive(self) -> int:
        return int((self.match.state.bodies["stance"] != body.DEAD).sum()) if self.match else 0
