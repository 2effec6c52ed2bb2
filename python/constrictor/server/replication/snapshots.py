"""Builds every client's snapshot in one numpy pass, holding each to what its subject may know."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from constrictor.arrays import Ints, Records
from constrictor.limits import PLAYERS_MAX
from constrictor.match.state import State
from constrictor.server.replication.cues import Audience, Cues
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.shared import body
from constrictor.shared.events import Casualty, Damaged, Event, ItemMoved, Revived, Spawned
from constrictor.ticks import TICKS_PER_PACKET
from constrictor.wire import packets
from constrictor.wire.packets import POSE, Grid, Stamps

FULL_RATE_POSES = 20
"""A client that knows of more gets those beyond FULL_RATE_M in every other snapshot."""
FULL_RATE_M = 40.0
BODY_EVERY_SNAPSHOTS = 3
"""Prediction needs the body only to check itself against. What it cannot foresee goes at once."""
_RAW_POSE = np.dtype((np.void, POSE.itemsize))


class Snapshots:
    def __init__(self, grid: Grid) -> None:
        self.cues, self._grid = Cues(grid), grid
        self._sent_tick = np.full(PLAYERS_MAX * PLAYERS_MAX, -(2**40))
        """By viewer and player."""
        self._touched = np.zeros(PLAYERS_MAX, bool)
        self._rounds = 0

    def note(self, event: Event) -> None:
        self.cues.note(event)
        if isinstance(event, Damaged | Casualty | ItemMoved | Revived | Spawned):
            self._touched[event.player] = True

    def forget(self) -> None:
        """Call once the snapshots of a tick have been built."""
        self.cues.forget()
        self._touched.fill(False)
        self._rounds += 1

    def build(
        self,
        stamps: Sequence[Stamps],
        viewers: Ints,
        subjects: Ints,
        state: State,
        sight: FogOfWar,
        bodiless: Sequence[int] = (),
    ) -> list[bytes]:
        """Return each viewer's whole snapshot. Those in the rows `bodiless` get a blank body."""
        bodies, known = state.bodies, sight.known(state, subjects)
        if len(watching := (subjects != viewers).nonzero()[0]):
            known[watching, subjects[watching]] = body.is_present(bodies)[subjects[watching]]
        feet = bodies["position"]
        audience = Audience(subjects, known, feet[:, 0] + 1j * feet[:, 2])

        rows, players = self._due(viewers, audience, state.tick)
        slots = int(players.max(initial=0)) + 1
        protected = state.protected_until[:slots] > state.tick
        poses = packets.poses_of(bodies[:slots], protected, self._grid).view(_RAW_POSE)
        starts = subjects * body.BODY.itemsize
        for row in bodiless:
            starts[row] = bodies.nbytes
        is_due = (viewers + self._rounds) % BODY_EVERY_SNAPSHOTS == 0
        ends = starts + body.BODY.itemsize * (is_due | self._touched.take(subjects))
        raw = bodies.tobytes() + bytes(body.BODY.itemsize)
        parts = (
            [raw[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)],
            _share_out(rows, poses.take(players), len(viewers)),
            _share_out(*self.cues.choose(state, audience), len(viewers)),
        )
        return list(map(packets.encode_snapshot, stamps, subjects.tolist(), *parts))

    def _due(self, viewers: Ints, audience: Audience, tick: int) -> tuple[Ints, Ints]:
        """Return the rows and players of the poses to send now, in the order of the rows."""
        cells = audience.known.ravel().nonzero()[0]
        rows = cells // PLAYERS_MAX
        players = cells - rows * PLAYERS_MAX
        counts = np.bincount(rows, minlength=len(viewers))
        if counts.max() <= FULL_RATE_POSES:
            return rows, players
        cells = (viewers * PLAYERS_MAX).take(rows) + players
        sent_tick, places = self._sent_tick.take(cells), audience.places
        gaps_m = np.abs(places.take(audience.subjects).take(rows) - places.take(players))
        due = gaps_m <= FULL_RATE_M
        due |= (counts <= FULL_RATE_POSES).take(rows) | (sent_tick < tick - TICKS_PER_PACKET)
        for row in (counts > packets.POSES_PER_PACKET_MAX).nonzero()[0].tolist():
            # If they would not fit, the longest overdue go first.
            first = int(rows.searchsorted(row))
            own = first + due[first : first + counts[row]].nonzero()[0]
            if len(own) > packets.POSES_PER_PACKET_MAX:
                order = sent_tick.take(own).argsort(kind="stable")
                due[own[order[packets.POSES_PER_PACKET_MAX :]]] = False
        chosen = due.nonzero()[0]
        self._sent_tick[cells.take(chosen)] = tick
        return rows.take(chosen), players.take(chosen)


def _share_out(rows: Ints, records: Records, count: int) -> list[bytes]:
    """Return the bytes of each row's records. `rows` is in order."""
    data, ends = records.tobytes(), rows.searchsorted(np.arange(count + 1)) * records.itemsize
    return [data[start:end] for start, end in pairwise(ends.tolist())]
