"""Finds the people who have left their controls. Only time with a living body counts."""

from dataclasses import dataclass

from constrictor.core.arrays import Records
from constrictor.core.ticks import ticks_in
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.player_slots import PlayerSlot
from constrictor.shared import body
from constrictor.wire.messages import Disconnect, Said

WARNING_S = 10.0
_DISCONNECT = Disconnect("You were removed for being idle.", is_error=True)
_SPAWN_TICKS = ticks_in(2)
"""A game turns its player as a life begins, which is not that player's doing."""


@dataclass
class _Record:
    aim: tuple[int, int] = (0, 0)
    life: int = -1
    lived_ticks: int = 0
    idle_ticks: int = 0


class IdleWatch:
    def __init__(self, limit_s: float) -> None:
        notice_s = min(WARNING_S, limit_s / 2)
        self._warning = Said(None, f"Move within {notice_s:g} s, or be removed.", team_only=False)
        self._limit_ticks = ticks_in(limit_s)
        self._warning_ticks = ticks_in(limit_s - notice_s)
        self._records: dict[bytes, _Record] = {}
        """By token, since a slot changes hands. Reconnecting does not reset one."""

    def note_request(self, slot: PlayerSlot) -> None:
        if record := self._records.get(slot.token):
            record.idle_ticks = 0

    def enforce(self, handler: ConnectionHandler, bodies: Records, ticks: int) -> None:
        """Count `ticks` more, and warn or remove whoever is due."""
        known, people = self._records, (slot for slot in handler.slots if slot.token)
        self._records = {slot.token: known.get(slot.token) or _Record() for slot in people}
        is_present, lives = body.is_present(bodies).tolist(), bodies["life"].tolist()
        connected = handler.slots.connected()
        latest = handler.ring.latest([slot.player for slot, _ in connected])
        controls = latest[["buttons", "right", "forward", "slot", "yaw", "pitch"]].tolist()
        for (slot, connection), (*held, yaw, pitch) in zip(connected, controls, strict=True):
            record = self._records[slot.token]
            if record.life != lives[slot.player]:
                record.life, record.lived_ticks = lives[slot.player], 0
            has_turned = (yaw, pitch) != record.aim and record.lived_ticks > _SPAWN_TICKS
            record.aim = yaw, pitch
            if any(held) or has_turned:
                record.idle_ticks = 0
            elif is_present[slot.player] and not connection.is_loading:
                before, record.idle_ticks = record.idle_ticks, record.idle_ticks + ticks
                if record.idle_ticks >= self._limit_ticks:
                    handler.dismiss(slot, "idle", _DISCONNECT)
                elif before < self._warning_ticks <= record.idle_ticks:
                    handler.outbox.tell([slot], self._warning)
            record.lived_ticks += ticks * is_present[slot.player]
