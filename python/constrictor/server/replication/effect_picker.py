"""Chooses who hears of which shots, steps and hits, and how exactly."""

import math

import numpy as np

from constrictor.core.arrays import Records
from constrictor.core.limits import PLAYERS_MAX
from constrictor.core.ticks import TICKS_PER_PACKET
from constrictor.core.vectors import Vector, moved
from constrictor.loops import loop
from constrictor.loops.rows import dtype_of
from constrictor.match.state import State
from constrictor.shared import body
from constrictor.shared.body import Body
from constrictor.shared.events import Damaged, Event, Shots
from constrictor.shared.traits import factor
from constrictor.wire import packets
from constrictor.wire.grid import Grid
from constrictor.wire.packets import EFFECT, NO_PLAYER, EffectRow
from constrictor_kit.arrays import Floats, Ints, Mask
from constrictor_kit.rows import Row, Span

STEPS_HEARD_M = 25.0
_STEP_EVERY_SNAPSHOTS = 10
_STEP_SPEED_M_PER_S = 3.5
_HIT, _STEP, _SEEN_SHOT, _HIDDEN_SHOT = range(4)
_MOST = packets.EFFECTS_PER_PACKET_MAX, packets.EFFECTS_PER_PACKET_MAX, 8, 2
"""Of each of those sorts in one packet, nearest first. The earlier sorts get any room first."""
_SORT_OF_KIND = np.full(packets.ARMOUR_BROKEN + 1, _HIT)
_SORT_OF_KIND[packets.HIDDEN_STEP], _SORT_OF_KIND[packets.SHOT] = _STEP, _SEEN_SHOT
_SORT_OF_KIND[packets.HIDDEN_SHOT] = _HIDDEN_SHOT
_BEYOND_M = 1e6


class Candidate(Row):
    pick: int
    sort: int
    rank: float


_OFFER = dtype_of(Candidate)


class EffectPicker:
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

    def choose(self, state: State, subjects: Ints, known: Mask) -> tuple[Ints, Records]:
        """Given a row for each viewer, return each effect's row, in order, and the effects."""
        noises, sources, reaches_m = self._noises(state)
        hits, owners = self._hits(state)
        table = np.frombuffer(bytearray(noises.tobytes() + hits.tobytes()), EFFECT)
        room = len(subjects) * packets.EFFECTS_PER_PACKET_MAX
        rows, chosen = np.empty(room, np.intp), np.empty(room, EFFECT)
        offers = np.empty(len(sources) + len(hits), _OFFER)
        count = _choose(
            *(state.bodies, subjects, known, sources, reaches_m),
            *(np.array(owners, np.intp), table, offers, rows, chosen),
        )
        return rows[:count], chosen[:count]

    def _noises(self, state: State) -> tuple[Records, Ints, Floats]:
        """Return all the coarse effects, then the shots' exact ones; and each's maker and reach."""
        turn = state.tick // TICKS_PER_PACKET % _STEP_EVERY_SNAPSHOTS
        shooters = [player for shots in self._shots for player in shots.players.tolist()]
        sources = np.array(shooters + _walkers(state.bodies, turn), np.intp)
        weapons = [weapon for shots in self._shots for weapon in shots.weapons.tolist()]
        count, fired = len(sources), len(shooters)
        effects, feet, reaches_m = (
            np.zeros(count + fired, EFFECT),
            np.empty((count, 3)),
            np.empty(count),
        )
        _describe(
            state.bodies, sources, weapons, state.rules.server.sight_m, effects, feet, reaches_m
        )
        effects["position"][:count] = self._grid.pack_coarse(feet)
        if fired:
            ends = np.concatenate([shots.ends for shots in self._shots])
            effects["position"][count:] = self._grid.pack_line(feet[:fired], ends)
        return effects, sources, reaches_m

    def _hits(self, state: State) -> tuple[Records, list[int]]:
        """Return an effect for each victim and each attacker, and whose each is."""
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
        return np.array(rows, EFFECT), owners


@loop
def _walkers(bodies: Span[Body], turn: int) -> list[int]:
    walkers = []
    for player in range(turn, len(bodies), _STEP_EVERY_SNAPSHOTS):
        x, _, z = bodies[player].velocity
        quiet_m_per_s = _STEP_SPEED_M_PER_S * factor(bodies[player].extra_speed)
        if bodies[player].grounded and math.sqrt(x * x + z * z) > quiet_m_per_s:
            walkers.append(player)
    return walkers


@loop
def _describe(
    bodies: Span[Body],
    sources: Span[int],
    weapons: list[int],
    sight_m: float,
    effects: Span[EffectRow],
    feet: Span[Vector],
    reaches_m: Span[float],
) -> None:
    """The first sources fired these weapons, and the rest took a step."""
    for noise in range(len(sources)):
        coarse, feet[noise] = effects[noise], bodies[sources[noise]].position
        coarse.kind, coarse.player, reaches_m[noise] = packets.HIDDEN_STEP, NO_PLAYER, STEPS_HEARD_M
        if noise < len(weapons):
            exact, weapon = effects[len(sources) + noise], int(weapons[noise])
            coarse.kind, coarse.detail = packets.HIDDEN_SHOT, weapon
            exact.kind, exact.player, exact.detail = packets.SHOT, sources[noise], weapon
            reaches_m[noise] = 0.0 if weapon == body.FISTS else sight_m


@loop
def _choose(
    bodies: Span[Body],
    subjects: Span[int],
    known: Span[bool],
    sources: Span[int],
    reaches_m: Span[float],
    owners: Span[int],
    table: Span[EffectRow],
    offers: Span[Candidate],
    rows: Span[int],
    chosen: Span[EffectRow],
) -> int:
    """`table` has a row for each of `sources`, then the shots' exact ones, then one an owner."""
    count, first_hit = 0, len(table) - len(owners)
    for row in range(len(subjects)):
        offered, subject = 0, bodies[subjects[row]]
        for hit in range(len(owners)):
            if owners[hit] == subjects[row]:
                offered = _offer(offers, offered, table, first_hit + hit, 0.0)
        for noise in range(len(sources)):
            x, _, z = moved(bodies[sources[noise]].position, subject.position, -1.0)
            gap_m = math.sqrt(x * x + z * z)
            if sources[noise] == subjects[row]:
                continue
            if known[row * PLAYERS_MAX + sources[noise]]:
                if len(sources) + noise < first_hit:
                    offered = _offer(offers, offered, table, len(sources) + noise, gap_m)
            elif gap_m < reaches_m[noise] and subject.stance in body.IN_WORLD:
                offered = _offer(offers, offered, table, noise, gap_m)
        full, alike = count + packets.EFFECTS_PER_PACKET_MAX, 0
        for at in range(offered):
            alike = alike + 1 if at and offers[at].sort == offers[at - 1].sort else 0
            if alike < _MOST[offers[at].sort] and count < full:
                rows[count], chosen[count] = row, table[offers[at].pick]
                count += 1
    return count


def _offer(
    offers: Span[Candidate], count: int, table: Span[EffectRow], pick: int, gap_m: float
) -> int:
    """Insert it in order of sort and then of distance. Return the new count."""
    at, sort = count, _SORT_OF_KIND.item(table[pick].kind)
    rank = sort * _BEYOND_M + gap_m
    while at and offers[at - 1].rank > rank:
        offers[at] = offers[at - 1]
        at -= 1
    offers[at].pick, offers[at].sort, offers[at].rank = pick, sort, rank
    return count + 1
