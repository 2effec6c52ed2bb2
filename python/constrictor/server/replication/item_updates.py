"""Tells each client of the items near it.

An item that vanishes or appears betrays a player, so such a change is told only to those who can
see the spot. The loot that the map was stocked with is told by range alone.
"""

import math

import numpy as np

from constrictor.core.arrays import Records
from constrictor.loops import loop
from constrictor.loops.rows import U64
from constrictor.match.state import State
from constrictor.shared import body, smoke
from constrictor.shared.items import ITEMS_MAX
from constrictor.wire.grid import Grid
from constrictor.wire.messages import ItemsChanged
from constrictor.wire.packets import GROUND_ITEM, ITEM_CHANGE, TIER_SHIFT, GroundItem
from constrictor_kit.arrays import UP, Ints, Mask, length
from constrictor_kit.rows import Span

RANGE_M = 60.0
RAYS_PER_TICK_MAX = 100
CHANGES_PER_MESSAGE_MAX = 100
_RAYS_PER_LOOK = 3
_ARM_S_LENGTH_M = 4.0
_STROLL_M = 8.0


class ItemUpdates:
    def __init__(self, grid: Grid) -> None:
        self.rays_cast = 0
        """In the latest tick."""
        self._grid, self._reach = grid, RANGE_M / grid.step_m
        self._told: dict[int, Records] = {}
        self._settled: dict[int, list[float]] = {}
        """Where each viewer stood when there was last nothing more to tell them."""
        self._packed = np.zeros(ITEMS_MAX, GROUND_ITEM)
        self._packed_tick = -1

    def forget(self, viewer: int) -> None:
        self._told.pop(viewer, None)
        self._settled.pop(viewer, None)

    def recap(self, viewer: int) -> list[ItemsChanged]:
        """Repeat what a viewer believes, stale or not: the truth would betray who has been by."""
        told = self._told.get(viewer, np.zeros(0, GROUND_ITEM))
        rows, most = told["kind"].nonzero()[0], CHANGES_PER_MESSAGE_MAX
        return [self._message(viewer, rows[at : at + most]) for at in range(0, len(rows), most)]

    def begin_tick(self) -> None:
        self.rays_cast = 0

    def _pack_changes(self, state: State) -> None:
        rows = (state.item_ticks > self._packed_tick).nonzero()[0]
        self._packed_tick = state.tick
        if len(rows):
            self._settled.clear()
            items, packed = state.items[rows], np.zeros(len(rows), GROUND_ITEM)
            lying = items["kind"] > 0
            packed["position"][lying] = self._grid.pack(items["position"][lying])
            packed["kind"] = items["kind"] | state.item_tiers[rows] << TIER_SHIFT
            packed["loaded"] = np.minimum(items["loaded"], 255)
            self._packed[rows] = packed

    def update(self, state: State, viewer: int, subject: int) -> ItemsChanged | None:
        if self._packed_tick != state.tick:
            self._pack_changes(state)
        feet = state.bodies["position"][subject].tolist()
        if viewer in self._settled and math.dist(feet, self._settled[viewer]) < _STROLL_M:
            return None
        if not body.is_in_world(state.bodies["stance"][subject]):
            return None
        self._settled[viewer] = feet
        if viewer not in self._told:
            self._told[viewer] = np.zeros(ITEMS_MAX, GROUND_ITEM)
        told, truth = self._told[viewer].view(np.uint64), self._packed.view(np.uint64)
        centre = self._grid.pack(body.eyes(state.bodies[subject])).tolist()
        lists = self._told[viewer], self._packed, told, truth
        if not len(rows := np.array(_differing(*lists, *centre[::2], self._reach), np.intp)):
            return None
        # One question for both cases: is the new item in view, and is the old one's place?
        both = np.concatenate([truth[rows], told[rows]]).view(GROUND_ITEM)
        noticed, unseen = self._noticed(state, subject, both, np.concatenate([rows, rows]))
        if unseen or noticed.sum() > CHANGES_PER_MESSAGE_MAX:
            del self._settled[viewer]
        appeared, vanished = noticed.reshape(2, -1)
        chosen = (appeared | vanished).nonzero()[0][:CHANGES_PER_MESSAGE_MAX]
        if not len(chosen):
            return None
        rows = rows[chosen]
        told[rows] = truth[rows] * appeared[chosen]
        return self._message(viewer, rows)

    def _message(self, viewer: int, rows: Ints) -> ItemsChanged:
        changes = np.zeros(len(rows), ITEM_CHANGE)
        changes["row"], changes["item"] = rows, self._told[viewer][rows]
        return ItemsChanged(changes.tobytes())

    def _noticed(
        self, state: State, subject: int, items: Records, rows: Records
    ) -> tuple[Mask, bool]:
        """Return which items the subject notices, and whether others in range await a look."""
        eye, noticed = body.eyes(state.bodies[subject]), np.zeros(len(items), bool)
        some = np.array(_within(items, *self._grid.pack(eye).tolist()[::2], self._reach), np.intp)
        if not len(some):
            return noticed, False
        places = self._grid.unpack(items["position"][some]) + UP * 0.2
        gaps_m = length(places - eye)
        plain = (state.item_ticks[rows[some]] <= state.stocked_tick) | (gaps_m < _ARM_S_LENGTH_M)
        noticed[some[plain]] = True
        doubtful = (~plain).nonzero()[0]
        if len(doubtful) and self.rays_cast + _RAYS_PER_LOOK <= RAYS_PER_TICK_MAX:
            # The nearest every time, and the others in turn.
            doubtful = doubtful[np.argsort(gaps_m[doubtful], kind="stable")]
            turn = np.roll(doubtful[1:], state.tick // 7)[: _RAYS_PER_LOOK - 1]
            looked = np.concatenate([doubtful[:1], turn])
            eyes = np.tile(eye, (len(looked), 1))
            sight = smoke.sight(state.world, state.entities.values(), state.now_us)
            noticed[some[looked]] = sight.are_clear(eyes, places[looked])
            self.rays_cast += len(looked)
        return noticed, len(doubtful) > 0


def _is_near(item: GroundItem, east: int, south: int, reach: float) -> bool:
    return (
        item.kind > 0 and max(abs(item.position[0] - east), abs(item.position[2] - south)) < reach
    )


@loop
def _within(items: Span[GroundItem], east: int, south: int, reach: float) -> list[int]:
    return [row for row in range(len(items)) if _is_near(items[row], east, south, reach)]


@loop
def _differing(
    told: Span[GroundItem],
    truth: Span[GroundItem],
    told_bits: Span[U64],
    true_bits: Span[U64],
    east: int,
    south: int,
    reach: float,
) -> list[int]:
    """List the rows that a viewer has wrong, if the item is near or is believed to be."""
    return [
        row
        for row in range(len(told))
        if told_bits[row] != true_bits[row]
        and (_is_near(told[row], east, south, reach) or _is_near(truth[row], east, south, reach))
    ]
