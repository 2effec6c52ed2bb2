"""Where a game is, as people type and paste it.

    example.org:27460                              an address
    example.org:27460/FINGERPRINT                  an invitation to it
    BCD-FGH-JKM                                    a join code
    BCD-FGH-JKM@relay.example.org:27450/FINGERPRINT   an invitation by way of a relay

The launcher reads this before any package is installed.
"""

import base64
import hashlib
import re
from typing import NamedTuple

RELAY_PORT = 27450
CODE_SYMBOLS = "23456789BCDFGHJKMNPQRSTVWXZ"
"""With no vowels a code spells no word, so it is not taken for a computer's name."""
FINGERPRINT = re.compile("[a-z2-7]{26}")
_CODE = re.compile("[- ]?".join([f"([{CODE_SYMBOLS}]{{3}})"] * 3), re.IGNORECASE | re.ASCII)


class Address(NamedTuple):
    host: str
    """With a code this is the relay's, as is the port. It is empty if the code came alone."""
    port: int
    code: str = ""
    fingerprint: str = ""
    """Of the host's key, if that is known beforehand."""

    def __str__(self) -> str:
        """Leave out the fingerprint, which means nothing to a reader."""
        return "@".join(filter(None, (self.code, self.host and f"{self.host}:{self.port}")))

    @property
    def text(self) -> str:
        """All of it, as `parse_invitation` reads it."""
        return f"{self}/{self.fingerprint}" if self.fingerprint else str(self)

    def by_way_of(self, relay: "Address | None") -> "Address":
        """Give a code that came alone its relay. Raises ValueError if there is none."""
        if self.host:
            return self
        if relay is None:
            raise ValueError(
                f"The code {self.code} does not name its relay. "
                "Paste the host's whole invitation, or set the relay that the host uses."
            )
        return self._replace(host=relay.host, port=relay.port)


def parse_invitation(text: str, default_port: int) -> Address:
    """Read any of the four forms. Raises ValueError."""
    place, slash, fingerprint = text.strip().partition("/")
    if slash and not FINGERPRINT.fullmatch(fingerprint := fingerprint.lower()):
        if fingerprint.isalnum() and fingerprint.isascii():
            raise ValueError(f"{text[:80]!r} is cut short or mistyped: copy the whole invitation")
        raise _not_an_address(text)
    code, at, host_and_port = place.rpartition("@")
    found = _CODE.fullmatch(code if at else place)
    if at and not found:
        raise ValueError(f"{code[:40]!r} is not a join code, such as BCD-FGH-JKM")
    if not found:
        return parse_host(place, default_port)._replace(fingerprint=fingerprint)
    relay = parse_host(host_and_port, RELAY_PORT) if at else Address("", 0)
    return relay._replace(code="-".join(found.groups()).upper(), fingerprint=fingerprint)


def parse_host(text: str, default_port: int = RELAY_PORT) -> Address:
    """Read HOST or HOST:PORT. Raises ValueError."""
    host, colon, port = text.strip().partition(":")
    if not host or len(host) > 253 or not all(c.isalnum() or c in ".-_" for c in host):
        raise _not_an_address(text)
    if colon and not (re.fullmatch("[0-9]{1,5}", port) and 1 <= int(port) <= 65535):
        raise ValueError(f"{port[:40]!r} is not a whole number from 1 to 65535")
    return Address(host, int(port) if colon else default_port)


def _not_an_address(text: str) -> ValueError:
    return ValueError(f"{text[:80]!r} is not HOST or HOST:PORT (IPv4 or a name)")


def fingerprint_of(public_key: bytes) -> str:
    return base64.b32encode(hashlib.sha256(public_key).digest()[:16]).decode().lower().rstrip("=")


def code_for(fingerprint: str, salt: str) -> str:
    """A code is a short hash of the host's key, so a relay cannot answer it with another key.

    It has 42 bits. scrypt makes each try at a forgery cost 1 MiB and about 2 ms.
    """
    digest = hashlib.scrypt(fingerprint.encode(), salt=salt.encode(), n=1024, r=8, p=1, dklen=16)
    number, base = int.from_bytes(digest), len(CODE_SYMBOLS)
    symbols = "".join(CODE_SYMBOLS[number // base**place % base] for place in range(9))
    return f"{symbols[:3]}-{symbols[3:6]}-{symbols[6:]}"
