"""The other players: snapshots' poses in, smooth figures to draw out."""

import math

import numpy as np

from constrictor.arrays import Records
from constrictor.command_line import PLAYERS_MAX
from constrictor.ticks import SECOND_US, TICK_S, TICKS_PER_PACKET, TICKS_PER_SECOND
from constrictor.wire import packets
from constrictor.wire.packets import POSE, Grid

FIGURE = np.dtype(
    [
        ("player", "u1"),
        ("position", "<f8", 3),  # of the feet
        ("velocity", "<f8", 3),
        ("yaw_rad", "<f8"),
        ("pitch_rad", "<f8"),
        ("stance", "u1"),
        ("weapon", "u1"),
        ("task", "u1"),
        ("crouched", "?"),
        ("grounded", "?"),
        ("swimming", "?"),
        ("aiming", "?"),
        ("protected", "?"),
    ]
)

FRAMES = 32
EXTRAPOLATION_TICKS = 6
FORGET_TICKS = 14
"""A player for whom poses have stopped for this long is being withheld, and is no longer drawn."""
_FAR = 1 << 40


class Others:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._poses = np.zeros((FRAMES, PLAYERS_MAX), POSE)
        self._ticks = np.full((FRAMES, PLAYERS_MAX), -_FAR)
        self._latest = np.full(PLAYERS_MAX, -_FAR)
        self._died = np.full(PLAYERS_MAX, -_FAR)
        self._newest = -_FAR

    def add(self, tick: int, poses: Records) -> None:
        """Snapshots may come in any order, or twice."""
        self._newest = max(self._newest, tick)
        if tick > self._newest - FRAMES * TICKS_PER_PACKET:
            frame, players = tick // TICKS_PER_PACKET % FRAMES, poses["player"]
            self._poses[frame, players], self._ticks[frame, players] = poses, tick
            self._latest[players] = np.maximum(self._latest[players], tick)

    def bury(self, player: int, tick: int) -> None:
        self._died[player] = tick

    def at(self, time_us: int) -> Records:
        """Return a FIGURE for each player known at this server time."""
        now = time_us * TICKS_PER_SECOND / SECOND_US
        # In a gap in the stream everyone stays: only a snapshot can say that someone is gone.
        players = (self._latest > min(now, self._newest) - FORGET_TICKS).nonzero()[0]
        ticks, died = self._ticks[:, players], self._died[players]
        ticks = np.where((died <= now) & (ticks <= died), -_FAR, ticks)
        ticks[ticks < min(now, self._newest) - 2 * FORGET_TICKS] = -_FAR
        known = (ticks > -_FAR).any(axis=0)
        players, ticks = players[known], ticks[:, known]
        columns = np.arange(len(players))

        # Take the poses on either side of now; past either end, the two nearest.
        later = np.where(ticks > now, ticks, _FAR)
        second = np.where(later.min(axis=0, initial=_FAR) < _FAR, later.argmin(0), ticks.argmax(0))
        second_ticks = ticks[second, columns]
        earlier = np.where(ticks < second_ticks, ticks, -_FAR)
        first = np.where(earlier.max(axis=0, initial=-_FAR) > -_FAR, earlier.argmax(0), second)
        a, b = self._poses[first, players], self._poses[second, players]
        respawned = ((a["state"] ^ b["state"]) & packets.ODD_LIFE) > 0
        a[respawned] = b[respawned]
        spans = np.maximum(second_ticks - ticks[first, columns], 1)
        share = np.maximum(1 + np.minimum(now - second_ticks, EXTRAPOLATION_TICKS) / spans, 0)
        return self._blend(a, b, share, spans * TICK_S)

    def _blend(self, a: Records, b: Records, share: Records, spans_s: Records) -> Records:
        figures = np.empty(len(a), FIGURE)
        start = self._grid.unpack(a["position"])
        travel = self._grid.unpack(b["position"]) - start
        figures["player"] = a["player"]
        figures["position"] = start + travel * share[:, None]
        figures["velocity"] = travel / spans_s[:, None]
        share = np.minimum(share, 1)
        turn = (b["yaw"] - a["yaw"]).astype(np.int8)  # The short way round.
        figures["yaw_rad"] = (a["yaw"] + turn * share) * (math.tau / 256)
        figures["pitch_rad"] = (a["pitch"] * (1 - share) + b["pitch"] * share) * (math.tau / 512)
        state, gear = (np.where(share < 0.5, a[field], b[field]) for field in ("state", "gear"))
        figures["stance"], figures["weapon"], figures["task"] = state & 7, gear & 15, gear >> 4 & 7
        figures["crouched"], figures["grounded"] = (
            state & packets.CROUCHED,
            state & packets.GROUNDED,
        )
        figures["swimming"], figures["aiming"] = state & packets.SWIMMING, state & packets.AIMING
        figures["protected"] = gear & packets.PROTECTED
        return figures
