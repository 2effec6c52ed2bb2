"""What a server's log, its clients' logs and a recording all call one match."""

import hashlib

_HEX_DIGITS = 15
MATCH_NUMBER_MAX = 16**_HEX_DIGITS - 1


def match_number(*facts: object) -> int:
    """Hash what sets a match apart."""
    return int(hashlib.sha256(repr(facts).encode()).hexdigest()[:_HEX_DIGITS], 16)


def match_id(number: int) -> str:
    """The letter in front keeps a spreadsheet from reading it as a number."""
    return f"m{number:0{_HEX_DIGITS}x}"
