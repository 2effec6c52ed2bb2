"""Builds every client's snapshot in one numpy pass, holding each to what its subject may know."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from constrictor.arrays import Floats, Ints, Mask, Records
from constrictor.command_line import PLAYERS_MAX
from constrictor.match.events import Damaged, Event, Shots
from constrictor.match.sight import Sight
from constrictor.match.state import State
from constrictor.play import body
from constrictor.ticks import TICKS_PER_PACKET
from constrictor.wire import packets
from constrictor.wire.packets import CUE, Grid

FULL_RATE_POSES = 20
"""A client that knows of more gets those beyond FULL_RATE_M in every other snapshot."""
FULL_RATE_M = 40.0
STEPS_HEARD_M = 25.0
_STEP_EVERY_SNAPSHOTS = 10
_STEP_SPEED_M_PER_S = 3.5
_SEEN_SHOTS_MAX, _HIDDEN_SHOTS_MAX = 8, 2


class Snapshots:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._waited = np.zeros((PLAYERS_MAX, PLAYERS_MAX), np.float32)
        self._shots: list[Shots] = []
        self._damage: list[Damaged] = []

    def note(self, event: Event) -> None:
        """Keep what the next snapshots' cues are made of."""
        if isinstance(event, Shots):
            self._shots.append(event)
        elif isinstance(event, Damaged):
            self._damage.append(event)

    def build(self, headers: Records, viewers: Ints, state: State, sight: Sight) -> list[bytes]:
        """Complete each viewer's header, and return it with all that follows it."""
        subjects = headers["subject"].astype(np.intp)
        known = sight.known(state, subjects)
        watching = subjects != viewers
        known[watching, subjects[watching]] = body.is_present(state.bodies)[subjects[watching]]
        gaps_m = _gaps_m(state.bodies["position"], subjects)

        due = self._due(viewers, known, gaps_m)
        poses = packets.poses_of(state.bodies, state.protected_until > state.tick, self._grid)
        cues, heard = self._cues(state, subjects, known, gaps_m)
        # Prediction needs the body only to check itself against, so half the rate is plenty.
        with_body = (state.tick // TICKS_PER_PACKET + viewers) % 2 == 0
        headers["flags"] |= with_body.astype(np.uint8) * packets.HAS_BODY
        headers["poses"] = due.sum(axis=1)
        own = np.zeros_like(known)
        own[with_body, subjects[with_body]] = True
        parts = (
            _select(headers, np.eye(len(headers), dtype=bool)),
            _select(state.bodies, own),
            _select(poses, due),
            _select(cues, heard),
        )
        return [b"".join(row) for row in zip(*parts, strict=True)]

    def forget_cues(self) -> None:
        self._shots, self._damage = [], []

    def _due(self, viewers: Ints, known: Mask, gaps_m: Floats) -> Mask:
        """Choose the poses to send now. If they would not fit, the longest overdue go first."""
        counts = known.sum(axis=1)
        if counts.max() <= FULL_RATE_POSES:
            return known
        thinned = (counts > FULL_RATE_POSES)[:, None] & (gaps_m > FULL_RATE_M)
        # Someone newly known starts half overdue, so that even a far one is sent at once.
        waited = np.where(known, self._waited[viewers] + np.where(thinned, 0.5, 1), 0.5)
        due: Mask = known & (waited >= 1)
        for row in (due.sum(axis=1) > packets.POSES_PER_PACKET_MAX).nonzero()[0]:
            order = np.argsort(-waited[row], kind="stable")
            due[row, order[packets.POSES_PER_PACKET_MAX :]] = False
        waited[due] = 0
        self._waited[viewers] = waited
        return due

    def _cues(
        self, state: State, subjects: Ints, known: Mask, gaps_m: Floats
    ) -> tuple[Records, Mask]:
        """Return every cue there is, and a row for each viewer of those that it gets."""
        groups = [self._hits(state, subjects), self._steps(state, subjects, known, gaps_m)]
        if self._shots:
            groups += self._gunfire(state, subjects, known, gaps_m)
        heard = np.concatenate([mask for _, mask in groups], axis=1)
        cues = np.frombuffer(b"".join(cues.tobytes() for cues, _ in groups), CUE)
        return cues, _first(heard, packets.CUES_PER_PACKET_MAX)

    def _hits(self, state: State, subjects: Ints) -> tuple[Records, Mask]:
        rows, owners = [], []
        for hit in self._damage:
            amount = min(round(hit.amount), 255)
            rows.append((packets.HURT, packets.NO_PLAYER if hit.by is None else hit.by, amount))
            owners.append(hit.player)
            if hit.by is not None:
                rows.append((packets.HEADSHOT if hit.headshot else packets.HIT, hit.player, amount))
                owners.append(hit.by)
        kinds, players, amounts = np.array(rows, np.intp).reshape(-1, 3).T
        placed = (kinds == packets.HURT) & (players != packets.NO_PLAYER)
        places = (
            self._grid.pack_coarse(state.bodies["position"][players * placed]) * placed[:, None]
        )
        return _cue_table(kinds, players, amounts, places), subjects[:, None] == np.array(owners)

    def _steps(
        self, state: State, subjects: Ints, known: Mask, gaps_m: Floats
    ) -> tuple[Records, Mask]:
        turn = state.tick // TICKS_PER_PACKET % _STEP_EVERY_SNAPSHOTS
        some = state.bodies[turn::_STEP_EVERY_SNAPSHOTS]
        speeds = np.hypot(some["velocity"][:, 0], some["velocity"][:, 2])
        loud = ((speeds > _STEP_SPEED_M_PER_S) & some["grounded"]).nonzero()[0]
        walkers = turn + loud * _STEP_EVERY_SNAPSHOTS
        places = self._grid.pack_coarse(some["position"][loud])
        heard = ~known[:, walkers] & (gaps_m[:, walkers] < STEPS_HEARD_M)
        heard &= (subjects[:, None] != walkers) & body.is_present(state.bodies)[subjects, None]
        return _cue_table(packets.HIDDEN_STEP, packets.NO_PLAYER, 0, places), heard

    def _gunfire(
        self, state: State, subjects: Ints, known: Mask, gaps_m: Floats
    ) -> list[tuple[Records, Mask]]:
        players, weapons, ends = (
            np.concatenate(column) for column in zip(*self._shots, strict=True)
        )
        seen = known[:, players]
        hidden = ~seen & (subjects[:, None] != players) & (weapons != body.FISTS)
        hidden &= gaps_m[:, players] < state.rules.server.sight_m
        hidden &= body.is_present(state.bodies)[subjects, None]
        places = self._grid.pack_coarse(state.bodies["position"][players])
        return [
            (
                _cue_table(packets.SHOT, players, weapons, self._pack_ends(state, players, ends)),
                _nearest(seen, gaps_m[:, players], _SEEN_SHOTS_MAX),
            ),
            (
                _cue_table(packets.HIDDEN_SHOT, packets.NO_PLAYER, weapons, places),
                _nearest(hidden, gaps_m[:, players], _HIDDEN_SHOTS_MAX),
            ),
        ]

    def _pack_ends(self, state: State, players: Ints, ends: Floats) -> Ints:
        """Shorten a shot that leaves the grid, since clipping each axis would bend it."""
        starts = state.bodies["position"][players]
        lines = ends - starts
        overshoot = np.abs(self._grid.unpack(self._grid.pack(ends)) - ends) - self._grid.step_m
        share = 1 - (np.maximum(overshoot, 0) / np.maximum(np.abs(lines), 1e-6)).max(axis=1)
        return self._grid.pack(starts + lines * share[:, None])


def _gaps_m(positions: Floats, subjects: Ints) -> Floats:
    x, z = positions[:, 0].copy(), positions[:, 2].copy()
    east, south = x[subjects, None] - x, z[subjects, None] - z
    return np.sqrt(east * east + south * south)


def _cue_table(kind: Ints | int, player: Ints | int, detail: Ints | int, places: Ints) -> Records:
    cues = np.empty(len(places), CUE)
    cues["kind"], cues["player"], cues["detail"], cues["position"] = kind, player, detail, places
    return cues


def _first(mask: Mask, count: int) -> Mask:
    return mask & (mask.cumsum(axis=1) <= count) if mask.shape[1] > count else mask


def _nearest(mask: Mask, gaps_m: Floats, count: int) -> Mask:
    if mask.shape[1] <= count:
        return mask
    gaps_m = np.where(mask, gaps_m, np.inf)
    return _first(mask & (gaps_m <= np.partition(gaps_m, count - 1)[:, count - 1, None]), count)


def _select(records: Records, mask: Mask) -> Sequence[bytes]:
    """Return, for each row of the mask, the bytes of the records that it marks."""
    size = records.dtype.itemsize
    rows, columns = np.divmod(mask.ravel().nonzero()[0], max(mask.shape[1], 1))
    data = records.view(np.dtype((np.void, size))).take(columns).tobytes()
    ends = (np.searchsorted(rows, np.arange(len(mask) + 1)) * size).tolist()
    return [data[start:end] for start, end in pairwise(ends)]
