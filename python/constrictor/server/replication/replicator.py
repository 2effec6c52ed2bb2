"""Turns one match into what each client is sent."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

import numpy as np

from constrictor.core.limits import NOBODY
from constrictor.core.ticks import TICKS_PER_PACKET, tick_start_us
from constrictor.match.match import Match
from constrictor.match.state import NEVER
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.server.replication.entity_updates import EntityUpdates
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.server.replication.item_updates import ItemUpdates
from constrictor.server.replication.retained import RetainedMessages
from constrictor.server.replication.snapshots import Snapshots
from constrictor.server.replication.spectating import Spectating
from constrictor.server.replication.squad_updates import SquadUpdates
from constrictor.shared import body, zones
from constrictor.shared.entities import EntityChanged
from constrictor.shared.events import (
    Casualty,
    Corpse,
    Ended,
    Event,
    ItemMoved,
    ModFailed,
    Recap,
    Revived,
    Spawned,
    Standing,
    TeamChanged,
)
from constrictor.shared.timed import TIMED_MAX, OpenHill
from constrictor.shared.traits import USUAL, TraitsChanged
from constrictor.wire.grid import Grid
from constrictor.wire.messages import (
    Marked,
    PlayerJoined,
    PlayerLeft,
    Returning,
    Scores,
    Started,
    Status,
)
from constrictor.wire.packets import Stamps
from constrictor.world.queries import RayCaster
from constrictor_kit.timed import Timed

_SUMMARY_TICKS = 12
_ITEM_TICKS = 15


class Replicator:
    def __init__(
        self, match: Match, slots: PlayerSlots, outbox: Outbox, sight_rays: RayCaster | None = None
    ) -> None:
        self.sight = FogOfWar(sight_rays)
        self._match, self._state, self._slots, self._outbox = match, match.state, slots, outbox
        state, grid = match.state, Grid(match.state.layout)
        self._snapshots, self.item_updates = Snapshots(grid), ItemUpdates(grid)
        self.spectating, self._retained = Spectating(state, slots), RetainedMessages(slots, outbox)
        self._entity_updates = EntityUpdates(state, slots, outbox, self.spectating.subject)
        self._squad_updates = SquadUpdates(state, slots, outbox) if match.has_squads else None
        self.shown: dict[int, int] = {}
        """For each client that is watching another player, whom its last snapshot showed."""
        self._standings: dict[int, Standing] = {}
        """As the clients have them, leavers included."""
        self._tallies: list[bytes] = []
        self._status: Status | None = None
        self._told: Counter[str] = Counter()
        self._have_sides_changed = False
        started = Started(state.start_tick, zones.commitment(state.zone_secret), match.number)
        outbox.journal.append(started)
        self._retained.publish(Started, started)
        self._summarise()

    def catch_up(self, slot: PlayerSlot) -> None:
        """Tell a client what it would know if it had been here all along."""
        self._retained.recap(slot)
        if self._squad_updates:
            self._squad_updates.repeat_for(slot.player)
        self._entity_updates.forget(slot.player)
        for message in self.item_updates.recap(slot.player):
            self._outbox.tell([slot], message)

    def arrived(self, slot: PlayerSlot) -> None:
        """Clear a newcomer's slot of its last holder, as the clients do."""
        player = slot.player
        self.item_updates.forget(player)
        for kind in (PlayerJoined, PlayerLeft, Marked):
            self._retained.withdraw((kind, player))
        self.shown.pop(player, None)
        self._standings.pop(player, None)
        self._keep_scores()
        self._tallies = []
        if self._match.result is None:
            self._tell_return(slot, unless_tick=self._state.tick + 1)

    def departed(self, slot: PlayerSlot) -> None:
        """A leaver's name stays on the scoreboard."""
        self._have_sides_changed, player = True, slot.player
        self._retained.withdraw((Returning, player))
        if player in self._standings:
            self._retained.keep((PlayerJoined, player), slot.arrival)
            self._retained.keep((PlayerLeft, player), PlayerLeft(player, ""))

    def mark(self, marked: Marked, team: list[PlayerSlot]) -> None:
        self._retained.publish((Marked, marked.player), marked, team)

    def announce(self, events: list[Event]) -> None:
        """Send one tick's reliable messages. Call before sight forgets those who died in it."""
        state, rummaging = self._state, set()
        self.spectating.begin_tick()
        for event in events:
            self._snapshots.note(event)
            if isinstance(event, ItemMoved):
                rummaging.add(event.player)
            else:
                self._tell(event)
        is_due = state.tick % _SUMMARY_TICKS == 0 or self._have_sides_changed
        if is_due and self._match.result is None:
            self._summarise()
        if state.tick % TICKS_PER_PACKET == 0:
            self._entity_updates.update()
        self.item_updates.begin_tick()
        due = self._slots.on_turn(state.tick, _ITEM_TICKS)
        if rummaging:
            rummaging.difference_update(slot.player for slot in due)
            due += [self._slots[player] for player in sorted(rummaging) if player in self._slots]
        for slot in due:
            if not slot.is_bot and (
                message := self.item_updates.update(
                    state, slot.player, self.spectating.subject(slot)
                )
            ):
                self._outbox.tell([slot], message)

    def snapshots(self, stamps: Sequence[Stamps], slots: list[PlayerSlot]) -> list[bytes]:
        built, self.shown = [], {}
        if slots:
            viewers = np.array([slot.player for slot in slots])
            subjects, bodiless = viewers.copy(), []
            for row in (self._state.bodies["stance"][viewers] == body.DEAD).nonzero()[0].tolist():
                slot = slots[row]
                if (subject := self.spectating.subject(slot)) != slot.player:
                    subjects[row] = self.shown[slot.player] = subject
                elif not self.spectating.has_played(slot):
                    bodiless.append(row)
            state, sight = self._state, self.sight
            built = self._snapshots.build(stamps, viewers, subjects, state, sight, bodiless)
        self._snapshots.forget()
        return built

    @property
    def in_play(self) -> int:
        """As the clients were last told."""
        return self._status.in_play if self._status else 0

    def _tell(self, event: Event) -> None:
        retained = self._retained
        if isinstance(event, Timed | Ended):  # As many are kept as a client keeps.
            kind, kept = type(event).__name__, 2 if isinstance(event, OpenHill) else TIMED_MAX
            self._told[kind] += 1
            retained.publish((kind, self._told[kind] % kept), event)
        elif isinstance(event, EntityChanged):
            self._entity_updates.note(event)
        elif isinstance(event, TraitsChanged):
            retained.publish((TraitsChanged, event.player), event)
            if event.traits == USUAL:
                retained.withdraw((TraitsChanged, event.player))
        elif isinstance(event, TeamChanged):
            self._have_sides_changed = True
        elif isinstance(event, ModFailed):
            self._outbox.notify(self._slots, "The mod has failed, so the match is over.")
        elif isinstance(event, Recap) and event.player in self._slots:
            self._outbox.tell([self._slots[event.player]], event)
        elif isinstance(event, Revived):
            self._outbox.tell(self._slots, event)
        elif isinstance(event, Casualty):
            self._outbox.tell(self._slots, event)
            self.spectating.note(event)
            if not event.knocked_down and event.player in self._slots:
                self._tell_return(self._slots[event.player])
        elif isinstance(event, Spawned):
            self.spectating.note(event)
            self.shown.pop(event.player, None)
            retained.withdraw((Returning, event.player))
        elif isinstance(event, Corpse):
            knew, shown = self.sight.knew_of(event.player), self.shown
            witnesses = (s for s in self._slots if knew[shown.get(s.player, s.player)])
            self._outbox.tell(witnesses, event)

    def _tell_return(self, slot: PlayerSlot, unless_tick: int = NEVER) -> None:
        if (due := self._state.spawn_tick.item(slot.player)) not in (NEVER, unless_tick):
            self._retained.publish((Returning, slot.player), Returning(tick_start_us(due)), [slot])

    def _summarise(self) -> None:
        state, self._have_sides_changed = self._state, False
        columns = state.teams, state.scores, state.kills, state.deaths, state.placements
        if (tallies := [column.tobytes() for column in columns]) != self._tallies:
            self._tallies = tallies
            self._tell_scores()
        if self._squad_updates:
            self._squad_updates.update()
        in_play = int(np.count_nonzero(state.in_play()))
        status = Status(in_play, state.deadline_us, state.hill_holder, state.hill_contested)
        if status != self._status:
            self._status = status
            self._retained.publish(Status, status)

    def _tell_scores(self) -> None:
        # Damage changes with every hit, and would tell of fights that one cannot see.
        standings = {row.player: row for row in self._state.standings(with_damage=False)}
        for player in self._standings.keys() - standings.keys():
            standings[player] = dataclasses.replace(self._standings[player], team=NOBODY)
        changed = [row for player, row in standings.items() if self._standings.get(player) != row]
        for row in changed:
            old = self._standings.get(row.player)
            if old and old.team != row.team != NOBODY:
                self._change_sides(row.player, old.team)
        if changed:
            self._outbox.tell(self._slots, Scores(tuple(changed)))
            self._standings = standings
            self._keep_scores()

    def _change_sides(self, player: int, old_team: int) -> None:
        """A reconnection must not bring back the pings that a client drops now."""
        for member in (player, *self._state.members(old_team).tolist()):
            self._retained.withdraw((Marked, member))
        self.spectating.change_sides(player)
        if self._squad_updates:
            self._squad_updates.repeat_for(player)

    def _keep_scores(self) -> None:
        self._retained.keep(Scores, Scores(tuple(self._standings.values())))
