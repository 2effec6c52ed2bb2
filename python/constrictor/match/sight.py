"""Fog of war: who may be told where whom is. Clients' packets and bots' eyes both read it.

An enemy in range is withheld only while there is a reason to:

- `cover` has lately proved them hidden, for long enough that a position would still come in time;
- or, behind clutter that proves nothing, the pair's own sight lines are watched on every tick. That
  foretells only a short way ahead, so it serves only players with short round trips.

Pairs are tested within a budget of rays, nearest and stalest first. When rays run short, proofs
must last longer and fewer pairs are watched, so less is withheld and a few more come late.
"""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import Floats, Ints, Mask, length
from constrictor.command_line import PLAYERS_MAX
from constrictor.match import cover
from constrictor.match.state import NOBODY, State
from constrictor.play import body
from constrictor.ticks import TICK_S, TICKS_PER_PACKET

RAYS_PER_TICK_MAX = 900
"""With the 100 that may be spent on items, 1,000."""
LINGER_TICKS = 18
SIGHTED_LINGER_TICKS = 54
"""After a true sighting, since someone glimpsed between trees will be glimpsed again."""
_WATCH_SHARE = 0.55
"""Of the rays, at most."""
_CLIMB_M_PER_S = 8.0
TOUCHING_M = 2.0
"""Enemies this near are always known: they can shove."""
RANGE_MARGIN_M = 10.0
_RAYS_PER_PAIR = 5
_PROOF_TICKS_MIN, _PROOF_TICKS_PER_M = 6.0, 1 / 30
_RETEST_SEEN_TICKS = 8.0
_GRACE_TICKS = 2 * TICKS_PER_PACKET
_BACK_M = 2.5
_PATIENCE_MAX = 3.0
_NEVER_TESTED = -10_000


class _Motion(NamedTuple):
    feet: Floats
    velocities: Floats
    latencies_s: Floats


class Sight:
    def __init__(self) -> None:
        square = (PLAYERS_MAX, PLAYERS_MAX)
        self.sees: Mask = np.zeros(square, bool)
        """Enemies whose eyes had a clear ray between them when last tested."""
        self.rays_cast = 0
        """In the last tick."""
        self.ray_budget = RAYS_PER_TICK_MAX
        self._is_busy = False
        self._known = np.zeros(square, bool)
        # These are by pair, the lower slot first. Ticks count from the match's start.
        self._tested = np.full(square, _NEVER_TESTED, np.int32)
        self._linger_until = np.zeros(square, np.int32)
        self._watched = np.zeros((0, 2), np.int64)
        self._last_heights_m = np.zeros(PLAYERS_MAX)
        self._hidden_until = np.zeros(square, np.int32)
        self._cover_share = np.zeros(square, np.float32)
        self._patience = np.ones(square, np.float32)
        """Grows while a hill keeps a pair apart, so that its proofs last longer."""
        self._lives = np.full(PLAYERS_MAX, -1)
        self._first = self._second = np.zeros(0, np.int64)

    @property
    def _watched_max(self) -> int:
        return int(self.ray_budget * _WATCH_SHARE) // cover.GLIMPSE_RAYS

    def known(self, state: State, viewers: Ints) -> Mask:
        """Return a row for each viewer: the others whose positions they may be sent."""
        teams = state.teams[viewers, None]
        known: Mask = self._known[viewers] | ((teams == state.teams) & (teams != NOBODY))
        known &= body.is_present(state.bodies)
        known[np.arange(len(viewers)), viewers] = False
        return known

    def knew_of(self, state: State, player: int) -> Mask:
        """Tell who was being sent this player's position, up to a death in this tick."""
        knew: Mask = (state.teams == state.teams[player]) & (state.teams != NOBODY)
        knew |= self._known[player]
        knew[player] = True
        return knew

    def update(self, state: State, latencies_s: Floats) -> None:
        """`latencies_s` is each player's round trip."""
        self._follow_lives(state)
        self.rays_cast = 0
        now, feet = state.tick - state.start_tick, state.bodies["position"].astype(np.float64)
        velocities = state.bodies["velocity"].astype(np.float64)
        # On the ground the mover keeps no vertical speed, so read it off the last tick.
        climbs = (feet[:, 1] - self._last_heights_m) / TICK_S
        velocities[:, 1] += climbs.clip(-_CLIMB_M_PER_S, _CLIMB_M_PER_S) * state.bodies["grounded"]
        self._last_heights_m = feet[:, 1]
        motion = _Motion(feet, velocities, latencies_s)
        self._watch(state, motion, now)
        if self._is_busy or state.tick % TICKS_PER_PACKET:  # If it can, spare snapshots' ticks.
            self._survey(state, motion, now)

    def _watch(self, state: State, motion: _Motion, now: int) -> None:
        """Look along the very sight lines of the doubtful pairs, a round trip from now."""
        if not len(self._watched):
            return
        pairs, unaffordable = np.split(self._watched, [self._watched_max])  # If the budget fell.
        self._expose(unaffordable[:, 0], unaffordable[:, 1], now)
        ahead_s = motion.latencies_s[pairs].max(axis=1) + TICK_S
        feet = motion.feet[pairs] + motion.velocities[pairs] * ahead_s[:, None, None]
        heights_m = body.heights_m(state.bodies["crouched"][pairs])
        glimpsed = cover.are_glimpsed(state.world, feet, heights_m)
        self.rays_cast += len(pairs) * cover.GLIMPSE_RAYS
        self._expose(pairs[glimpsed, 0], pairs[glimpsed, 1], now + SIGHTED_LINGER_TICKS)
        self._watched = pairs[~glimpsed]

    def _expose(self, first: Ints, second: Ints, until: int) -> None:
        self._hidden_until[first, second] = 0
        self._linger_until[first, second] = np.maximum(self._linger_until[first, second], until)
        self._known[first, second] = self._known[second, first] = True

    def _survey(self, state: State, motion: _Motion, now: int) -> None:
        first, second = self._first, self._second
        x, z = motion.feet[:, 0].copy(), motion.feet[:, 2].copy()
        east, south = x[first] - x[second], z[first] - z[second]
        gaps_m = np.sqrt(east * east + south * south)
        near = (gaps_m <= state.rules.server.sight_m + RANGE_MARGIN_M).nonzero()[0]
        first, second, gaps_m = first[near], second[near], gaps_m[near]
        cells = first * PLAYERS_MAX + second

        proof_ticks = (_PROOF_TICKS_MIN + gaps_m * _PROOF_TICKS_PER_M) * self._patience.take(cells)
        until = self._hidden_until.take(cells)
        periods = proof_ticks + _RETEST_SEEN_TICKS * self.sees.take(cells)
        room = (self.ray_budget - self.rays_cast) // _RAYS_PER_PAIR
        load = float((1 / periods).sum()) / (0.8 * room)
        stretch, self._is_busy = max(load, 1), load * TICKS_PER_PACKET > 1
        urgency = (now - self._tested.take(cells)) / (periods * stretch)
        urgency[(until > 0) & (until <= now)] += 2
        due = (urgency >= 1).nonzero()[0]
        if len(due) > room:
            due = due[np.argpartition(-urgency[due], room)[:room]]
        if len(due):
            due = due[np.argsort(gaps_m[due], kind="stable")]
            self._test(state, motion, first[due], second[due], proof_ticks[due] * stretch)

        until = self._hidden_until.take(cells)
        known = np.where(until > 0, now > until + _GRACE_TICKS, self._tested.take(cells) >= 0)
        known |= now < self._linger_until.take(cells)
        self._known[:] = False
        self._known[first[known], second[known]] = self._known[second[known], first[known]] = True
        self.sees &= self._known

    def _test(
        self, state: State, motion: _Motion, first: Ints, second: Ints, proof_ticks: Floats
    ) -> None:
        now, pairs = state.tick - state.start_tick, np.stack([first, second], axis=1)
        feet, latencies_s = motion.feet[pairs], motion.latencies_s[pairs].max(axis=1)
        gaps_m = length(feet[:, 1] - feet[:, 0])
        by_land, by_wall, doubtful, sees = np.zeros((4, len(pairs)), bool)

        # One clear ray settles it for most pairs that were not hidden last time.
        exposed = (self._hidden_until[first, second] == 0).nonzero()[0]
        eyes = body.eyes(state.bodies)
        sees[exposed] = state.world.are_clear(eyes[first[exposed]], eyes[second[exposed]])
        self.rays_cast += len(exposed)
        if len(rows := (~sees & (gaps_m > TOUCHING_M)).nonzero()[0]):
            ahead_s = latencies_s[rows] + (proof_ticks[rows] + TICKS_PER_PACKET) * TICK_S
            beams = cover.beams_between(feet[rows], motion.velocities[pairs[rows]], ahead_s)
            last_share = self._cover_share[first[rows], second[rows]]
            from_share = np.maximum(last_share - _BACK_M / gaps_m[rows], 0)
            proof = cover.prove_hidden(
                state.world, beams, from_share, self.ray_budget - self.rays_cast
            )
            self._cover_share[first[rows], second[rows]] = proof.share
            by_land[rows] = proof.by_land
            by_wall[rows], doubtful[rows] = proof.by_wall, proof.doubtful
            self.rays_cast += proof.rays

        # A long proof that fails is tried again as a short one, within the grace.
        patience = self._patience[first, second]
        retry = (patience > 1) & ~by_land & ~by_wall
        self._patience[first, second] = np.where(
            by_land, np.minimum(patience + 0.5, _PATIENCE_MAX), 1
        )
        self._tested[first, second] = now
        quick = latencies_s * 1000 <= state.rules.server.fog_watch_ms
        watched = self._start_watching(pairs, doubtful & quick, by_wall & quick, now)
        hidden = by_land | by_wall | watched | retry
        self._hidden_until[first, second] = np.where(retry, now, now + proof_ticks)
        self._expose(first[~hidden], second[~hidden], now + LINGER_TICKS)
        self._expose(first[sees], second[sees], now + SIGHTED_LINGER_TICKS)
        sees &= gaps_m <= state.rules.server.sight_m
        self.sees[first, second] = self.sees[second, first] = sees

    def _start_watching(self, pairs: Ints, doubtful: Mask, by_wall: Mask, now: int) -> Mask:
        """Watch the doubtful, and with rays well to spare those behind walls, which have slits."""
        first, second = self._watched.T
        current = self._hidden_until[first, second] + _GRACE_TICKS >= now
        kept = self._watched[current & (self._tested[first, second] < now)]
        most = self._watched_max
        watched = doubtful & (doubtful.cumsum() <= most - len(kept))
        watched |= by_wall & (by_wall.cumsum() <= most * 3 // 4 - len(kept) - watched.sum())
        self._watched = np.concatenate([kept, pairs[watched]])
        return watched

    def _follow_lives(self, state: State) -> None:
        """Forget what was known of whoever has died or spawned, and list the hostile pairs anew."""
        lives = np.where(body.is_present(state.bodies), state.bodies["life"].astype(int), -1)
        changed = (lives != self._lives).nonzero()[0]
        if not len(changed):
            return
        self._lives = lives
        for table in (self.sees, self._known, self._hidden_until, self._linger_until):
            table[changed, :] = table[:, changed] = 0
        self._patience[changed, :] = self._patience[:, changed] = 1
        self._tested[changed, :] = self._tested[:, changed] = _NEVER_TESTED
        self._watched = self._watched[~np.isin(self._watched, changed).any(axis=1)]
        players = (lives >= 0).nonzero()[0]
        teams = state.teams[players]
        first, second = np.triu(teams[:, None] != teams).nonzero()
        self._first, self._second = players[first], players[second]
