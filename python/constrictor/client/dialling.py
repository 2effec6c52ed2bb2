"""One attempt to reach a server, which outlasts this computer's own refusals to send."""

from constrictor.client.timeout import Timeout
from constrictor.config.command_line import Address
from constrictor.reporting.network_advice import local_network_advice
from constrictor_kit.timed import SECOND_US

RETRY_US = SECOND_US // 2
PROMPT_FACTOR = 5
"""macOS refuses while it asks the user about the local network, and a person is slow to answer."""


class Dialling:
    def __init__(self, address: Address, system: str, wait_us: int, local_us: int) -> None:
        """`system` is as `sys.platform`."""
        self._address, self._system, self._wait_us = address, system, wait_us
        self._timeout, self._dial_us = Timeout(wait_us, local_us), local_us
        self._was_refused = False

    def is_due(self, local_us: int) -> bool:
        return local_us >= self._dial_us

    def note_refusal(self, local_us: int) -> None:
        if self._system == "darwin" and not self._was_refused:
            self._timeout = Timeout(PROMPT_FACTOR * self._wait_us, local_us)
        self._was_refused, self._dial_us = True, local_us + RETRY_US

    def has_expired(self, local_us: int) -> bool:
        """Call once a frame."""
        return self._timeout.has_expired(local_us)

    def failure(self, *, is_loopback: bool) -> str:
        check = "this computer's network" if self._was_refused else "that UDP is open"
        advice = "" if is_loopback else local_network_advice(self._system)
        return f"No server answered at {self._address}. Check the address, and {check}.{advice}"
