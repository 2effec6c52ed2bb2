"""The other players: snapshots' poses in, smooth avatars to draw out."""

import math

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICK_S, TICKS_PER_PACKET, TICKS_PER_SECOND
from constrictor.shared.body import DOWNED, ON_FOOT
from constrictor.wire import packets
from constrictor.wire.grid import Grid
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import SECOND_US

AVATAR = np.dtype(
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
_TRAITS = np.dtype([(name, AVATAR[name]) for name in (AVATAR.names or ())[5:]])
_MOTION_AND_TRAITS = np.dtype([("player", "u1"), ("motion", "<f8", 8), ("traits", "<u8")])
"""AVATAR again, in three pieces."""


def _trait_tables() -> tuple[Ints, Ints]:
    """Unpack every `state` byte, and every `gear` byte. Or-ing one of each gives the traits."""
    byte, (state, gear) = np.arange(256), np.zeros((2, 256), _TRAITS)
    stances = byte & packets.STANCE_BITS
    afloat = [stances == packets.AFLOAT, stances == packets.AFLOAT_DOWNED]
    state["stance"] = np.select(afloat, [ON_FOOT, DOWNED], stances)
    state["swimming"] = np.any(afloat, axis=0)
    state["crouched"], state["grounded"] = byte & packets.CROUCHED, byte & packets.GROUNDED
    state["protected"], state["aiming"] = byte & packets.PROTECTED, byte & packets.AIMING
    gear["weapon"], gear["task"] = byte & packets.WEAPON_BITS, byte >> packets.TASK_SHIFT
    return state.view("<u8"), gear.view("<u8")


_STATE_TRAITS, _GEAR_TRAITS = _trait_tables()


class RemotePlayers:
    """Tables have a row for each player, and a column for each of the last FRAMES snapshots."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._ticks = np.full((PLAYERS_MAX, FRAMES), -_FAR)
        self._motions = np.zeros((PLAYERS_MAX * FRAMES, 5))
        """Position, yaw and pitch."""
        self._traits = np.zeros(PLAYERS_MAX * FRAMES, "<u8")
        self._odd_lives = np.zeros(PLAYERS_MAX * FRAMES, np.uint8)
        self._latest = np.full(PLAYERS_MAX, -_FAR)
        self._died: dict[int, int] = {}
        self._newest = -_FAR

    def add(self, tick: int, poses: Records) -> None:
        """Snapshots may come in any order, or twice."""
        self._newest = max(self._newest, tick)
        if tick <= self._newest - FRAMES * TICKS_PER_PACKET or not len(poses):
            return
        players, state = poses["player"].astype(np.intp), poses["state"]
        cells = players * FRAMES + tick // TICKS_PER_PACKET % FRAMES
        motions = np.empty((len(poses), 5))
        motions[:, :3] = self._grid.unpack(poses["position"])
        motions[:, 3], motions[:, 4] = poses["yaw"], poses["pitch"]
        self._motions[cells] = motions
        self._traits[cells] = _STATE_TRAITS.take(state) | _GEAR_TRAITS.take(poses["gear"])
        self._odd_lives[cells] = state & packets.ODD_LIFE
        self._ticks.put(cells, tick)
        self._latest[players] = np.maximum(self._latest.take(players), tick)

    def bury(self, player: int, tick: int) -> None:
        self._died[player] = tick

    def at(self, time_us: int) -> Records:
        """Return an AVATAR for each player known at this server time."""
        now = time_us * TICKS_PER_SECOND / SECOND_US
        players, ticks = self._known_at(now)
        if not len(players):
            return np.empty(0, AVATAR)
        # Take the poses on either side of now; past either end, the two nearest.
        rows, ahead = np.arange(0, ticks.size, FRAMES), ticks - (math.floor(now) + 1)
        behind = ahead < 0
        ahead[behind] = _FAR - ahead[behind]
        second = ahead.argmin(axis=1)
        second_ticks = ticks.take(rows + second)
        earlier = ticks.copy()
        earlier[ticks >= second_ticks[:, None]] = -_FAR
        first = earlier.argmax(axis=1)
        alone = earlier.take(rows + first) == -_FAR
        first[alone] = second[alone]
        spans = np.maximum(second_ticks - ticks.take(rows + first), 1).astype(float)
        share = np.maximum(1 + np.minimum(now - second_ticks, EXTRAPOLATION_TICKS) / spans, 0)
        starts = players * FRAMES
        return self._blend(players, starts + first, starts + second, share, spans * TICK_S)

    def _known_at(self, now: float) -> tuple[Ints, Ints]:
        """Return who is to be drawn, and the ticks of their poses that still count."""
        # In a gap in the stream everyone stays: only a snapshot can say that someone is gone.
        present = min(now, self._newest)
        for player, tick in list(self._died.items()):
            if tick <= now and self._latest[player] <= tick:
                self._latest[player] = -_FAR
            if tick < present - 2 * FORGET_TICKS:
                del self._died[player]
        players = (self._latest > max(present - FORGET_TICKS, -_FAR)).nonzero()[0]
        ticks = self._ticks.take(players, axis=0)
        ticks[ticks < math.ceil(present - 2 * FORGET_TICKS)] = -_FAR
        for player, tick in self._died.items():
            if tick <= now and self._latest[player] > max(tick, present - FORGET_TICKS):
                own = ticks[players.searchsorted(player)]
                own[own <= tick] = -_FAR
        return players, ticks

    def _blend(self, players: Ints, a: Ints, b: Ints, share: Floats, spans_s: Floats) -> Records:
        """`a` and `b` are cells of the tables."""
        respawned = self._odd_lives.take(a) != self._odd_lives.take(b)
        a[respawned] = b[respawned]
        start = self._motions.take(a, axis=0).T
        change = self._motions.take(b, axis=0).T - start
        change[3] = (change[3] + 128) % 256 - 128  # The short way round.
        motions, held = np.empty((8, len(a))), np.minimum(share, 1)
        motions[:3], motions[3:6] = start[:3] + change[:3] * share, change[:3] / spans_s
        motions[6] = (start[3] + change[3] * held) * (math.tau / 256)
        motions[7] = (start[4] + change[4] * held) * (math.tau / 512)
        nearer = share >= 0.5
        a[nearer] = b[nearer]
        avatars = np.empty(len(a), _MOTION_AND_TRAITS)
        avatars["player"], avatars["motion"] = players, motions.T
        avatars["traits"] = self._traits.take(a)
        return avatars.view(AVATAR)
