"""The news that still holds. It is told as it comes, and again to whoever joins or resumes."""

from collections.abc import Hashable, Iterable

from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.messages import News


class RetainedMessages:
    """A message replaces the last with its key, so the keys in use bound its size."""

    def __init__(self, seats: PlayerSlots, outbox: Outbox) -> None:
        self._seats, self._outbox = seats, outbox
        self._news: dict[Hashable, tuple[News, list[PlayerSlot] | None]] = {}

    def publish(self, key: Hashable, message: News, to: Iterable[PlayerSlot] | None = None) -> None:
        """`to` limits it to the people in those seats, whoever takes their slots later."""
        audience = None if to is None else list(to)
        self.withdraw(key)  # It goes to the end, as it does for those present.
        self.keep(key, message, audience)
        self._outbox.tell(self._seats if audience is None else audience, message)

    def keep(self, key: Hashable, message: News, audience: list[PlayerSlot] | None = None) -> None:
        """Note what those present have been told in another form."""
        self._news[key] = message, audience

    def withdraw(self, key: Hashable) -> None:
        self._news.pop(key, None)

    def recap(self, seat: PlayerSlot) -> None:
        for message, audience in self._news.values():
            if audience is None or any(seat is member for member in audience):
                self._outbox.tell([seat], message)
