"""Fog of war: who may be told where whom is. Clients' packets and bots' eyes both read it.

An enemy in range is withheld only while there is a reason to:

- `sight_lines` finds the pair's own sight lines blocked before each snapshot, which is the watch;
- or `cover` has lately proved them hidden, for long enough that a position would still come in
  time. That takes fewer rays, so walls are sought once there are too many pairs to watch.

A tick that sends snapshots watches. The others survey, nearest and stalest pairs first. When rays
run short, proofs must last longer and fewer pairs are watched, so less is withheld.
"""

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY, PLAYERS_MAX
from constrictor.core.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.core.vectors import Vector
from constrictor.loops import loop
from constrictor.match.state import State
from constrictor.server.replication import cover, pair_table, sight_lines
from constrictor.server.replication.pair_table import GRACE_TICKS, NEVER_TESTED
from constrictor.server.replication.smoke_screen import screened_pairs
from constrictor.shared import body, traits
from constrictor.shared.body import Body
from constrictor.world.queries import RayCaster
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.rows import Span

RAYS_PER_TICK_MAX = 900
"""With the 100 that may be spent on items, 1,000."""
RANGE_MARGIN_M = 10.0
_CLIMB_M_PER_S = 8.0
_TESTS_STEADY, _TESTS_MAX = 0.23, 0.57
"""Of pairs in one survey, for each ray of the budget. A test takes about two rays."""
_CALM_SURVEY_TICKS = 2 * TICKS_PER_PACKET
_SPARE_SHARE = 0.75
"""Optional work is done only if it fits in this share of the rays."""
_SEARCHES_MAX = 2
_PLAYERS = np.indices((PLAYERS_MAX, PLAYERS_MAX)).reshape(2, -1).T.copy()
"""The two of each cell."""


class FogOfWar:
    def __init__(self, rays: RayCaster | None = None) -> None:
        """`rays`, if given, is asked in place of the match's own world."""
        square = PLAYERS_MAX, PLAYERS_MAX
        self.sees: Mask = np.zeros(square, bool)
        """Enemies whose eyes had a clear ray between them when last tested."""
        self.rays_cast = 0
        """In the last tick."""
        self.ray_budget = RAYS_PER_TICK_MAX
        self._rays = rays
        self._surveyed, self._survey_ticks = NEVER_TESTED, TICKS_PER_PACKET
        self._known, self._allies = np.zeros((2, *square), bool)
        self._teams = b""
        """As they were when the allies were last listed."""
        self._last_teams = np.full(PLAYERS_MAX, NOBODY)
        """As of the last `update`."""
        self._screened: Mask | None = None
        self._pairs = np.zeros(PLAYERS_MAX * PLAYERS_MAX, pair_table.PAIR)
        self._pairs["tested"] = NEVER_TESTED
        self._watched = self._hostile = np.zeros(0, np.intp)
        self._feet, self._velocities = np.zeros((2, PLAYERS_MAX, 3))
        self._heights_m, self._lives = np.zeros(PLAYERS_MAX), np.full(PLAYERS_MAX, -1)
        self._leeways = np.ones((PLAYERS_MAX, 2))
        """How many times further than usual each may stray: to the side, and upward."""

    def known(self, state: State, viewers: Ints) -> Mask:
        """Return a row for each viewer: the others whose positions they may be sent."""
        if (teams := state.teams.tobytes()) != self._teams:
            self._teams = teams
            self._allies = (state.teams[:, None] == state.teams) & (state.teams != NOBODY)
            np.fill_diagonal(self._allies, False)
        known = np.zeros((len(viewers), PLAYERS_MAX), bool)
        present = body.is_present(state.bodies).nonzero()[0]
        _list_known(present, self._known, self._allies, viewers, known)
        if self._screened is not None:
            known &= ~self._screened.take(viewers, axis=0)
        return known

    def knew_of(self, player: int) -> Mask:
        """Tell who was being sent this player's position, up to a death in this tick."""
        teams = self._last_teams  # The death may have changed theirs.
        knew: Mask = (teams == teams[player]) & (teams != NOBODY)
        knew |= self._known[player] & (True if self._screened is None else ~self._screened[player])
        knew[player] = True
        return knew

    def update(self, state: State, latencies_s: Floats) -> None:
        """`latencies_s` is the round trip of whoever looks through each player's eyes."""
        motion = sight_lines.Motion(self._feet, self._velocities, self._heights_m, latencies_s)
        changed = _observe(state.bodies, self._lives, *motion[:3], self._leeways)
        if changed := changed + self._side_changers(state):
            self._forget(changed, state)
        self.rays_cast, now = 0, state.tick - state.start_tick
        if state.tick % TICKS_PER_PACKET == 0:
            if len(self._watched):
                self._watch(state, motion, now)
            self._screened = screened_pairs(state, self._known, latencies_s)
        elif now >= self._surveyed + self._survey_ticks:
            self._survey(state, motion, now)
            self._plan_next_survey(now)
        if self._screened is not None:
            self.sees &= ~self._screened

    def _side_changers(self, state: State) -> list[int]:
        """List the living whose team is not what it was on the last tick."""
        if state.teams.tobytes() == self._last_teams.tobytes():
            return []
        moved = (state.teams != self._last_teams) & (self._lives >= 0)
        self._last_teams = state.teams.copy()
        players: list[int] = moved.nonzero()[0].tolist()
        return players

    def _plan_next_survey(self, now: int) -> None:
        """Much of a survey's cost is fixed, so make half as many while the rays would do."""
        rays_per_tick = self.rays_cast / min(now - self._surveyed, _CALM_SURVEY_TICKS)
        calm = rays_per_tick * _CALM_SURVEY_TICKS < self.ray_budget * _SPARE_SHARE
        self._surveyed, self._survey_ticks = now, _CALM_SURVEY_TICKS if calm else TICKS_PER_PACKET

    def _watch(self, state: State, motion: sight_lines.Motion, now: int) -> None:
        rays, watched = self._rays or state.world, self._watched
        doubtful, turn = np.empty(len(watched), bool), now // TICKS_PER_PACKET
        count = pair_table.afford_looks(watched, motion.latencies_s, self.ray_budget, doubtful)
        glimpsed = sight_lines.are_glimpsed(rays, motion, players := _players(watched[:count]))
        self.rays_cast += count * sight_lines.RAYS_PER_PAIR
        guesses_for_all = turn % 2 == 0 and self._can_guess_for(count)
        if len(
            rows := (~glimpsed if guesses_for_all else doubtful[:count] > glimpsed).nonzero()[0]
        ):
            pairs, sprint_m_per_s = players.take(rows, axis=0), state.rules.movement.sprint_m_per_s
            glimpsed[rows] = sight_lines.could_be_glimpsed(
                rays, motion, self._leeways, pairs, sprint_m_per_s, turn
            )
            self.rays_cast += len(rows) * 2 * sight_lines.GUESSES
        self._watched = watched[
            : pair_table.expose(watched, glimpsed, self._pairs, self._known, now)
        ]

    def _survey(self, state: State, motion: sight_lines.Motion, now: int) -> None:
        cells, gaps_m = np.empty_like(self._hostile), np.empty(len(self._hostile))
        range_m = state.rules.server.sight_m + RANGE_MARGIN_M
        count = pair_table.list_near(self._hostile, motion.feet, range_m, cells, gaps_m)
        cells, urgency, steady = cells[:count], np.empty(count), self.ray_budget * _TESTS_STEADY
        stretch = pair_table.rate_urgency(
            cells, gaps_m, self._pairs, self.sees, now, steady, urgency
        )
        due = (urgency >= 1).nonzero()[0]
        if len(due) > (most := int(self.ray_budget * _TESTS_MAX)):
            due = due[np.argpartition(-urgency[due], most)[:most]]
        if len(due):
            due = due[gaps_m[due].argsort(kind="stable")]
            self._test(state, motion, cells[due], gaps_m[due], stretch)
        self._known.fill(False)
        pair_table.mark_known(cells, self._pairs, self._known, now)
        self.sees &= self._known

    def _test(
        self, state: State, motion: sight_lines.Motion, cells: Ints, gaps_m: Floats, stretch: float
    ) -> None:
        now, pairs = state.tick - state.start_tick, self._pairs
        tests = np.zeros(len(cells), pair_table.TEST)
        rows, aheads_s = np.empty_like(cells), np.empty(len(cells))
        count = pair_table.plan_tests(
            cells, gaps_m, stretch, pairs, motion.latencies_s, now, tests, rows, aheads_s
        )
        if count:
            players = _players(attended := cells.take(rows := rows[:count]))
            own = (column.take(players, axis=0) for column in (*motion[:2], self._leeways))
            feet, velocities, leeways = own
            beams = cover.beams_between(feet, velocities, leeways, aheads_s[:count])
            if state.layout.height_grid:
                tests["is_buried"][rows] = cover.are_buried(state.layout.height_grid, beams)
        self._look(self._rays or state.world, motion, tests, now)
        pair_table.note_sightings(tests, pairs, self.sees, state.rules.server.sight_m, now)
        if count:
            unproved = (tests["is_hidden"] > tests["is_buried"]).take(rows)
            exposed = self._find_cover(state, motion, attended, beams, unproved)
            tests["is_hidden"][rows[exposed]] = False
        pair_table.note_proofs(tests, pairs, now)

    def _find_cover(
        self,
        state: State,
        motion: sight_lines.Motion,
        cells: Ints,
        beams: cover.Beams,
        wanted: Mask,
    ) -> Mask:
        """Watch the `wanted` pairs, or find each a wall. Return those that got neither."""
        kept = self._still_watched(state.tick - state.start_tick)
        trips_s, prices = _price_looks(motion, cells)
        quick = trips_s <= state.rules.server.fog_watch_ms / 1000
        watched, walled = wanted, np.zeros(len(cells), bool)
        if not (quick.all() and self._can_guess_for(len(kept) + int(np.count_nonzero(wanted)))):
            rays = self._rays or state.world
            walled, cluttered = self._find_walls(rays, cells, beams, wanted, quick)
            room = self.ray_budget - int(_price_looks(motion, kept)[1].sum())
            watched = cluttered & quick & ((prices * (cluttered & quick)).cumsum() <= room)
            # With rays well to spare, watch behind walls too, since they have slits.
            spare = room - prices @ watched - self.ray_budget * (1 - _SPARE_SHARE)
            watched |= walled & quick & ((prices * (walled & quick)).cumsum() <= spare)
        self._watched = np.concatenate([kept, cells[watched]])
        return wanted & ~walled & ~watched

    def _look(self, rays: RayCaster, motion: sight_lines.Motion, tests: Records, now: int) -> None:
        """Find whose eyes meet."""
        askers, (starts, ends) = np.empty(len(tests), np.intp), np.empty((2, len(tests), 3))
        count = pair_table.aim_at_eyes(
            tests, self._pairs, motion.feet, motion.heights_m, now, askers, starts, ends
        )
        tests["sees"][askers[:count]] = rays.are_clear(starts[:count], ends[:count])
        self.rays_cast += count

    def _find_walls(
        self, rays: RayCaster, cells: Ints, beams: cover.Beams, wanted: Mask, quick: Mask
    ) -> tuple[Mask, Mask]:
        """Return who is behind a wall, and who only behind clutter.

        The quick can be watched meanwhile, so their search goes on by one obstacle a test.
        """
        (walled, blocked), shares = np.zeros((2, len(cells)), bool), self._pairs["cover_share"]
        for _ in range(_SEARCHES_MAX):
            left = self.ray_budget - self.rays_cast
            if not len(rows := wanted.nonzero()[0][: left // cover.EDGE_RAYS]):
                break
            search = cover.find_walls(
                rays, beams.take(rows), shares[cells[rows]].astype(float), left
            )
            walled[rows], blocked[rows], shares[cells[rows]], spent = search
            self.rays_cast += spent
            wanted = blocked & ~(walled | quick)
        return walled, blocked & ~walled

    def _can_guess_for(self, pairs: int) -> bool:
        """Guesses are a must at long round trips. At short ones they still find slits."""
        return pairs * (sight_lines.RAYS_PER_PAIR + 2 * sight_lines.GUESSES) <= self.ray_budget

    def _still_watched(self, now: int) -> Ints:
        """List the watched pairs that are still in range, less those that have just been tested."""
        pairs = self._pairs.take(self._watched)
        return self._watched[(pairs["hidden_until"] >= now - GRACE_TICKS) & (pairs["tested"] < now)]

    def _forget(self, changed: list[int], state: State) -> None:
        """Forget what was known of whoever has died, spawned or changed sides. Pair all anew."""
        pairs = self._pairs.reshape(PLAYERS_MAX, PLAYERS_MAX)
        for square in (self.sees, self._known, pairs["hidden_until"], pairs["linger_until"]):
            square[changed, :] = square[:, changed] = 0
        pairs["tested"][changed, :] = pairs["tested"][:, changed] = NEVER_TESTED
        self._watched = self._watched[self._pairs["tested"][self._watched] != NEVER_TESTED]
        players = (self._lives >= 0).nonzero()[0]
        teams = state.teams[players]
        first, second = np.triu(teams[:, None] != teams).nonzero()
        self._hostile = players[first] * PLAYERS_MAX + players[second]


@loop
def _list_known(
    present: Span[int],
    enemies: Span[bool],
    allies: Span[bool],
    viewers: Span[int],
    known: Span[bool],
) -> None:
    for at in range(len(present)):
        for row in range(len(viewers)):
            cell = viewers[row] * PLAYERS_MAX + present[at]
            known[row * PLAYERS_MAX + present[at]] = enemies[cell] or allies[cell]


@loop
def _observe(
    bodies: Span[Body],
    lives: Span[int],
    feet: Span[Vector],
    velocities: Span[Vector],
    heights_m: Span[float],
    leeways: Span[float],
) -> list[int]:
    """Bring the last five up to date. Return who has died or spawned."""
    changed = []
    for player in range(len(bodies)):
        one = bodies[player]
        life = one.life if one.stance in body.IN_WORLD else -1
        if life != lives[player]:
            lives[player], feet[player] = life, one.position
            changed.append(player)
        if life >= 0:
            east, up, south = one.velocity
            # A change that is on its way counts already, since the client runs ahead.
            pace = traits.factor(max(max(one.extra_speed, one.next_speed), 0))
            spring = traits.factor(max(max(one.extra_jump, one.next_jump), 0))
            leeways[2 * player], leeways[2 * player + 1] = pace, spring
            if one.grounded:  # There the mover keeps no vertical speed: read it off the last tick.
                climb = (one.position[1] - feet[player][1]) / TICK_S
                up += min(max(climb, -_CLIMB_M_PER_S * pace), _CLIMB_M_PER_S * pace)
            feet[player], velocities[player] = one.position, (east, up, south)
            heights_m[player] = body.height_m(one)
    return changed


def _players(cells: Ints) -> Ints:
    return _PLAYERS.take(cells, axis=0)


def _price_looks(motion: sight_lines.Motion, cells: Ints) -> tuple[Floats, Ints]:
    """Return each pair's round trip, and the rays that a look at it takes."""
    trips_s, prices = np.empty(len(cells)), np.empty(len(cells), np.intp)
    pair_table.price_looks(cells, motion.latencies_s, trips_s, prices)
    return trips_s, prices
