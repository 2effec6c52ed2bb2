"""The one watch that a client keeps on its link, and the limits that it is given."""

from constrictor_kit.timed import SECOND_US

CONNECT_US = 6 * SECOND_US
BY_CODE_US = 10 * SECOND_US
"""More, to ask a relay and to try each route. The transport gives up first, and says why."""
PROMPT_FACTOR = 5
"""macOS refuses while it asks the user about the local network, and a person is slow to answer."""
WELCOME_US = 10 * SECOND_US
SILENCE_US = 7 * SECOND_US
ASK_EVERY_US = SECOND_US // 2


class SilenceWatch:
    """Only an answer counts, since other messages still arrive over a link that is dead one way."""

    def __init__(self, wait_us: int, now_us: int) -> None:
        self.was_answered = self.was_blocked = False
        self.expect(wait_us, now_us)

    def expect(self, wait_us: int, now_us: int) -> None:
        self._wait_us = wait_us
        self._until_us = now_us + wait_us
        self._ask_us: int | None = now_us + ASK_EVERY_US
        """None while a keepalive is open. It is sent reliably, so another would only queue up."""

    def note_answer(self, now_us: int) -> None:
        """Call for whatever the server sends only because it hears this client."""
        self.was_answered = True
        self.expect(max(self._until_us - now_us, SILENCE_US), now_us)

    def note_blocked(self, system: str, now_us: int) -> None:
        if system == "darwin" and not self.was_blocked:
            self.expect(PROMPT_FACTOR * self._wait_us, now_us)
        self.was_blocked = True

    def should_ask(self, now_us: int) -> bool:
        if is_due := self._ask_us is not None and now_us >= self._ask_us:
            self._ask_us = None
        return is_due

    def has_expired(self, now_us: int) -> bool:
        return now_us > self._until_us
