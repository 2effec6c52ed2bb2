"""What a host is told about who can join, and the line to send to friends."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from constrictor.reporting.server_status import ServerStatus

_OPENING = "Join my game of Constrictor at "
_ADDRESS = re.compile(rf"{_OPENING}([0-9.]+:[0-9]+)")


class Invitation(NamedTuple):
    advice: str
    line: str = ""
    """To copy. The Join page takes it as it is."""


def invitation(
    status: ServerStatus, own_addresses: Sequence[str], firewall: str = ""
) -> Invitation:
    if not own_addresses:
        return Invitation("This computer is on no network, so nobody else can join.")
    port, here = status.port, own_addresses[0]
    places = " or ".join(f"{address}:{port}" for address in own_addresses[:3])
    nearby = (
        f"Friends on this network find the game under Join, or at {places}. {firewall}".rstrip()
    )
    forward = f"forward UDP port {port} to {here} on your router."
    if status.upnp == "mapped":
        public = f"{status.public_address}:{port}"
        return Invitation(f"{nearby}\nUPnP worked: others join at {public}.", _OPENING + public)
    internet = {
        "searching": "Asking the router to forward the port…",
        "failed": f"UPnP failed: {status.upnp_problem}. For the internet, {forward}",
    }.get(status.upnp, f"For friends on the internet, {forward}")
    return Invitation(f"{nearby}\n{internet}", f"{_OPENING}{here}:{port}")


def address_in(text: str) -> str:
    """Take the address out of a pasted invitation. Other text is returned as it is."""
    found = _ADDRESS.search(text)
    return found[1] if found else text
