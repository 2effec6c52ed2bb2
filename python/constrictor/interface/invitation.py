"""What a host is told about who can join, and the line to send to friends."""

from collections.abc import Sequence
from typing import NamedTuple

from constrictor.config.command_line import INVITATION_OPENING, parse_address
from constrictor.interface.hosting import HostPlan
from constrictor.reporting.server_status import ServerStatus
from constrictor_kit.address import Address
from constrictor_kit.relay_protocol import REPLACED


class Invitation(NamedTuple):
    advice: str
    line: str = ""
    """To copy. The Join page takes it as it is."""
    code: str = ""


def invitation(
    plan: HostPlan, status: ServerStatus, own_addresses: Sequence[str], firewall: str = ""
) -> Invitation:
    if status.invitation:
        address = parse_address(status.invitation)
        advice = (
            f"Friends paste your invitation into Join. The code is enough if their relay is "
            f"{address.host}:{address.port}."
        )
        notes = ["The game is in the relay's public list."] * plan.is_listed
        notes += ["Your address is hidden."] * plan.is_relay_only
        return Invitation(" ".join((advice, *notes)), _line(address), address.code)
    if plan.is_relay_only or not own_addresses:
        alone = "This computer is on no network, so nobody else can join."
        return Invitation(_why_no_code(plan, status) or alone)
    port, here = status.port, own_addresses[0]
    places = " or ".join(f"{address}:{port}" for address in own_addresses[:3])
    nearby = f"Friends on this network find the game under Join, or at {places}. {firewall}"
    internet = _why_no_code(plan, status) or _without_a_relay(status, here)
    best = status.public_address if status.upnp == "mapped" else here
    line = _line(Address(best, port, fingerprint=status.fingerprint))
    return Invitation(f"{nearby.rstrip()}\n{internet}", line)


def _why_no_code(plan: HostPlan, status: ServerStatus) -> str:
    if not plan.relay:
        return ""
    if not status.relay_problem:
        return f"Asking {plan.relay} for a join code…"
    if status.relay_problem == REPLACED:
        return f"No join code: {REPLACED}"
    return (
        f"No join code: {status.relay_problem.rstrip('.')}. "
        "The game keeps trying. To use another relay, name it in Settings and host again."
    )


def _without_a_relay(status: ServerStatus, here: str) -> str:
    cure = f"forward UDP port {status.port} to {here} on your router, or name a relay in Settings."
    return {
        "mapped": f"UPnP worked: others join at {status.public_address}:{status.port}.",
        "searching": "Asking the router to forward the port…",
        "failed": f"UPnP failed: {status.upnp_problem}. For the internet, {cure}",
    }.get(status.upnp, f"For the internet, {cure}")


def _line(address: Address) -> str:
    return f"{INVITATION_OPENING} {address.text}"
