"""The commands that a host types at the server's console."""

import ipaddress

from constrictor.server.host import Host
from constrictor.server.names import is_numeric, skeleton
from constrictor.server.player_slots import PlayerSlot
from constrictor.server.validator import BANS_MAX
from constrictor.text import CHAT_CHARS_MAX, plain_line
from constrictor.wire.messages import Disconnect, Said

HELP = """\
list                  players, with their numbers, addresses and round trips
kick PLAYER           remove a player, by number or by name
ban PLAYER|ADDRESS    remove and refuse an address, until the server stops
unban ADDRESS
bans
say TEXT
stop"""


def run(line: str, host: Host) -> str:
    """Carry out one line, and return the reply."""
    verb, _, rest = plain_line(line, 2 * CHAT_CHARS_MAX).partition(" ")
    banned = host.connection_handler.validator.banned
    match verb.lower(), bool(rest):
        case "", _:
            return ""
        case "list", False:
            return "\n".join(_describe(seat) for seat in host.seats) or "Nobody is here."
        case "kick", True:
            if (seat := _find(rest, host)) is None:
                return f"No player is called {rest}. Try: list"
            host.connection_handler.dismiss(
                seat, "kicked", Disconnect("You were kicked.", is_error=True)
            )
            return f"Kicked {seat.name}."
        case "ban", True:
            return _ban(rest, host)
        case "unban", True:
            known = rest in banned
            banned.discard(rest)
            return f"Unbanned {rest}." if known else f"{rest} is not banned."
        case "bans", False:
            return "\n".join(sorted(banned)) or "Nobody is banned."
        case "say", True:
            host.outbox.tell(host.seats, Said(None, rest[:CHAT_CHARS_MAX], team_only=False))
            return ""
    return HELP


def _ban(who: str, host: Host) -> str:
    if (seat := _find(who, host)) is not None:
        if seat.is_bot:
            return f"{seat.name} is a bot. Try: kick {seat.player}"
        who = seat.address
    try:
        address = str(ipaddress.IPv4Address(who))
    except ValueError:
        return f"{who} is neither a player nor an IPv4 address. Try: list"
    if len(banned := host.connection_handler.validator.banned) >= BANS_MAX:
        return f"The list already holds {BANS_MAX} addresses."
    banned.add(address)
    host.connection_handler.expel(address, Disconnect("You were banned.", is_error=True))
    return f"Banned {address}."


def _find(who: str, host: Host) -> PlayerSlot | None:
    """No name is a number or an address, and no two look alike."""
    if is_numeric(who):
        return next((seat for seat in host.seats if str(seat.player) == who), None)
    return next((seat for seat in host.seats if skeleton(seat.name) == skeleton(who)), None)


def _describe(seat: PlayerSlot) -> str:
    link = f"{seat.connection.round_trip_us // 1000} ms" if seat.connection else "lost"
    return (
        f"{seat.player:>3}  {'bot' if seat.is_bot else f'{seat.address} {link}':<22}  {seat.name}"
    )
