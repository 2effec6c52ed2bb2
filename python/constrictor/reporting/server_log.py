"""The lines that a server writes to its match log."""

from collections.abc import Iterator

from constrictor.match.match import Match
from constrictor.reporting.bot_errors import bot_error_line
from constrictor.reporting.match_log import Line, circle_field, rounded, shared_lines
from constrictor.server.host import Host
from constrictor.server.outbox import BotFailed, JournalEntry
from constrictor.shared.events import (
    Casualty,
    Damaged,
    Exploded,
    ItemMoved,
    ModFailed,
    Revived,
    Shots,
    Spawned,
    Thrown,
)
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said


def server_lines(entry: JournalEntry, host: Host) -> Iterator[Line]:
    match entry:
        case Shots() if host.match:
            names = host.match.state.armoury.item_names
            for player, weapon in zip(entry.players.tolist(), entry.weapons.tolist(), strict=True):
                yield {"event": "shot", "player": player, "item": names[weapon]}
        case Damaged():
            yield _blow("damage", entry) | {"amount": round(entry.amount, 2)}
        case Casualty():
            yield _blow("knock_down" if entry.knocked_down else "death", entry)
        case Revived():
            yield {"event": "revive", "player": entry.player, "by": entry.by}
        case Spawned():
            position = rounded(entry.position)
            yield {
                "event": "spawn",
                "player": entry.player,
                "position": position,
                "seen": entry.seen,
            }
        case ItemMoved():
            event = "pickup" if entry.picked_up else "drop"
            yield {"event": event, "player": entry.player, "item": entry.item, "tier": entry.tier}
        case Thrown():
            yield {"event": "throw", "player": entry.player, "item": entry.item}
        case Exploded():
            yield {"event": "explosion", "item": entry.item, "position": rounded(entry.position)}
        case PlayerJoined():
            yield {"event": "join", "player": entry.player, "name": entry.name, "bot": entry.is_bot}
        case PlayerLeft():
            yield {"event": "leave", "player": entry.player, "reason": entry.reason}
        case Said():
            yield {"event": "chat", "player": entry.player, "text": entry.text}
        case ModFailed():
            yield {"event": "mod_error", "reason": entry.reason}
        case BotFailed():
            yield bot_error_line(*entry)
        case Match():
            yield {"event": "match_start", "mode": host.config.mode, "map": host.config.layout.name}
        case _:
            yield from shared_lines(entry)


def server_sample(host: Host, tick: int, now_us: int) -> Line:
    zone = host.match.state.zone if host.match else None
    circle = zone.at(now_us) if zone else None
    return {"event": "sample", "zone": circle_field(circle), "tick": tick, "alive": host.alive}


def _blow(event: str, damage: Damaged | Casualty) -> Line:
    who = {"player": damage.player, "by": damage.by}
    return {"event": event, **who, "cause": damage.cause, "headshot": damage.headshot}
