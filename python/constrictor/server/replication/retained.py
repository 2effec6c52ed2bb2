"""The messages that still hold. Each is sent as it comes, and again to whoever joins or resumes."""

from collections.abc import Hashable, Iterable

from constrictor.server.outbox import Outbox
from constrictor.server.player_slots import PlayerSlot, PlayerSlots
from constrictor.wire.messages import ServerMessage


class RetainedMessages:
    """A message replaces the last with its key, so the keys in use bound its size."""

    def __init__(self, slots: PlayerSlots, outbox: Outbox) -> None:
        self._slots, self._outbox = slots, outbox
        self._messages: dict[Hashable, tuple[ServerMessage, list[PlayerSlot] | None]] = {}

    def publish(
        self, key: Hashable, message: ServerMessage, to: Iterable[PlayerSlot] | None = None
    ) -> None:
        """`to` limits it to the people in those slots, whoever takes them later."""
        audience = None if to is None else list(to)
        self.withdraw(key)  # It goes to the end, as it does for those present.
        self.keep(key, message, audience)
        self._outbox.tell(self._slots if audience is None else audience, message)

    def keep(
        self, key: Hashable, message: ServerMessage, audience: list[PlayerSlot] | None = None
    ) -> None:
        """Note what those present have been told in another form."""
        self._messages[key] = message, audience

    def withdraw(self, key: Hashable) -> None:
        self._messages.pop(key, None)

    def recap(self, slot: PlayerSlot) -> None:
        for message, audience in self._messages.values():
            if audience is None or any(slot is member for member in audience):
                self._outbox.tell([slot], message)
