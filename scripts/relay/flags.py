"""The `relay` command's flags. It needs only the standard library."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from constrictor.relay.limits import RelayLimits
from constrictor_kit.address import RELAY_PORT

_LIMITS = {
    "hosts": (1, "games that may have a code at once"),
    "hosts_per_address": (1, "of those, from one IP address"),
    "circuits": (0, "players who may be relayed at once; 0 only introduces them"),
    "circuits_per_host": (1, "of those, in one game"),
    "circuits_per_address": (1, "of those, from one IP address"),
    "lookups_per_minute": (1, "joins and lists, for one IP address"),
    "kb_per_s": (10, "relayed in all"),
    "circuit_kb_per_s": (10, "relayed for one player beyond a match's needs, such as a map"),
}
"""The least of each, and what it limits."""


class RelayOptions(NamedTuple):
    bind: str
    port: int
    limits: RelayLimits


def _whole_number(low: int, high: int, text: str) -> int:
    if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
        raise argparse.ArgumentTypeError(
            f"{text[:40]!r} is not a whole number from {low} to {high}"
        )
    return int(text)


def parse(arguments: Sequence[str]) -> RelayOptions:
    """Return the options, or print what is wrong and raise SystemExit, as argparse does."""
    parser = argparse.ArgumentParser(
        prog="constrictor relay",
        description="Hands out join codes, introduces players, and relays for those who need it.",
    )
    add = parser.add_argument
    add("--bind", default="0.0.0.0", metavar="ADDR", help="default: every IPv4 address")
    note = f"for both TCP and UDP; 0 picks a free one; default: {RELAY_PORT}"
    add("--port", type=partial(_whole_number, 0, 65535), default=RELAY_PORT, metavar="N", help=note)
    for name, (least, purpose) in _LIMITS.items():
        add(
            f"--{name.replace('_', '-')}",
            type=partial(_whole_number, least, 10**7 if name.endswith("_s") else 10**5),
            default=getattr(RelayLimits, name),
            metavar="N",
            help=f"{purpose}; default: %(default)s",
        )
    options = vars(parser.parse_args(arguments))
    return RelayOptions(options.pop("bind"), options.pop("port"), RelayLimits(**options))
