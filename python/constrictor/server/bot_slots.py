"""Keeps the wanted number of bots seated, and gives their seats up to people."""

from constrictor.bots.skill import bot_name
from constrictor.match.match import Match
from constrictor.server.connection_handler import MADE_ROOM, ConnectionHandler
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.messages import Disconnect


class BotSeats:
    def __init__(self, seats: PlayerSlots) -> None:
        self._seats, self._count = seats, 0
        self._owed: list[str] = []
        """Those that wait for a free seat."""

    def adjust(self, wanted: int, handler: ConnectionHandler) -> None:
        """Call in the lobby. A bot that was kicked stays away until the number is changed."""
        seats = self._seats
        if wanted != self._count:
            self._count, bots = wanted, [seat for seat in seats if seat.is_bot]
            for bot in bots[wanted:]:
                handler.dismiss(bot, "not wanted", Disconnect("", is_error=False))
            self._owed = [bot_name(number) for number in range(len(bots), wanted)]
        while self._owed and not seats.is_full and not handler.has_queue:
            handler.listener.seated(seats.add(self._owed.pop(0)), resumed=False)

    def note_departure(self, seat: PlayerSlot, reason: str) -> None:
        if reason == MADE_ROOM:
            self._owed.append(seat.name)

    def spare(self, match: Match | None) -> PlayerSlot | None:
        """Choose the bot that would be missed least: one that is out, or has no person's side."""
        bots = [seat for seat in self._seats if seat.is_bot][::-1]
        if match is None:
            return next(iter(bots), None)
        teams, in_play = match.state.teams, match.state.in_play()
        manned = {teams[seat.player] for seat in self._seats if not seat.is_bot}
        return min(bots, key=lambda s: (in_play[s.player], teams[s.player] in manned), default=None)
