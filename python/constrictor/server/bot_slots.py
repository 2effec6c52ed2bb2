"""Keeps the wanted number of bots in the game, and gives their slots up to people."""

from constrictor.bots.skill import bot_name
from constrictor.match.match import Match
from constrictor.server.connection_handler import MADE_ROOM, ConnectionHandler
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.messages import Disconnect


class BotSlots:
    def __init__(self, slots: PlayerSlots) -> None:
        self._slots, self._count = slots, 0
        self._owed: list[str] = []
        """Those that wait for a free slot."""

    def adjust(self, wanted: int, handler: ConnectionHandler) -> None:
        """Call in the lobby. A bot that was kicked stays away until the number is changed."""
        slots = self._slots
        if wanted != self._count:
            self._count, bots = wanted, [slot for slot in slots if slot.is_bot]
            for bot in bots[wanted:]:
                handler.dismiss(bot, "not wanted", Disconnect("", is_error=False))
            self._owed = [bot_name(number) for number in range(len(bots), wanted)]
        while self._owed and not slots.is_full and not handler.has_queue:
            handler.listener.slot_taken(slots.add(self._owed.pop(0)), resumed=False)

    def note_departure(self, slot: PlayerSlot, reason: str) -> None:
        if reason == MADE_ROOM:
            self._owed.append(slot.name)

    def spare(self, match: Match | None) -> PlayerSlot | None:
        """Choose the bot that would be missed least: one that is out, or has no person's side."""
        bots = [slot for slot in self._slots if slot.is_bot][::-1]
        if match is None:
            return next(iter(bots), None)
        teams, in_play = match.state.teams, match.state.in_play()
        manned = {teams[slot.player] for slot in self._slots if not slot.is_bot}
        return min(bots, key=lambda s: (in_play[s.player], teams[s.player] in manned), default=None)
