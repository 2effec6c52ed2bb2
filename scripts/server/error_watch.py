"""Rations the error lines that the engine prints for malformed RPCs, and finds who caused them."""

from constrictor_kit.token_bucket import TokenBucket
from godot import OS, Engine, Logger, SceneMultiplayer, ScriptBacktrace, exposed
from scripts.system import output

LINES_AT_ONCE_MAX = 100
LINES_PER_MINUTE_MAX = 6
_LINE_CHARS = 200
"""A line can quote what the peer sent, so a long one is charged as several."""


@exposed
class ErrorWatch(Logger):
    """The engine refuses a bad RPC before any script runs; a logger is the only way to hear of it.

    Once the ration is spent the engine's errors are muted, but only around the network. They are
    also muted while nobody reads them, since the engine would wait.
    """

    def start(self, api: SceneMultiplayer, now_us: int) -> None:
        self._api, self._now_us = api, now_us
        self._ration = TokenBucket(LINES_PER_MINUTE_MAX / 60, LINES_AT_ONCE_MAX, now_us)
        self._culprits: list[int] | None = None
        OS.add_logger(self)

    def stop(self) -> None:
        OS.remove_logger(self)

    def rationed(self, now_us: int) -> "ErrorWatch":
        """Wrap network calls in this. It gives the sender of each packet that is complained of."""
        self._now_us = now_us
        return self

    def __enter__(self) -> list[int]:
        self._culprits = []
        if not self._ration.has_any(self._now_us):
            Engine.print_error_messages = False
        return self._culprits

    def __exit__(self, *error: object) -> None:
        Engine.print_error_messages, self._culprits = output.has_room(), None

    def _log_error(
        self,
        function: str,
        file: str,
        line: int,
        code: str,
        rationale: str,
        editor_notify: bool,
        error_type: int,
        script_backtraces: list[ScriptBacktrace],
    ) -> None:
        if self._culprits is None:
            return
        if sender := self._api.get_remote_sender_id():
            self._culprits.append(sender)
        self._ration.charge(1 + (len(code) + len(rationale)) // _LINE_CHARS)
        if not (self._ration.has_any(self._now_us) and output.has_room()):
            Engine.print_error_messages = False
