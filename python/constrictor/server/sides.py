"""Keeps a running match worth playing as people come and go."""

from collections import Counter
from typing import NamedTuple

from constrictor.limits import NOBODY
from constrictor.match.match import Match
from constrictor.match.modes import SIDES_APART_MAX
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.shared import body
from constrictor.ticks import ticks_in

UNOPPOSED_TICKS = ticks_in(5)
"""A side whose opponents have all left waits this long for another, and then wins."""


class _Leaver(NamedTuple):
    seat: PlayerSlot
    tick: int


class Sides:
    """It acts only through the match's public calls, which a recording holds."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._leavers: dict[int, _Leaver] = {}
        """The last from each slot."""
        has_opponents = len(set(match.state.teams.tolist()) - {NOBODY}) > 1
        self._opposed_tick = match.state.tick if has_opponents else None

    def join(self, seat: PlayerSlot, seats: PlayerSlots) -> None:
        """Quitting wipes no record, and another name shortens no respawn delay."""
        friends = [other.player for other in seats if other.party == seat.party != ""]
        leavers = sorted(self._leavers.values(), key=lambda leaver: -leaver.tick)
        neighbours = [old for old, _ in leavers if old.address == seat.address]
        selves = [old for old, _ in leavers if old.token in seat.former_tokens]
        selves += [old for old in neighbours if old.name == seat.name]
        if selves:
            del self._leavers[selves[0].player]
            self._match.inherit(selves[0].player, with_record=True)
        elif neighbours:
            self._match.inherit(neighbours[0].player, with_record=False)
        self._match.join(seat.player, friends)

    def leave(self, seat: PlayerSlot) -> None:
        state = self._match.state
        if state.teams[seat.player] != NOBODY:
            self._leavers.pop(seat.player, None)
            if not seat.is_bot:
                self._leavers[seat.player] = _Leaver(seat, state.tick)
        self._match.leave(seat.player)

    def review(self, seats: PlayerSlots) -> None:
        """End a match that one side has to itself, or move the dead from a side that is too big."""
        match, state = self._match, self._match.state
        if match.result is not None or not match.mode.joinable:
            return
        sizes = Counter(state.teams[state.teams != NOBODY].tolist()).most_common()
        if len(sizes) > 1:
            self._opposed_tick = state.tick
            (big, most), (small, least) = sizes[0], sizes[-1]
            if most - least > SIDES_APART_MAX:
                dead = state.bodies["stance"] == body.DEAD
                movable = [s for s in seats if dead[s.player] and state.teams[s.player] == big]
                if movable:
                    loner = min(movable, key=lambda seat: (not seat.is_bot, seat.party != ""))
                    match.change_side(loner.player, small)
        elif sizes and state.tick - (self._opposed_tick or state.tick) >= UNOPPOSED_TICKS:
            match.end(sizes[0][0])
