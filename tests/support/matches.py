"""Real servers and clients on loopback, and their logs."""

from contextlib import contextmanager

from benchmarks.processes import read_log
from support.processes import ROOT, Game, until

QUICK = ROOT / "rules/quick.toml"
LOOPBACK = ("--bind", "127.0.0.1", "--port", 0)


@contextmanager
def server(*flags, **options):
    """Give the running server, on the arena, with its `address` and `port`."""
    with Game("server", *LOOPBACK, "--map", "arena", *flags, **options) as game:
        game.address = game.wait_for_output(r"^Listening on (\S+)\n")[1]
        game.port = int(game.address.rpartition(":")[2])
        yield game


def client(address, *flags, **options):
    return Game("join", address, "--headless", *flags, **options)


def wait_for_event(log, event, count=1):
    return until(lambda: len(lines := read_log(log, event)) >= count and lines, f"{count} {event}")
