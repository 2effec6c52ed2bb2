"""Builds every client's snapshot in one pass, holding each to what its subject may know."""

from collections.abc import Sequence

import numpy as np

from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICKS_PER_PACKET
from constrictor.core.vectors import moved
from constrictor.loops import loop
from constrictor.match.state import State
from constrictor.server.replication.effect_picker import EffectPicker
from constrictor.server.replication.fog_of_war import FogOfWar
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.shared.events import Casualty, Damaged, Event, ItemMoved, Revived, Spawned
from constrictor.shared.traits import TraitsChanged
from constrictor.wire import packets
from constrictor.wire.grid import Grid
from constrictor.wire.packets import POSE, POSE_BYTES, Pose, Stamps
from constrictor_kit.arrays import Ints
from constrictor_kit.rows import Span

FULL_RATE_POSES = 20
"""A client that knows of more gets those beyond FULL_RATE_M in every other snapshot."""
FULL_RATE_M = 40.0
BODY_EVERY_SNAPSHOTS = 3
"""Prediction needs the body only to check itself against. What it cannot foresee goes at once."""
_BODY_BYTES, _EFFECT_BYTES = body.BODY.itemsize, packets.EFFECT.itemsize
_ROOM_BYTES = packets.PACKET_BYTES_MAX - packets.SNAPSHOT_HEADER.itemsize


class Snapshots:
    def __init__(self, grid: Grid) -> None:
        self.effects, self._grid = EffectPicker(grid), grid
        self._sent_tick = np.full(PLAYERS_MAX * PLAYERS_MAX, -(2**40))
        """By viewer and player."""
        self._touched = np.zeros(PLAYERS_MAX, bool)
        self._rounds = 0

    def note(self, event: Event) -> None:
        self.effects.note(event)
        if isinstance(event, Damaged | Casualty | ItemMoved | Revived | Spawned | TraitsChanged):
            self._touched[event.player] = True

    def forget(self) -> None:
        """Call once the snapshots of a tick have been built."""
        self.effects.forget()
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
        present = body.is_present(bodies).nonzero()[0]
        slots = int(present[-1]) + 1 if len(present) else 0
        protected = state.protected_until[:slots] > state.tick
        poses = packets.poses_of(bodies[:slots], protected, self._grid)
        chosen = np.empty(len(viewers) * min(slots, packets.POSES_PER_PACKET_MAX), POSE)
        ends, waiting = np.zeros(len(viewers) + 1, np.intp), np.empty(slots, np.intp)
        _choose_poses(
            bodies,
            viewers,
            subjects,
            known,
            self._sent_tick,
            state.tick,
            waiting,
            poses,
            chosen,
            ends,
        )
        rows, effects = self.effects.choose(state, subjects, known)
        self._touched[:slots] |= bodies["change_ticks"][:slots] > 0
        records = bodies.tobytes(), chosen[: ends[-1]].tobytes(), effects.tobytes()
        return _assemble(
            stamps, viewers, subjects, self._touched, self._rounds, bodiless, *records, ends, rows
        )


@loop
def _choose_poses(
    bodies: Span[Body],
    viewers: Span[int],
    subjects: Span[int],
    known: Span[bool],
    sent_tick: Span[int],
    tick: int,
    waiting: Span[int],
    poses: Span[Pose],
    chosen: Span[Pose],
    ends: Span[int],
) -> None:
    """Copy out the poses to send now. A viewer's lie from `ends[row]` up to `ends[row + 1]`."""
    for row in range(len(viewers)):
        count, first, end = 0, viewers[row] * PLAYERS_MAX, ends[row]
        for player in range(len(poses)):
            if known[row * PLAYERS_MAX + player]:
                waiting[count] = player
                count += 1
        if count > FULL_RATE_POSES:
            count = _keep_the_due(
                bodies, bodies[subjects[row]], waiting, count, sent_tick, first, tick
            )
        if count > packets.POSES_PER_PACKET_MAX:
            count = _keep_the_overdue(waiting, count, sent_tick, first)
        for at in range(count):
            chosen[end + at], sent_tick[first + waiting[at]] = poses[waiting[at]], tick
        ends[row + 1] = end + count


def _keep_the_due(
    bodies: Span[Body],
    subject: Body,
    waiting: Span[int],
    count: int,
    sent_tick: Span[int],
    first: int,
    tick: int,
) -> int:
    kept, place = 0, subject.position
    for at in range(count):
        player = waiting[at]
        x, _, z = moved(bodies[player].position, place, -1.0)
        is_near = x * x + z * z <= FULL_RATE_M * FULL_RATE_M
        if is_near or sent_tick[first + player] < tick - TICKS_PER_PACKET:
            waiting[kept] = player
            kept += 1
    return kept


def _keep_the_overdue(waiting: Span[int], count: int, sent_tick: Span[int], first: int) -> int:
    """Bring a packet's worth to the front, the longest overdue first."""
    kept = 0
    while kept < packets.POSES_PER_PACKET_MAX:
        oldest = sent_tick[first + waiting[kept]]
        for at in range(kept, count):
            oldest = min(oldest, sent_tick[first + waiting[at]])
        for at in range(kept, count):
            if sent_tick[first + waiting[at]] == oldest:
                waiting[kept], waiting[at] = waiting[at], waiting[kept]
                kept += 1
    return packets.POSES_PER_PACKET_MAX


@loop
def _assemble(
    stamps: Sequence[Stamps],
    viewers: Span[int],
    subjects: Span[int],
    touched: Span[bool],
    rounds: int,
    bodiless: Sequence[int],
    bodies: bytes,
    poses: bytes,
    effects: bytes,
    pose_ends: Span[int],
    effect_rows: Span[int],
) -> list[bytes]:
    built, effect_end = [], 0
    for row in range(len(viewers)):
        own, subject, effect_start = b"", subjects[row], effect_end
        if (viewers[row] + rounds) % BODY_EVERY_SNAPSHOTS == 0 or touched[subject]:
            own = bodies[subject * _BODY_BYTES : (subject + 1) * _BODY_BYTES]
            own = packets.trimmed(bytes(_BODY_BYTES) if bodiless and row in bodiless else own)
        while effect_end < len(effect_rows) and effect_rows[effect_end] == row:
            effect_end += 1
        seen = poses[pose_ends[row] * POSE_BYTES : pose_ends[row + 1] * POSE_BYTES]
        room = (_ROOM_BYTES - len(own) - len(seen)) // _EFFECT_BYTES
        last = min(effect_end, effect_start + room)
        heard = effects[effect_start * _EFFECT_BYTES : last * _EFFECT_BYTES]
        built.append(packets.encode_snapshot(stamps[row], subject, own, seen, heard))
    return built
