"""What every command needs of its process: a clock, a way to be stopped, and a way to fail."""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable

from godot import OS, Node

PASSWORD_VARIABLE = "CONSTRICTOR_PASSWORD"


def monotonic_us() -> int:
    return time.monotonic_ns() // 1000


def utc_time() -> str:
    """In ISO 8601, to the second."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def on_stop_signal(stop: Callable[[], None], hung_up: Callable[[], None] | None = None) -> None:
    """Call `stop` on Ctrl-C or SIGTERM. It can run between any two lines: only set a flag.

    When the terminal closes, `hung_up` is called, or else `stop` too.
    """
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        ignored_on_purpose = (
            name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
        )
        if number and not ignored_on_purpose:
            handler = hung_up if hung_up and name == "SIGHUP" else stop
            signal.signal(number, lambda *_, handler=handler: handler())


def password_of(options: Namespace) -> str:
    """The variable is there because every user of a computer can read a command line."""
    password: str = options.password or os.environ.get(PASSWORD_VARIABLE, "")
    return password


def pace_by_hand() -> None:
    """With nothing to draw the engine sleeps 7 ms a frame, which would blur every timestamp."""
    OS.low_processor_usage_mode_sleep_usec = 0


def fail(node: Node, message: object, code: int = 1) -> None:
    print(f"constrictor: {message}", file=sys.stderr)
    node.set_process(False)
    node.get_tree().quit(code)
