"""When a client that has lost its link dials again, and when it gives up."""

from constrictor_kit.timed import SECOND_US, microseconds

DIAL_EVERY_US = SECOND_US
ATTEMPT_US = 2 * SECOND_US
"""Short, since a transport's own retries grow too far apart to notice that a link is back."""
_MARGIN_US = 10 * SECOND_US
_TRYING_MAX_US = 120 * SECOND_US
_REFUSALS_MAX = 2
"""The server's computer has said this often that nothing listens: the server is gone."""


class Reconnection:
    """It tries for as long as the server keeps a body, and for the time that it takes to notice."""

    def __init__(self, reason: str, token: bytes, reconnect_s: float | None, now_us: int) -> None:
        """`reconnect_s` is None after a load or a pause, in which a server waits far longer."""
        self.reason, self.token = reason, token
        trying_us = _TRYING_MAX_US
        if reconnect_s is not None:
            trying_us = min(microseconds(reconnect_s) + _MARGIN_US, trying_us)
        self._until_us = now_us + trying_us
        self._dial_us = now_us
        self._refusals = 0

    def is_hopeless(self, now_us: int) -> bool:
        return now_us > self._until_us or self._refusals >= _REFUSALS_MAX

    def should_dial(self, now_us: int) -> bool:
        if is_due := now_us >= self._dial_us:
            self._dial_us = now_us + DIAL_EVERY_US
        return is_due

    def note_failure(self, *, port_was_closed: bool) -> None:
        self._refusals = self._refusals + 1 if port_was_closed else 0
