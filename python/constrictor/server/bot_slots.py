"""Keeps the wanted number of bots in the game, and gives their slots up to people."""

from constrictor.bots.skill import bot_name
from constrictor.match.match import Match
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.player_slots import PlayerSlots


class BotSlots:
    def __init__(self, slots: PlayerSlots, handler: ConnectionHandler, wanted: int) -> None:
        self._slots, self._handler, self._count = slots, handler, 0
        self.wanted = wanted
        self._owed: list[str] = []
        """Those that wait for a free slot."""

    def adjust(self) -> None:
        """Call in the lobby. A bot that was kicked stays away until the number is changed."""
        if self.wanted != self._count:
            self._count, bots = self.wanted, [slot for slot in self._slots if slot.is_bot]
            for bot in bots[self.wanted :]:
                self._handler.dismiss(bot, "not wanted")
            self._owed = [bot_name(number) for number in range(len(bots), self.wanted)]
        while self._owed and not self._slots.is_full and not self._handler.has_queue:
            self._handler.add_slot(self._owed.pop(0))

    def make_room(self, match: Match | None) -> None:
        """If a person waits, dismiss the bot missed least: one that is out, or on no one's side."""
        if not (self._handler.has_queue and self._slots.is_full):
            return
        bots = [slot for slot in self._slots if slot.is_bot][::-1]
        if match:
            teams, in_play = match.state.teams, match.state.in_play()
            manned = {teams[slot.player] for slot in self._slots if not slot.is_bot}
            bots.sort(key=lambda bot: (in_play[bot.player], teams[bot.player] in manned))
        if bots:
            self._handler.dismiss(bots[0], "made room for a player")
            self._owed.append(bots[0].name)
