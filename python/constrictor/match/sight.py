"""Fog of war: who may be told where whom is. Clients' packets and bots' eyes both read it.

A pair of enemies in range is tested with rays, nearest and stalest first, within a budget. If the
direct ray is blocked, wider ones ask whether they could see each other soon: from where they will
be once a packet could reach them, from higher up, and from a step to either side.
"""

import numpy as np

from constrictor import figure
from constrictor.arrays import FLAT, Floats, Ints, Mask, Records, unit
from constrictor.command_line import PLAYERS_MAX
from constrictor.match.state import NOBODY, State
from constrictor.play import body
from constrictor.ticks import TICK_S, ticks_in
from constrictor.world import World

RAYS_PER_TICK_MAX = 900
"""With the 100 that may be spent on items, 1,000."""
LINGER_TICKS = ticks_in(0.6)
TOUCHING_M = 3.0
"""Enemies this near are always known: they can be heard breathing, and can shove."""
RANGE_MARGIN_M = 10.0
_RAYS_PER_PAIR = 4
_RETEST_TICKS_MIN, _RETEST_TICKS_PER_M = 4.0, 1 / 30
_RETEST_KNOWN_TICKS = 12.0
_REACTION_S = 0.1
_SIDESTEP_M, _RISE_M = 0.9, 0.45


class Sight:
    def __init__(self) -> None:
        square = (PLAYERS_MAX, PLAYERS_MAX)
        self.sees: Mask = np.zeros(square, bool)
        """Enemies whose eyes had a clear ray between them when last tested."""
        self.rays_cast = 0
        """In the last tick."""
        self.ray_budget = RAYS_PER_TICK_MAX
        self._known_until = np.full(square, -1, np.int32)  # These count from the match's start.
        self._tested = np.full(square, -1000, np.int32)
        self._lives = np.full(PLAYERS_MAX, -1)
        self._first = self._second = np.zeros(0, np.int64)

    def known(self, state: State, viewers: Ints) -> Mask:
        """Return a row for each viewer: the others whose positions they may be sent."""
        known = self._known_until[viewers] >= state.tick - state.start_tick
        teams = state.teams[viewers, None]
        known |= (teams == state.teams) & (teams != NOBODY)
        known &= body.is_present(state.bodies)
        known[np.arange(len(viewers)), viewers] = False
        return known

    def knew_of(self, state: State, player: int) -> Mask:
        """Tell who was being sent this player's position, up to a death in this tick."""
        knew: Mask = self._known_until[player] >= state.tick - state.start_tick
        knew |= (state.teams == state.teams[player]) & (state.teams != NOBODY)
        knew[player] = True
        return knew

    def update(self, state: State, latencies_s: Floats) -> None:
        """Spend this tick's rays. `latencies_s` is how far ahead each player must be served."""
        self._follow_lives(state)
        now, first, second = state.tick - state.start_tick, self._first, self._second
        x, z = state.bodies["position"][:, 0].copy(), state.bodies["position"][:, 2].copy()
        east, south = x[first] - x[second], z[first] - z[second]
        gaps_m = np.sqrt(east * east + south * south)
        near = (gaps_m <= state.rules.server.sight_m + RANGE_MARGIN_M).nonzero()[0]
        first, second, gaps_m = first[near], second[near], gaps_m[near]
        cells = first * PLAYERS_MAX + second
        periods = _RETEST_TICKS_MIN + gaps_m * _RETEST_TICKS_PER_M
        periods[self.sees.take(cells)] = _RETEST_KNOWN_TICKS
        waited = now - self._tested.take(cells)
        urgency = waited / periods
        due = (urgency >= 1).nonzero()[0]
        if len(due) > (room := self.ray_budget // _RAYS_PER_PAIR):
            due = due[np.argpartition(-urgency[due], room)[:room]]
        self.rays_cast = 0
        if not len(due):
            return
        first, second, gaps_m = first[due], second[due], gaps_m[due]
        # The wait since the last test is the best guess at the wait until the next.
        retest_ticks = np.minimum(waited[due], 2 * LINGER_TICKS)
        latency_s = np.maximum(latencies_s[first], latencies_s[second])
        ahead_s = latency_s + np.minimum(retest_ticks, LINGER_TICKS // 2) * TICK_S + _REACTION_S
        direct, soon = self._test(state.world, state.bodies, first, second, ahead_s)
        soon |= gaps_m <= TOUCHING_M
        self._tested[first, second] = now
        self.sees[first, second] = self.sees[second, first] = direct & (
            gaps_m <= state.rules.server.sight_m
        )
        first, second = first[soon], second[soon]
        until = now + np.maximum(LINGER_TICKS, 2 * retest_ticks[soon] * (waited[due][soon] < 1000))
        self._known_until[first, second] = self._known_until[second, first] = until

    def _test(
        self, world: World, bodies: Records, first: Ints, second: Ints, ahead_s: Floats
    ) -> tuple[Mask, Mask]:
        eyes, velocities = body.eyes(bodies), bodies["velocity"] * FLAT
        direct = world.are_clear(eyes[first], eyes[second])
        self.rays_cast += len(first)
        soon = direct.copy()
        # Anyone may stand up or jump, so the wider rays run between raised, standing eyes.
        eyes[:, 1] = bodies["position"][:, 1] + figure.STANDING_HEIGHT_M
        rows = (~direct).nonzero()[0]
        first, second, ahead_s = first[rows], second[rows], ahead_s[rows, None]
        starts, ends = eyes[first], eyes[second]
        line = unit((ends - starts) * FLAT)
        side = np.stack([line[:, 2], line[:, 1], -line[:, 0]], axis=1)
        start_drift, end_drift = velocities[first] * ahead_s, velocities[second] * ahead_s
        rise = np.array([0, _RISE_M, 0])
        for start_shift, end_shift in (
            (start_drift + rise, end_drift + rise),
            (_aside(side, start_drift), _aside(side, end_drift)),
            (_aside(-side, start_drift), _aside(-side, end_drift)),
        ):
            open_ = (~soon[rows]).nonzero()[0]
            ray = (starts + start_shift)[open_], (ends + end_shift)[open_]
            soon[rows[open_]] = world.are_clear(*ray)
            self.rays_cast += len(open_)
        return direct, soon

    def _follow_lives(self, state: State) -> None:
        """Forget what was known of whoever has died or spawned, and list the hostile pairs anew."""
        lives = np.where(body.is_present(state.bodies), state.bodies["life"].astype(int), -1)
        changed = (lives != self._lives).nonzero()[0]
        if not len(changed):
            return
        self._lives = lives
        for table, blank in ((self.sees, False), (self._known_until, -1), (self._tested, -1000)):
            table[changed, :] = table[:, changed] = blank
        players = (lives >= 0).nonzero()[0]
        teams = state.teams[players]
        first, second = np.triu(teams[:, None] != teams).nonzero()
        self._first, self._second = players[first], players[second]


def _aside(side: Floats, drift: Floats) -> Floats:
    """Go as far to one side as a sidestep would, or the present motion if that is farther."""
    along = side[:, :1] * drift[:, :1] + side[:, 2:] * drift[:, 2:]
    return side * np.maximum(along, _SIDESTEP_M)
