"""Finds the people who have left their controls. Only time with a living body counts."""

from dataclasses import dataclass

from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_at, ticks_in
from constrictor.server.connection import FETCHING_US
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.shared import body

WARNING_S = 10.0
_SPAWN_TICKS = ticks_in(2)
"""A game turns its player as a life begins, which is not that player's doing."""
LOADING_TICKS_MAX = tick_at(FETCHING_US)
"""In all, between two signs of life. Or someone could sit out map after map by loading slowly."""


@dataclass
class _Activity:
    aim: tuple[int, int] = (0, 0)
    life: int = -1
    lived_ticks: int = 0
    idle_ticks: int = 0
    loading_ticks: int = 0


class IdleWatch:
    def __init__(
        self, slots: PlayerSlots, outbox: Outbox, handler: ConnectionHandler, limit_s: float
    ) -> None:
        self._slots, self._outbox, self._handler = slots, outbox, handler
        notice_s = min(WARNING_S, limit_s / 2)
        self._warning = f"Move within {notice_s:g} s, or be removed."
        self._limit_ticks = ticks_in(limit_s)
        self._warning_ticks = ticks_in(limit_s - notice_s)
        self._records: dict[bytes, _Activity] = {}
        """By token, since a slot changes hands. Reconnecting does not reset one."""

    def note_activity(self, slot: PlayerSlot) -> None:
        if record := self._records.get(slot.token):
            record.idle_ticks = 0

    def enforce(self, bodies: Records, ticks: int) -> None:
        """Count `ticks` more, and warn or remove whoever is due."""
        known, people = self._records, (slot for slot in self._slots if slot.token)
        self._records = {slot.token: known.get(slot.token) or _Activity() for slot in people}
        is_present, lives = body.is_present(bodies).tolist(), bodies["life"].tolist()
        connected = self._slots.connected()
        latest = self._handler.ring.latest([slot.player for slot, _ in connected])
        controls = latest[["buttons", "right", "forward", "slot", "yaw", "pitch"]].tolist()
        for (slot, _), (*held, yaw, pitch) in zip(connected, controls, strict=True):
            record = self._records[slot.token]
            if record.life != lives[slot.player]:
                record.life, record.lived_ticks = lives[slot.player], 0
            has_turned = (yaw, pitch) != record.aim and record.lived_ticks > _SPAWN_TICKS
            record.aim = yaw, pitch
            if any(held) or has_turned:
                record.idle_ticks = record.loading_ticks = 0
            elif slot.is_changing_map and record.loading_ticks < LOADING_TICKS_MAX:
                record.loading_ticks += ticks
            elif is_present[slot.player]:
                before, record.idle_ticks = record.idle_ticks, record.idle_ticks + ticks
                if record.idle_ticks >= self._limit_ticks:
                    self._handler.dismiss(slot, "idle", "You were removed for being idle.")
                elif before < self._warning_ticks <= record.idle_ticks:
                    self._outbox.notify([slot], self._warning)
            record.lived_ticks += ticks * is_present[slot.player]
