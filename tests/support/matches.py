"""Real servers and clients on loopback, and their logs."""

import time
from contextlib import contextmanager

from benchmarks.processes import read_log
from support.processes import ROOT, Game

QUICK = ROOT / "rules/quick.toml"
LOOPBACK = ("--bind", "127.0.0.1", "--port", 0)


@contextmanager
def server(*flags, **options):
    """Give the running server, on the arena, with its `address`."""
    with Game("server", *LOOPBACK, "--map", "arena", *flags, **options) as game:
        game.address = game.wait_for_output(r"^Listening on (\S+)\n")[1]
        yield game


def client(address, *flags, **options):
    return Game("join", address, "--headless", *flags, **options)


def wait_for(condition, timeout_s=60):
    until_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < until_s, f"not within {timeout_s} s"
        time.sleep(0.1)
    return result


def wait_for_event(log, event, count=1):
    return wait_for(lambda: len(lines := read_log(log, event)) >= count and lines)
