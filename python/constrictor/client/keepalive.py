"""Notices a dead link while no Commands and snapshots flow: in a handshake, a load or a pause.

Only an answer counts, since other messages still arrive over a link that is dead one way.
"""

from constrictor.client.session import SILENCE_US
from constrictor.client.timeout import Timeout
from constrictor_kit.timed import SECOND_US

ASK_EVERY_US = SECOND_US // 2


class Keepalive:
    """One for each connection."""

    def __init__(self, local_us: int) -> None:
        self.was_answered = False
        self._silence = Timeout(SILENCE_US, local_us)
        self._ask_us: int | None = local_us + ASK_EVERY_US
        """None while a question is open. It is sent reliably, so another would only queue up."""

    def should_ask(self, local_us: int) -> bool:
        if is_due := self._ask_us is not None and local_us >= self._ask_us:
            self._ask_us = None
        return is_due

    def note_answer(self, local_us: int) -> None:
        """Also call for whatever else the server sends only because it has heard this client."""
        self.was_answered, self._silence = True, Timeout(SILENCE_US, local_us)
        self._ask_us = local_us + ASK_EVERY_US

    def has_expired(self, local_us: int) -> bool:
        """Call once a frame."""
        return self._silence.has_expired(local_us)
