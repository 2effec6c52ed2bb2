"""What every command needs of its process: a clock, a way to be stopped, and a way to fail."""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress

from godot import OS, Node

PASSWORD_VARIABLE = "CONSTRICTOR_PASSWORD"
CLOSING_WAIT_S = 20
"""Longer than Windows lets a program go on once its console is closed."""
_CTRL_CLOSE_EVENT = 2
# On Windows before Python 3.13, `time.monotonic` moves in steps of 15.6 ms: almost a whole tick.
_IS_COARSE = time.get_clock_info("monotonic").resolution > 1e-4
_now_ns = time.perf_counter_ns if _IS_COARSE else time.monotonic_ns
_console_handlers: list[object] = []


def monotonic_us() -> int:
    return _now_ns() // 1000


def as_time_monotonic(local_us: int) -> float:
    """Return what `time.monotonic()` said when `monotonic_us()` said `local_us`."""
    offset_us = time.monotonic_ns() // 1000 - monotonic_us() if _IS_COARSE else 0
    return (local_us + offset_us) / 1e6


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
    _on_console_closed(stop)


def _on_console_closed(stop: Callable[[], None]) -> None:
    """Windows ends the process as soon as its handler returns, so this one does not."""
    if sys.platform == "win32":
        import ctypes

        def handle(event: int) -> bool:
            if event >= _CTRL_CLOSE_EVENT:
                stop()
                time.sleep(CLOSING_WAIT_S)
            return False

        _console_handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(handle))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_console_handlers[-1], True)


def password_of(options: Namespace) -> str:
    """The variable is there because every user of a computer can read a command line."""
    password: str = options.password or os.environ.get(PASSWORD_VARIABLE, "")
    return password


def pace_by_hand() -> None:
    """With nothing to draw the engine sleeps 7 ms a frame, which would blur every timestamp."""
    OS.low_processor_usage_mode_sleep_usec = 0


def return_freed_memory() -> None:
    """glibc would keep the holes that each map leaves, and the process would creep upwards."""
    if sys.platform == "linux":
        with suppress(AttributeError, ImportError, OSError):  # Another C library, or no libffi.
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)


def fail(node: Node, message: object, code: int = 1) -> None:
    print(f"constrictor: {message}", file=sys.stderr)
    node.set_process(False)
    node.get_tree().quit(code)
