"""The one thread that talks to relays, so that this goes on while the game loads or stalls."""

import asyncio
import functools
import socket
from collections.abc import Coroutine
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


def run_in_background(job: Coroutine[Any, Any, T]) -> Future[T]:
    """Cancel the future to end the job."""
    return asyncio.run_coroutine_threadsafe(job, _loop())


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop()  # Windows' default one cannot watch a socket.
    Thread(target=loop.run_forever, name="relay", daemon=True).start()
    return loop


def resolve(host: str) -> Future[str]:
    """Look a name up, holding up neither a frame nor quitting. No such name gives nothing."""
    future: Future[str] = Future()
    future.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            future.set_result(socket.gethostbyname(host))
        except (OSError, UnicodeError):
            future.set_result("")

    Thread(target=look_up, daemon=True).start()
    return future
