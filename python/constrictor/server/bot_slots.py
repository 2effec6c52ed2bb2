"""Keeps the wanted bots in the game, and gives their slots up to people."""

from collections.abc import Sequence

from constrictor.bots.skill import bot_name
from constrictor.match.match import Match
from constrictor.server.connection_handler import ConnectionHandler
from constrictor.server.player_slots import OwnBot, PlayerSlots


class BotSlots:
    def __init__(
        self, slots: PlayerSlots, handler: ConnectionHandler, wanted: int, own: Sequence[OwnBot]
    ) -> None:
        self._slots, self._handler, self._count = slots, handler, -1
        self.wanted, self.own = wanted, own
        """The host's own come first, and are in addition to the number wanted."""
        self._owed: list[OwnBot | str] = []
        """Those that wait for a free slot. A built-in one is only a name."""

    @property
    def total(self) -> int:
        return self.wanted + len(self.own)

    def adjust(self) -> None:
        """Call in the lobby. A bot that was kicked stays away until the number is changed."""
        if self.wanted != self._count:
            self._count = self.wanted
            bots = [slot for slot in self._slots if slot.is_bot and not slot.own_bot]
            for bot in bots[self.wanted :]:
                self._handler.dismiss(bot, "not wanted")
            present = {slot.own_bot for slot in self._slots}
            self._owed = [own for own in self.own if own not in present]
            self._owed += map(bot_name, range(len(bots), self.wanted))
        while self._owed and not self._slots.is_full and not self._handler.has_queue:
            if isinstance(owed := self._owed.pop(0), str):
                self._handler.add_slot(owed)
            else:
                self._handler.add_slot(owed.name, owed.party).own_bot = owed

    def make_room(self, match: Match | None) -> None:
        """If a person waits, dismiss the bot missed least: one that is out, or on no one's side.

        The host's own go last, and come back first.
        """
        if not (self._handler.has_queue and self._slots.is_full):
            return
        bots = [slot for slot in self._slots if slot.is_bot][::-1]
        if match:
            teams, in_play = match.state.teams, match.state.in_play()
            manned = {teams[slot.player] for slot in self._slots if not slot.is_bot}
            bots.sort(key=lambda bot: (in_play[bot.player], teams[bot.player] in manned))
        if bot := min(bots, key=lambda bot: bot.own_bot is not None, default=None):
            self._handler.dismiss(bot, "made room for a player")
            self._owed.insert(0 if bot.own_bot else len(self._owed), bot.own_bot or bot.name)
