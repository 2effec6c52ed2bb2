"""Turns one match into what each client is sent, and decides through whose eyes the dead look."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from constrictor.match.events import (
    Corpse,
    Ended,
    Event,
    Fell,
    ItemMoved,
    Revived,
    Standing,
)
from constrictor.match.match import Match
from constrictor.match.sight import Sight
from constrictor.match.state import NEVER, NOBODY
from constrictor.play import body, zones
from constrictor.play.timed import Timed
from constrictor.server.item_news import ItemNews
from constrictor.server.post import Post
from constrictor.server.seats import Seat, Seats
from constrictor.server.snapshots import Snapshots
from constrictor.ticks import tick_start_us, ticks_in
from constrictor.wire.messages import Returning, Scores, Started, Status
from constrictor.wire.packets import Grid, Stamps
from constrictor.world import Rays

OWN_FALL_TICKS = ticks_in(3)
_SUMMARY_TICKS = 12
_ITEM_TICKS = 15


class Broadcast:
    def __init__(
        self, match: Match, seats: Seats, post: Post, sight_rays: Rays | None = None
    ) -> None:
        self.sight = Sight(sight_rays)
        self._match, self._state, self._seats, self._post = match, match.state, seats, post
        grid = Grid(match.state.layout)
        self._snapshots, self.item_news = Snapshots(grid), ItemNews(grid)
        self._standings: dict[int, Standing] = {}
        self._tallies: list[bytes] = []
        self._status: Status | None = None
        for seat in seats:
            seat.watching, seat.watch_from_tick = None, 0
        post.tell(seats, self._started())
        self._summarise()

    def catch_up(self, seat: Seat) -> None:
        """Tell a newcomer all that the others already know."""
        state = self._state
        self.item_news.forget(seat.player)
        public = [self._started(), Scores(tuple(self._standings.values())), self._status]
        timed = [state.zone, state.flight, *state.airdrops, *state.hills]
        for message in (*public, *timed, self._match.result):
            if message is not None:
                self._post.tell([seat], message)

    def announce(self, events: list[Event]) -> None:
        """Send the reliable news of one tick. Call before sight forgets those who died in it."""
        state, rummaging = self._state, set()
        for event in events:
            self._snapshots.cues.note(event)
            if isinstance(event, Timed | Fell | Revived | Ended):
                self._post.tell(self._seats, event)
            if isinstance(event, Fell) and not event.knocked_down:
                self._mourn(event)
            elif isinstance(event, Corpse):
                self._post.tell(self._witnesses(event.player), event)
            elif isinstance(event, ItemMoved):
                rummaging.add(event.player)
        if state.tick % _SUMMARY_TICKS == 0 and self._match.result is None:
            self._summarise()
        self.item_news.begin_tick(state)
        due = self._seats.on_turn(state.tick, _ITEM_TICKS)
        due += [self._seats[player] for player in sorted(rummaging) if player in self._seats]
        for seat in due:
            if seat.guest and (
                news := self.item_news.update(state, seat.player, self.subject(seat))
            ):
                self._post.tell([seat], news)

    def snapshots(self, stamps: Sequence[Stamps], seats: list[Seat]) -> list[bytes]:
        built = []
        if seats:
            viewers = np.array([seat.player for seat in seats])
            subjects = viewers.copy()
            for row in (self._state.bodies["stance"][viewers] == body.DEAD).nonzero()[0].tolist():
                subjects[row] = self.subject(seats[row])
            built = self._snapshots.build(stamps, viewers, subjects, self._state, self.sight)
        self._snapshots.cues.forget()
        return built

    def subject(self, seat: Seat) -> int:
        """Return the player through whose eyes this seat looks."""
        state = self._state
        if state.bodies["stance"][seat.player] != body.DEAD or state.tick < seat.watch_from_tick:
            return seat.player
        watchable = self._watchable(seat)
        if seat.watching not in watchable:
            seat.watching = watchable[0] if watchable else None
        return seat.player if seat.watching is None else seat.watching

    def watch_next(self, seat: Seat, step: int) -> None:
        if seat.watching in (watchable := self._watchable(seat)):
            seat.watching = watchable[(watchable.index(seat.watching) + step) % len(watchable)]

    def _watchable(self, seat: Seat) -> list[int]:
        """While one's own side is in play, only it may be watched: anything more is spying."""
        state = self._state
        alive, team = state.bodies["stance"] != body.DEAD, state.teams[seat.player]
        if team != NOBODY and (state.in_play() & (state.teams == team)).any():
            alive &= state.teams == team
        players: list[int] = alive.nonzero()[0].tolist()
        return players

    def _mourn(self, death: Fell) -> None:
        if death.player in self._seats:
            seat, due = self._seats[death.player], int(self._state.spawn_tick[death.player])
            seat.watching, seat.watch_from_tick = death.by, death.tick + OWN_FALL_TICKS
            if due != NEVER:
                self._post.tell([seat], Returning(tick_start_us(due)))

    def _witnesses(self, player: int) -> list[Seat]:
        knew = self.sight.knew_of(self._state, player)
        return [
            seat
            for seat, _ in self._seats.connected()
            if knew[self.subject(seat)] or seat.watching == player
        ]

    def _started(self) -> Started:
        return Started(self._state.start_tick, zones.commitment(self._state.zone_secret))

    def _summarise(self) -> None:
        state = self._state
        columns = state.teams, state.scores, state.kills, state.deaths, state.placements
        if (tallies := [column.tobytes() for column in columns]) != self._tallies:
            self._tallies = tallies
            self._tell_scores()
        in_play = int(np.count_nonzero(state.in_play()))
        status = Status(in_play, state.deadline_us, state.hill_holder, state.hill_contested)
        if status != self._status:
            self._status = status
            self._post.tell(self._seats, status)

    def _tell_scores(self) -> None:
        # Damage changes with every hit, and would tell of fights that one cannot see.
        standings = {row.player: row for row in self._state.standings(with_damage=False)}
        gone = (self._standings[player] for player in self._standings.keys() - standings.keys())
        changed = [row for player, row in standings.items() if self._standings.get(player) != row]
        changed += [dataclasses.replace(row, team=NOBODY) for row in gone]
        if changed:
            self._post.tell(self._seats, Scores(tuple(changed)))
        self._standings = standings
