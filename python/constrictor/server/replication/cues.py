"""Chooses who hears of which shots, steps and hits, and how exactly."""

from typing import NamedTuple

import numpy as np

from constrictor.arrays import Floats, Ints, Mask, Records
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor.ticks import TICKS_PER_PACKET
from constrictor.wire import packets
from constrictor.wire.packets import CUE, NO_PLAYER, Grid

STEPS_HEARD_M = 25.0
_STEP_EVERY_SNAPSHOTS = 10
_STEP_SPEED_M_PER_S = 3.5
_HIT, _STEP, _SEEN_SHOT, _HIDDEN_SHOT = range(4)
_MOST = np.array([packets.CUES_PER_PACKET_MAX, packets.CUES_PER_PACKET_MAX, 8, 2])
"""Of each of those sorts in one packet, nearest first. The earlier sorts get any room first."""
_SORT_OF_KIND = np.full(packets.ARMOUR_BROKEN + 1, _HIT)
_SORT_OF_KIND[packets.HIDDEN_STEP], _SORT_OF_KIND[packets.SHOT] = _STEP, _SEEN_SHOT
_SORT_OF_KIND[packets.HIDDEN_SHOT] = _HIDDEN_SHOT
_BEYOND_M = 1e6


class Audience(NamedTuple):
    """One row a viewer."""

    subjects: Ints
    known: Mask
    """(viewers, slots)"""
    places: Floats
    """Of every slot, on the ground plane, as x + iz."""


class Cues:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._shots: list[Shots] = []
        self._damage: list[Damaged] = []

    def note(self, event: Event) -> None:
        if isinstance(event, Shots):
            self._shots.append(event)
        elif isinstance(event, Damaged):
            self._damage.append(event)

    def forget(self) -> None:
        self._shots, self._damage = [], []

    def choose(self, state: State, audience: Audience) -> tuple[Ints, Records]:
        """Return the cues to send, and beside each the row of its viewer, in the order of those."""
        noises, sources, reaches_m = self._noises(state)
        hits, owners = self._hits(state)
        subjects, count = audience.subjects, len(sources)

        # Each noise comes in two forms: coarse, and then as one who sees its maker gets it.
        gaps_m = np.abs(audience.places.take(subjects)[:, None] - audience.places.take(sources))
        seen = audience.known.take(sources, axis=1)
        heard = (gaps_m < reaches_m) & body.is_present(state.bodies).take(subjects)[:, None]
        cells = (heard | seen).ravel().nonzero()[0]
        rows, columns = np.divmod(cells, max(count, 1))
        picks, gaps_m = columns + count * seen.take(cells), gaps_m.take(cells)
        kept = (subjects.take(rows) != sources.take(columns)) & (picks < len(noises))
        rows, picks, gaps_m = rows[kept], picks[kept], gaps_m[kept]
        if len(hits):
            hit_rows, hit_picks = (subjects[:, None] == owners).nonzero()
            rows = np.concatenate([rows, hit_rows])
            picks = np.concatenate([picks, hit_picks + len(noises)])
            gaps_m = np.concatenate([gaps_m, np.zeros(len(hit_rows))])
        table = np.frombuffer(noises.tobytes() + hits.tobytes(), CUE)

        sorts = _SORT_OF_KIND.take(table["kind"]).take(picks)
        groups = rows * len(_MOST) + sorts
        order = (groups * _BEYOND_M + gaps_m).argsort()
        order = order[_ranks(groups.take(order)) < _MOST.take(sorts.take(order))]
        order = order[_ranks(rows.take(order)) < packets.CUES_PER_PACKET_MAX]
        return rows.take(order), table.view(f"V{CUE.itemsize}").take(picks.take(order))

    def _noises(self, state: State) -> tuple[Records, Ints, Floats]:
        """Return all the coarse cues, then the shots' exact ones; and each's maker and reach."""
        turn = state.tick // TICKS_PER_PACKET % _STEP_EVERY_SNAPSHOTS
        some = state.bodies[turn::_STEP_EVERY_SNAPSHOTS]
        velocities = some["velocity"]
        loud = np.hypot(velocities[:, 0], velocities[:, 2]) > _STEP_SPEED_M_PER_S
        walkers = turn + (loud & some["grounded"]).nonzero()[0] * _STEP_EVERY_SNAPSHOTS
        sources = np.concatenate([*(shots.players for shots in self._shots), walkers])
        count, fired = len(sources), len(sources) - len(walkers)
        feet = state.bodies["position"][sources]

        cues, reaches_m = np.zeros(count + fired, CUE), np.full(count, STEPS_HEARD_M, np.float32)
        kinds, players, places = cues["kind"], cues["player"], cues["position"]
        kinds[fired:count], players[:count] = packets.HIDDEN_STEP, NO_PLAYER
        places[:count] = self._grid.pack_coarse(feet)
        if fired:
            weapons = np.concatenate([shots.weapons for shots in self._shots])
            ends = np.concatenate([shots.ends for shots in self._shots])
            reaches_m[:fired] = (weapons != body.FISTS) * state.rules.server.sight_m
            kinds[:fired], kinds[count:] = packets.HIDDEN_SHOT, packets.SHOT
            cues["detail"][:fired] = cues["detail"][count:] = weapons
            players[count:] = sources[:fired]
            places[count:] = self._grid.pack_line(feet[:fired], ends)
        return cues, sources, reaches_m

    def _hits(self, state: State) -> tuple[Records, list[int]]:
        """Return a cue for each victim and each attacker, and whose each is."""
        rows: list[tuple[int, int, int, object]] = []
        owners = []
        for hit in self._damage:
            amount = min(round(hit.amount), 255)
            if hit.by is None:
                rows.append((packets.HURT, NO_PLAYER, amount, 0))
                owners.append(hit.player)
            else:
                place = self._grid.pack_coarse(state.bodies["position"][hit.by])
                kind = packets.HEADSHOT if hit.headshot else packets.HIT
                rows += [(packets.HURT, hit.by, amount, place), (kind, hit.player, amount, 0)]
                owners += [hit.player, hit.by]
                if hit.broke_armour:
                    rows += [(packets.ARMOUR_BROKEN, hit.player, 0, 0)] * 2
                    owners += [hit.player, hit.by]
        return np.array(rows, CUE), owners


def _ranks(ordered: Ints) -> Ints:
    """Number the members of each run of equal values, from 0."""
    return np.arange(len(ordered)) - ordered.searchsorted(ordered)
