"""Fog of war: who may be told where whom is. Clients' packets and bots' eyes both read it.

An enemy in range is withheld only while there is a reason to:

- `sight_lines` finds the pair's own sight lines blocked before each snapshot, which is the watch;
- or `cover` has lately proved them hidden, for long enough that a position would still come in
  time. That takes fewer rays, so walls are sought once there are too many pairs to watch.

A tick that sends snapshots watches. The others survey, nearest and stalest pairs first. When rays
run short, proofs must last longer and fewer pairs are watched, so less is withheld.
"""

import numpy as np

from constrictor import figure
from constrictor.arrays import Floats, Ints, Mask
from constrictor.limits import NOBODY, PLAYERS_MAX
from constrictor.match.state import State
from constrictor.server.replication import cover, sight_lines
from constrictor.server.replication.smoke_screen import screened_pairs
from constrictor.shared import body
from constrictor.ticks import TICK_S, TICKS_PER_PACKET
from constrictor.world import Rays

RAYS_PER_TICK_MAX = 900
"""With the 100 that may be spent on items, 1,000."""
LINGER_TICKS = 18
SIGHTED_LINGER_TICKS = 54
"""After a true sighting, since someone glimpsed between trees will be glimpsed again."""
TOUCHING_M = 2.0
"""Enemies this near are always known: they can shove."""
RANGE_MARGIN_M = 10.0
UNATTENDED = -1e-6
"""In place of a round trip: no client is looking through this player's eyes."""
_CLIMB_M_PER_S = 8.0
_TESTS_STEADY, _TESTS_MAX = 0.23, 0.57
"""Of pairs in one survey, for each ray of the budget. A test takes about two rays."""
_CALM_SURVEY_TICKS = 2 * TICKS_PER_PACKET
_SPARE_SHARE = 0.75
"""Optional work is done only if it fits in this share of the rays."""
_TRUST_TICKS = 60
"""How long the land alone may keep a pair apart."""
_PROOF_TICKS_MIN, _PROOF_TICKS_PER_M = 6.0, 1 / 30
_RETEST_SEEN_TICKS = 8.0
_MOOT_TICKS = 8
"""How late a test may be."""
_GRACE_TICKS = 2 * TICKS_PER_PACKET
_NEVER_TESTED = -10_000
_SEARCHES_MAX = 2
_PAIRS = np.indices((PLAYERS_MAX, PLAYERS_MAX)).reshape(2, -1).T.copy()
_MIRRORS = _PAIRS[:, 1] * PLAYERS_MAX + _PAIRS[:, 0]


class FogOfWar:
    """A pair is named by its cell in a square table, the lower slot giving the row."""

    def __init__(self, rays: Rays | None = None) -> None:
        """`rays`, if given, is asked in place of the match's own world."""
        square, cells = (PLAYERS_MAX, PLAYERS_MAX), PLAYERS_MAX * PLAYERS_MAX
        self.sees: Mask = np.zeros(square, bool)
        """Enemies whose eyes had a clear ray between them when last tested."""
        self.rays_cast = 0
        """In the last tick."""
        self.ray_budget = RAYS_PER_TICK_MAX
        self._rays = rays
        self._surveyed, self._survey_ticks = _NEVER_TESTED, TICKS_PER_PACKET
        self._known, self._allies = np.zeros((2, *square), bool)
        self._teams = b""
        self._screened: Mask | None = None
        # By cell. Ticks count from the match's start.
        self._tested = np.full(cells, _NEVER_TESTED, np.int32)
        self._linger_until = np.zeros(cells, np.int32)
        self._hidden_until = np.zeros(cells, np.int32)
        self._cover_share = np.zeros(cells, np.float32)
        self._watched = self._hostile = self._first = self._second = np.zeros(0, np.intp)
        self._last_heights_m = np.zeros(PLAYERS_MAX)
        self._lives = np.full(PLAYERS_MAX, -1)

    def known(self, state: State, viewers: Ints) -> Mask:
        """Return a row for each viewer: the others whose positions they may be sent."""
        if (teams := state.teams.tobytes()) != self._teams:
            self._teams = teams
            self._allies = (state.teams[:, None] == state.teams) & (state.teams != NOBODY)
            np.fill_diagonal(self._allies, False)
        known: Mask = self._known.take(viewers, axis=0) | self._allies.take(viewers, axis=0)
        known &= body.is_present(state.bodies)
        if self._screened is not None:
            known &= ~self._screened.take(viewers, axis=0)
        return known

    def knew_of(self, state: State, player: int) -> Mask:
        """Tell who was being sent this player's position, up to a death in this tick."""
        knew: Mask = (state.teams == state.teams[player]) & (state.teams != NOBODY)
        knew |= self._known[player] & (True if self._screened is None else ~self._screened[player])
        knew[player] = True
        return knew

    def update(self, state: State, latencies_s: Floats) -> None:
        """`latencies_s` is the round trip of whoever looks through each player's eyes."""
        self._follow_lives(state)
        self.rays_cast, now = 0, state.tick - state.start_tick
        if state.tick % TICKS_PER_PACKET == 0:
            if len(self._watched):
                self._watch(state, self._motion(state, latencies_s), now)
            self._screened = screened_pairs(state, self._known, latencies_s)
        elif now >= self._surveyed + self._survey_ticks:
            self._survey(state, self._motion(state, latencies_s), now)
            self._plan_next_survey(now)
        self._last_heights_m = state.bodies["position"][:, 1].astype(float)
        if self._screened is not None:
            self.sees &= ~self._screened

    def _motion(self, state: State, latencies_s: Floats) -> sight_lines.Motion:
        bodies = state.bodies
        feet, velocities = bodies["position"].astype(float), bodies["velocity"].astype(float)
        # On the ground the mover keeps no vertical speed, so read it off the last tick.
        climbs = (feet[:, 1] - self._last_heights_m) / TICK_S
        climbs *= bodies["grounded"]
        velocities[:, 1] += np.minimum(np.maximum(climbs, -_CLIMB_M_PER_S), _CLIMB_M_PER_S)
        return sight_lines.Motion(feet, velocities, body.heights_m(bodies["crouched"]), latencies_s)

    def _plan_next_survey(self, now: int) -> None:
        """Much of a survey's cost is fixed, so make half as many while the rays would do."""
        rays_per_tick = self.rays_cast / min(now - self._surveyed, _CALM_SURVEY_TICKS)
        calm = rays_per_tick * _CALM_SURVEY_TICKS < self.ray_budget * _SPARE_SHARE
        self._surveyed, self._survey_ticks = now, _CALM_SURVEY_TICKS if calm else TICKS_PER_PACKET

    def _watch(self, state: State, motion: sight_lines.Motion, now: int) -> None:
        rays, prices = self._rays or state.world, _prices(motion, self._watched)
        count = int(prices.cumsum().searchsorted(self.ray_budget, "right"))
        cells, unaffordable = self._watched[:count], self._watched[count:]
        glimpsed = sight_lines.are_glimpsed(rays, motion, pairs := _pairs(cells))
        self.rays_cast += count * sight_lines.RAYS_PER_PAIR
        top_m_per_s, turn = state.rules.movement.sprint_m_per_s, now // TICKS_PER_PACKET
        doubtful = prices[:count] > sight_lines.RAYS_PER_PAIR
        doubtful |= turn % 2 == 0 and self._can_guess_for(count)
        if len(rows := (doubtful & ~glimpsed).nonzero()[0]):
            glimpsed[rows] = sight_lines.could_be_glimpsed(
                rays, motion, pairs[rows], top_m_per_s, turn
            )
            self.rays_cast += len(rows) * 2 * sight_lines.GUESSES
        self._watched = cells[~glimpsed]
        if len(exposed := np.concatenate([cells[glimpsed], unaffordable])):
            self._hidden_until[exposed] = 0
            self._linger_until[exposed] = now + SIGHTED_LINGER_TICKS
            _mark(self._known, exposed, True)

    def _survey(self, state: State, motion: sight_lines.Motion, now: int) -> None:
        places = (motion.feet[:, 0] + 1j * motion.feet[:, 2]).astype(np.complex64)
        gaps_m = np.abs(places.take(self._first) - places.take(self._second))
        near = (gaps_m <= state.rules.server.sight_m + RANGE_MARGIN_M).nonzero()[0]
        cells, gaps_m = self._hostile.take(near), gaps_m.take(near)

        proof_ticks = _PROOF_TICKS_MIN + gaps_m * _PROOF_TICKS_PER_M
        periods = proof_ticks + self.sees.take(cells) * np.float32(_RETEST_SEEN_TICKS)
        tests_wanted = float((TICKS_PER_PACKET / periods).sum())
        stretch = max(tests_wanted / (self.ray_budget * _TESTS_STEADY), 1)
        urgency = (now - self._tested.take(cells)) / (periods * stretch)
        until = self._hidden_until.take(cells)
        urgency += 2 * ((until > 0) & (until <= now))
        due = (urgency >= 1).nonzero()[0]
        if len(due) > (most := int(self.ray_budget * _TESTS_MAX)):
            due = due[np.argpartition(-urgency[due], most)[:most]]
        if len(due):
            due = due[gaps_m[due].argsort(kind="stable")]
            self._test(state, motion, cells[due], gaps_m[due], proof_ticks[due] * stretch)

        until = self._hidden_until.take(cells)
        known = np.where(until > 0, until < now - _GRACE_TICKS, self._tested.take(cells) >= 0)
        known |= self._linger_until.take(cells) > now
        self._known[:] = False
        _mark(self._known, cells[known], True)
        self.sees &= self._known

    def _test(
        self,
        state: State,
        motion: sight_lines.Motion,
        cells: Ints,
        gaps_m: Floats,
        proof_ticks: Floats,
    ) -> None:
        now, rays = state.tick - state.start_tick, self._rays or state.world
        latencies_s = _round_trips_s(motion, cells)
        ahead_s = latencies_s + (proof_ticks + TICKS_PER_PACKET) * TICK_S
        # Between two bots, all that matters is whether they see each other now.
        is_attended = latencies_s > UNATTENDED
        # Cover is no use to a pair that will be known anyway until after their next test.
        is_moot = is_attended & (self._linger_until.take(cells) > now + proof_ticks + _MOOT_TICKS)
        rows = (is_attended & ~is_moot).nonzero()[0]
        attended, buried = cells.take(rows), np.zeros(len(cells), bool)
        if len(rows):
            pairs = _pairs(attended)
            velocities = motion.velocities.take(pairs, axis=0)
            beams = cover.beams_between(motion.feet.take(pairs, axis=0), velocities, ahead_s[rows])
            if state.layout.land:
                buried[rows] = cover.are_buried(state.layout.land, beams)

        sees = self._look(rays, motion, cells, buried, now)
        _mark(self.sees, cells, sees & (gaps_m <= state.rules.server.sight_m))
        self._tested[cells] = now
        hidden = ~(sees | is_moot) & (gaps_m > TOUCHING_M)
        if len(rows):
            unproved = (hidden & ~buried).take(rows)
            exposed = self._find_cover(state, motion, attended, beams, unproved)
            hidden[rows[exposed]] = False
        self._hidden_until[cells] = (now + proof_ticks) * hidden
        linger_until = np.where(sees, now + SIGHTED_LINGER_TICKS, now + LINGER_TICKS)
        linger_until *= ~hidden & (sees | ~is_moot)
        self._linger_until[cells] = np.maximum(self._linger_until[cells], linger_until)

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
        trips_s = _round_trips_s(motion, cells)
        quick = trips_s <= state.rules.server.fog_watch_ms / 1000
        watched, walled = wanted, np.zeros(len(cells), bool)
        if not (quick.all() and self._can_guess_for(len(kept) + int(np.count_nonzero(wanted)))):
            rays, prices = self._rays or state.world, sight_lines.rays_needed(trips_s)
            walled, cluttered = self._find_walls(rays, cells, beams, wanted, quick)
            room = self.ray_budget - int(_prices(motion, kept).sum())
            watched = cluttered & quick & ((prices * (cluttered & quick)).cumsum() <= room)
            # With rays well to spare, watch behind walls too, since they have slits.
            spare = room - prices @ watched - self.ray_budget * (1 - _SPARE_SHARE)
            watched |= walled & quick & ((prices * (walled & quick)).cumsum() <= spare)
        self._watched = np.concatenate([kept, cells[watched]])
        return wanted & ~walled & ~watched

    def _look(
        self, rays: Rays, motion: sight_lines.Motion, cells: Ints, buried: Mask, now: int
    ) -> Mask:
        """Tell whose eyes meet. A ray confirms the land too: its picture shows no gap under it."""
        # Adding the cell gives each pair its own moment for that.
        last = (self._tested.take(cells) + cells) // _TRUST_TICKS
        trusted = (last == (now + cells) // _TRUST_TICKS) & (self._hidden_until.take(cells) > 0)
        rows = (~(buried & trusted)).nonzero()[0]
        pairs, sees = _pairs(cells.take(rows)), np.zeros(len(cells), bool)
        eyes = motion.feet.take(pairs, axis=0)
        eyes[..., 1] += motion.heights_m.take(pairs) - figure.EYES_BELOW_TOP_M
        sees[rows] = rays.are_clear(eyes[:, 0], eyes[:, 1])
        self.rays_cast += len(rows)
        return sees

    def _find_walls(
        self, rays: Rays, cells: Ints, beams: cover.Beams, wanted: Mask, quick: Mask
    ) -> tuple[Mask, Mask]:
        """Return who is behind a wall, and who only behind clutter.

        The quick can be watched meanwhile, so their search goes on by one obstacle a test.
        """
        walled, blocked = np.zeros((2, len(cells)), bool)
        for _ in range(_SEARCHES_MAX):
            left = self.ray_budget - self.rays_cast
            if not len(rows := wanted.nonzero()[0][: left // cover.EDGE_RAYS]):
                break
            search = cover.find_walls(rays, beams.take(rows), self._cover_share[cells[rows]], left)
            walled[rows], blocked[rows], self._cover_share[cells[rows]], spent = search
            self.rays_cast += spent
            wanted = blocked & ~(walled | quick)
        return walled, blocked & ~walled

    def _can_guess_for(self, pairs: int) -> bool:
        """Guesses are a must at long round trips. At short ones they still find slits."""
        return pairs * (sight_lines.RAYS_PER_PAIR + 2 * sight_lines.GUESSES) <= self.ray_budget

    def _still_watched(self, now: int) -> Ints:
        """List the watched pairs that are still in range, less those that have just been tested."""
        current = self._hidden_until.take(self._watched) >= now - _GRACE_TICKS
        return self._watched[current & (self._tested.take(self._watched) < now)]

    def _follow_lives(self, state: State) -> None:
        """Forget what was known of whoever has died or spawned, and list the hostile pairs anew."""
        lives = state.bodies["life"].astype(int)
        lives[~body.is_present(state.bodies)] = -1
        changed = (lives != self._lives).nonzero()[0]
        if not len(changed):
            return
        self._lives = lives
        cleared = self.sees, self._known, self._hidden_until, self._linger_until
        for table, value in (*((table, 0) for table in cleared), (self._tested, _NEVER_TESTED)):
            square = table.reshape(PLAYERS_MAX, PLAYERS_MAX)
            square[changed, :] = square[:, changed] = value
        self._watched = self._watched[self._tested.take(self._watched) != _NEVER_TESTED]
        players = (lives >= 0).nonzero()[0]
        teams = state.teams[players]
        first, second = np.triu(teams[:, None] != teams).nonzero()
        self._first, self._second = players[first], players[second]
        self._hostile = self._first * PLAYERS_MAX + self._second


def _pairs(cells: Ints) -> Ints:
    return _PAIRS.take(cells, axis=0)


def _round_trips_s(motion: sight_lines.Motion, cells: Ints) -> Floats:
    """Return the longer of each pair's two."""
    trips_s = motion.latencies_s.take(_pairs(cells))
    return np.maximum(trips_s[:, 0], trips_s[:, 1])


def _prices(motion: sight_lines.Motion, cells: Ints) -> Ints:
    return sight_lines.rays_needed(_round_trips_s(motion, cells))


def _mark(square: Mask, cells: Ints, values: Mask | bool) -> None:
    square.put(cells, values)
    square.put(_MIRRORS.take(cells), values)
