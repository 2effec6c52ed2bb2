"""One match on a server, from its first tick to the end of its results, with all that serves it."""

from collections.abc import Callable
from contextlib import suppress

from constrictor.bots.controller import BotController
from constrictor.bots.hearing import Noise
from constrictor.bots.standard.levels import level_for
from constrictor.core import streams
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import tick_start_us, ticks_in
from constrictor.match.match import Match, MatchConfig
from constrictor.replay.capture import Entrant, RecordedMatch
from constrictor.server import packet_batches
from constrictor.server.admission import admit
from constrictor.server.bot_senses import noises_of, senses_of
from constrictor.server.command_buffer import CommandRing
from constrictor.server.outbox import BotFailed, Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.rejoiners import Rejoiners
from constrictor.server.replication.replicator import Replicator
from constrictor.shared.events import Event
from constrictor.wire.messages import Mark, Marked
from constrictor_kit.arrays import Floats

Record = Callable[
    [MatchConfig, bytes, int, dict[int, str], Callable[[int], Entrant]], RecordedMatch | None
]
"""Makes a match that is recorded, if it can."""


class RunningMatch:
    def __init__(
        self,
        config: MatchConfig,
        secret: bytes,
        tick: int,
        slots: PlayerSlots,
        outbox: Outbox,
        record: Record | None,
    ) -> None:
        self._slots, self._outbox, self._rules = slots, outbox, config.rules.server
        self._entrants = {slot.player: _entrant(slot) for slot in slots}
        """A newcomer may have left its slot again by the time that the match hears of it."""
        people_first = sorted(slots, key=lambda slot: slot.is_bot)
        setting = config, secret, tick, {slot.player: slot.party for slot in people_first}
        self._recorded = record(*setting, self._entrants.__getitem__) if record else None
        self.match = self._recorded or Match(*setting)
        self.replicator = Replicator(self.match, slots, outbox, config.sight_rays)
        self._rejoiners = Rejoiners(self.match)
        skill = self._rules.bot_skill
        classes = {
            slot.player: slot.own_bot.bot if slot.own_bot else level_for(skill, slot.player)
            for slot in slots
            if slot.is_bot
        }
        self.bots: BotController | None = None
        if classes:
            random = streams.generator(secret, "bots")
            self.bots = BotController(classes, config.rules, config.layout, config.world, random)
        self._noises: list[Noise] = []
        self.results_until_tick = 0
        outbox.journal.append(self.match)

    def play(self, tick: int, now_us: int, ring: CommandRing, latencies_s: Floats) -> None:
        """Run one tick, and send what came of it."""
        self._contained(lambda: self._play(tick, now_us, ring, latencies_s))
        if self.match.result is not None:
            self.results_until_tick = tick + ticks_in(self._rules.results_s)

    def end(self) -> None:
        """Skip the results too."""
        self._contained(self._end)
        self.results_until_tick = 0

    def join(self, slot: PlayerSlot) -> None:
        self._entrants[slot.player] = _entrant(slot)
        if self.match.result is None:
            self._rejoiners.join(slot, self._slots)
        self.replicator.arrived(slot)

    def leave(self, slot: PlayerSlot) -> None:
        if self.match.result is None:
            self._rejoiners.leave(slot)
        self.replicator.departed(slot)
        if self.bots:
            self.bots.dismiss(slot.player)

    def mark(self, slot: PlayerSlot, mark: Mark) -> None:
        marked = Marked(slot.player, made_us=self.match.state.now_us, **vars(mark))
        team = self.team_of(slot)
        self.replicator.mark(marked, team)
        if self._recorded:
            self._recorded.note_ping(marked)
        if self.bots:
            self.bots.ping((mate.player for mate in team), mark.position, mark.kind)

    def team_of(self, slot: PlayerSlot) -> list[PlayerSlot]:
        teams = self.match.state.teams
        if teams[slot.player] == NOBODY:
            return [slot]
        return [other for other in self._slots if teams[other.player] == teams[slot.player]]

    def _contained(self, work: Callable[[], None]) -> None:
        """End a mod's match if it trips the bots or replication. A built-in mode's raises."""
        try:
            work()
        except Exception as error:
            self.match.fail(error)
            with suppress(Exception):  # The result goes out first, and the same may then recur.
                self._end()

    def _play(self, tick: int, now_us: int, ring: CommandRing, latencies_s: Floats) -> None:
        match, state, slots = self.match, self.match.state, self._slots
        bot_commands = self._bots_commands()
        self._report_faults()
        rewind_max_us = self._rules.rewind_max_ms * 1000
        batches = admit(slots, ring, bot_commands, state.bodies, tick_start_us(tick), rewind_max_us)
        events = match.step(tick, batches)
        self._publish(events)
        self._noises = noises_of(events, state) if self.bots and not match.result else []
        self.replicator.sight.update(state, latencies_s)
        build = None if match.result else self.replicator.snapshots
        packet_batches.send_snapshots(slots, ring, self._outbox, tick, now_us, build)

    def _bots_commands(self) -> dict[int, bytes]:
        if self.bots is None:
            return {}
        sees, in_play, bots = self.replicator.sight.sees, self.replicator.in_play, self.bots.drivers
        senses = senses_of(self.match.state, sees, self._noises, in_play, bots)
        return self.bots.commands_by_player(senses)

    def _report_faults(self) -> None:
        """Players are not told the error, which holds the host's paths."""
        for player, error in self.bots.take_faults() if self.bots else ():
            name = self._slots[player].name
            self._outbox.journal.append(BotFailed(player, name, str(error)))
            self._outbox.notify(self._slots, f"The bot {name} has failed, and stands still.")

    def _end(self) -> None:
        if self.match.result is None:
            self.match.end()
            self._publish(self.match.take_events())

    def _publish(self, events: list[Event]) -> None:
        self._outbox.journal += events
        self.replicator.announce(events)


def _entrant(slot: PlayerSlot) -> Entrant:
    return Entrant(slot.name, slot.is_bot, slot.look)
