"""What a server's log, its clients' logs and a recording all call one match."""

import hashlib

_HEX_DIGITS = 15


def match_id(zone_commitment: bytes, start_tick: int, mode: str, map_digest: str) -> str:
    """Name a match by what every client is told as it starts, so that the name gives nothing away.

    The letter in front keeps a spreadsheet from reading it as a number.
    """
    facts = f"{zone_commitment.hex()} {start_tick} {mode} {map_digest}"
    return "m" + hashlib.sha256(facts.encode()).hexdigest()[:_HEX_DIGITS]
