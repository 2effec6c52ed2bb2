"""The console's commands for bans and mutes."""

import re

from constrictor.core.text import NAME_CHARS_MAX, plain_line
from constrictor.server.host import Host
from constrictor.server.moderation import BANS_MAX, Kind, Sanction, Saved, is_address
from constrictor.server.names import skeleton

LISTED_MAX = 200
_UNITS_S = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TIMED = re.compile(r"(.+) ([1-9][0-9]{0,4})([dhms])")
_DONE = {"bans": "banned", "mutes": "muted"}


def impose(kind: Kind, words: str, host: Host) -> str:
    """`words` is a player, one who has left or an address, and perhaps a length such as 2h."""
    who, length_s = words, 0
    if _identify(words, host) is None and (timed := _TIMED.fullmatch(words)):
        who, length_s = timed[1], int(timed[2]) * _UNITS_S[timed[3]]
    if (slot := host.slots.find(who)) and slot.is_bot:
        return f"{slot.name} is a bot. Try: kick {slot.player}"
    if (found := _identify(who, host)) is None:
        return f"{who} is neither a player nor an IPv4 address. Try: list, or left"
    (name, address), moderation = found, host.moderation
    sanction = Sanction(name, moderation.now_s + length_s if length_s else 0)
    if not moderation.impose(kind, address, sanction):
        return f"The list already holds {BANS_MAX} addresses."
    term = f" for {duration_text(length_s)}" if length_s else ""
    if kind == "bans":
        host.connection_handler.expel(address, f"You were banned{term}.")
    else:
        muted = [slot for slot in host.slots if slot.address == address]
        host.outbox.notify(muted, f"You were muted{term}.")
    return f"{_DONE[kind].capitalize()} {address}{term}."


def lift(kind: Kind, who: str, host: Host) -> str:
    listed = host.moderation.in_force(kind)
    address = who if is_address(who) else ""
    if not address:  # By the name as it is listed: working out 10,000 skeletons would take long.
        name = who.casefold()
        named = [a for a in listed if listed[a].name.casefold() == name]
        if named[1:]:
            return f"Several are called {who}. Give one of {', '.join(named[:10])}."
        address = named[0] if named else (_identify(who, host) or ("", ""))[1]
    if address not in listed:
        return f"{who} is not {_DONE[kind]}."
    host.moderation.lift(kind, address)
    return f"Un{_DONE[kind]} {address}."


def adopt(saved: Saved, host: Host) -> None:
    """Go by what the file holds. Someone who is here may have been banned elsewhere."""
    host.moderation.restore(saved)
    for address in {slot.address for slot in host.slots}:
        if host.moderation.holds("bans", address):
            host.connection_handler.expel(address, "You were banned.")


def describe(kind: Kind, host: Host) -> str:
    listed, now_s, lines = host.moderation.in_force(kind), host.moderation.now_s, []
    for address, entry in list(listed.items())[-LISTED_MAX:]:
        term = f"{duration_text(entry.until - now_s)} more" if entry.until else "for good"
        lines.append(f"{address:<15}  {term:<16}  {plain_line(entry.name, NAME_CHARS_MAX)}".strip())
    if older := len(listed) - len(lines):
        lines.append(f"And {older} older ones, in the file.")
    return "\n".join(lines) or f"Nobody is {_DONE[kind]}."


def describe_leavers(host: Host) -> str:
    now_s = host.moderation.now_s
    lines = [
        f"{address:<15}  {duration_text(now_s - left_s) + ' ago':<16}  {name}"
        for name, address, left_s in host.moderation.leavers
    ]
    return "\n".join(lines) or "Nobody has left."


def duration_text(seconds: int) -> str:
    """Give the two largest units, such as "1d 12h"."""
    parts: list[str] = []
    for unit, unit_s in _UNITS_S.items():
        count, seconds = divmod(max(seconds, 0), unit_s)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"


def _identify(who: str, host: Host) -> tuple[str, str] | None:
    """Return a name and an address. Someone who is here comes before the latest to leave."""
    if slot := host.slots.find(who):
        return slot.name, slot.address
    if is_address(who):
        return "", who
    looks, leavers = skeleton(who), reversed(host.moderation.leavers)
    return next(((name, at) for name, at, _ in leavers if skeleton(name) == looks), None)
