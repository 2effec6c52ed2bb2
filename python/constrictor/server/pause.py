"""The pause, which only a person who is alone on a server may have."""

from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.messages import Paused


class Pause:
    def __init__(self, slots: PlayerSlots, outbox: Outbox) -> None:
        self._slots, self._outbox = slots, outbox
        self.is_on = False
        """Then stop the clock, and call `Host.stand_by` in place of `tick`."""

    def set(self, is_wanted: bool) -> None:
        if (is_on := is_wanted and self._slots.people == 1) != self.is_on:
            self.is_on = is_on
            self._outbox.tell(self._slots, Paused(is_on))
            for _, connection in self._slots.connected():
                connection.uplinks_us.clear()  # They would tell the client of the clock as it was.

    def catch_up(self, slot: PlayerSlot) -> None:
        if self.is_on:
            self._outbox.tell([slot], Paused(is_paused=True))
