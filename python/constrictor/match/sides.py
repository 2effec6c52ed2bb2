"""Who is on which team as people come and go, and what a leaver has again on coming back.

The mode has the last word. Nobody changes sides, and no match ends here, unless someone has left.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.ticks import ticks_in
from constrictor.match.guarded_mode import GuardedMode
from constrictor.match.modes.teams import SIDES_APART_MAX
from constrictor.match.state import NEVER, State
from constrictor.shared import body
from constrictor.shared.events import Casualty
from constrictor.shared.traits import USUAL, Traits

UNOPPOSED_TICKS = ticks_in(5)
"""A side whose opponents have all left waits this long for another, and then wins."""
RECORDS_MAX = PLAYERS_MAX
"""Of leavers. A recording numbers them as it does players."""


class _LeaverRecord(NamedTuple):
    """What a leaver would have if they had stayed. The default is a newcomer's."""

    due_tick: int = 0
    """NEVER for one who was out of the match."""
    kills: int = 0
    deaths: int = 0
    damage: float = 0.0
    placement: int = 0
    team: int = NOBODY
    score: int | None = None
    """None if it was not theirs alone."""
    traits: Traits = USUAL


class Claim(NamedTuple):
    """A newcomer's, on a leaver's record: all of it, or only the respawn delay."""

    number: int
    is_whole: bool


class Sides:
    def __init__(self, state: State, mode: GuardedMode, parties: dict[int, str]) -> None:
        self._state, self._mode = state, mode
        self.leavers: dict[int, int] = {}
        """Who goes on the next step, and the number that their record will have."""
        self._waiting: dict[int, tuple[Sequence[int], Claim | None]] = {}
        self._records: dict[int, _LeaverRecord] = {}
        self._departures = 0
        self._has_party = {player: parties[player] != "" for player in reversed(parties)}
        """Among equals the first is moved, and a server lists its bots last."""
        self._may_be_uneven = False
        self._unopposed_since: int | None = None

    def join(self, player: int, friends: Sequence[int], claim: Claim | None) -> None:
        if self.leavers:  # The slot or the record may be one of theirs.
            self._waiting[player] = friends, claim
        elif self._mode.has("joinable"):
            record = self._records.get(claim.number, _LeaverRecord()) if claim else _LeaverRecord()
            if claim and not claim.is_whole:
                record = _LeaverRecord(0 if record.due_tick == NEVER else record.due_tick)
            self._admit(player, friends, record)

    def leave(self, player: int) -> int | None:
        """Return the number of their record, if they have one."""
        if player in self._waiting:
            _, claim = self._waiting.pop(player)
            return claim.number if claim and claim.is_whole else None
        state = self._state
        is_playing = state.teams[player] != NOBODY or state.in_play()[player]
        if is_playing and player not in self.leavers:
            self.leavers[player] = self._departures % RECORDS_MAX
            self._departures += 1
        return self.leavers.get(player)

    def see_leavers_out(self) -> None:
        """Call on each step, once the mode has heard of its deaths."""
        if not self.leavers:
            return
        state, sizes = self._state, self._sizes()
        leavers, self.leavers = self.leavers, {}
        for player, number in leavers.items():
            team = state.team_of(player)
            is_solo = sizes[team] == 1 and not self._mode.info.teams
            self._records[number] = _LeaverRecord(
                state.spawn_tick.item(player),
                state.kills.item(player),
                state.deaths.item(player),
                state.damage_dealt.item(player),
                state.placements.item(player),
                team,
                state.scores.item(team) if is_solo else None,
                state.traits[player],
            )
            state.traits.put(state.bodies, player, USUAL)
            state.left_ticks[player] = state.tick
            state.spawn_tick[player], state.teams[player] = NEVER, NOBODY
            state.last_attacker[state.last_attacker == player] = NOBODY
        if len(sizes) > 1 and len(self._sizes()) == 1 and self._mode.has("joinable"):
            self._unopposed_since = state.tick
        self._may_be_uneven = True

    def let_the_waiting_in(self) -> None:
        """Call once the mode is done with the step's deaths, or it could take one for a leaver."""
        waiting, self._waiting = self._waiting, {}
        for player, (friends, claim) in waiting.items():
            self.join(player, friends, claim)

    def even_out(self, deaths: Sequence[Casualty]) -> None:
        """Move one of the dead from a side that is too big. Call once the step is scored."""
        if not self._may_be_uneven or len(sizes := self._sizes().most_common()) < 2:
            return
        state, (big, most), (small, least) = self._state, sizes[0], sizes[-1]
        if most - least <= SIDES_APART_MAX or not self._mode.evens_sides:
            self._may_be_uneven = False
            return
        is_dead = state.bodies["stance"] == body.DEAD
        is_dead[[death.player for death in deaths]] = True  # With no delay, they are back already.
        may_move = (is_dead & state.in_play() & (state.teams == big)).tolist()
        if movers := [player for player in self._has_party if may_move[player]]:
            state.set_team(min(movers, key=self._has_party.__getitem__), small)

    def unopposed_team(self) -> int | None:
        """Return the team that has had the match to itself for long enough, if any."""
        if self._unopposed_since is None:
            return None
        if len(sizes := self._sizes()) != 1:
            self._unopposed_since = None
            return None
        is_over = self._state.tick - self._unopposed_since >= UNOPPOSED_TICKS
        return next(iter(sizes)) if is_over else None

    def _sizes(self) -> Counter[int]:
        teams = self._state.teams
        return Counter(teams[teams != NOBODY].tolist())

    def _admit(self, player: int, friends: Sequence[int], record: _LeaverRecord) -> None:
        state = self._state
        friends = [friend for friend in friends if state.teams[friend] != NOBODY]
        team = record.team
        if not self._takes_back(record):
            team = self._mode.team_for_newcomer(state, friends)
        if record.score is not None and team not in self._sizes():
            state.scores[team] = record.score
        if team == record.team or record.score is not None:
            state.traits.put(state.bodies, player, record.traits)
        state.teams[player], state.placements[player] = team, record.placement
        state.kills[player], state.deaths[player] = record.kills, record.deaths
        state.damage_dealt[player] = record.damage
        state.spawn_tick[player] = max(record.due_tick, state.tick + 1)
        self._has_party.pop(player, None)
        self._has_party[player] = bool(friends)

    def _takes_back(self, record: _LeaverRecord) -> bool:
        """Tell whether a rejoiner goes back to their team, with no need to ask the mode."""
        if record.team == NOBODY or self._mode.overrides("team_for_newcomer"):
            return False
        sizes = self._sizes()
        if self._mode.evens_sides:
            return 2 * sizes[record.team] - sizes.total() < SIDES_APART_MAX
        return record.score is None or record.team not in sizes
