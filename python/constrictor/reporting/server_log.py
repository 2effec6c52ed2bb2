"""The lines that a server writes to its match log."""

from collections.abc import Iterator

from constrictor.reporting.bot_errors import bot_error_line
from constrictor.reporting.match_log import Line, circle_field, rounded, shared_lines, start_line
from constrictor.server.host import Host
from constrictor.server.outbox import BotFailed, JournalEntry
from constrictor.shared.events import (
    Casualty,
    Damaged,
    Exploded,
    ItemMoved,
    Located,
    ModFailed,
    Revived,
    Shots,
    Spawned,
    TeamChanged,
    Thrown,
)
from constrictor.shared.traits import TraitsChanged
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said, Started
from constrictor_kit.arrays import Floats


def server_lines(entry: JournalEntry, host: Host) -> Iterator[Line]:
    match entry:
        case Shots() | Damaged() | Casualty():
            return  # A `Located` follows each.
        case Located(Shots(players, weapons), positions) if host.match:
            names = host.match.state.armoury.item_names
            shots = zip(players.tolist(), weapons.tolist(), positions.tolist(), strict=True)
            for player, weapon, at in shots:
                yield {"event": "shot", "player": player, "item": names[weapon], "position": at}
        case Located(Damaged() as damage, positions):
            yield _blow("damage", damage, positions) | {"amount": round(damage.amount, 2)}
        case Located(Casualty() as fall, positions):
            yield _blow("knock_down" if fall.knocked_down else "death", fall, positions)
        case Revived():
            yield {"event": "revive", "player": entry.player, "by": entry.by}
        case Spawned():
            yield {
                "event": "spawn",
                "player": entry.player,
                "team": entry.team,
                "position": rounded(entry.position),
                "seen": entry.seen,
            }
        case TeamChanged():
            yield {"event": "team", "player": entry.player, "team": entry.team}
        case TraitsChanged():
            yield {"event": "traits", "player": entry.player, **vars(entry.traits)}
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
        case Started():
            yield start_line(entry, host.config.mode, host.config.layout)
        case _:
            yield from shared_lines(entry)


def server_sample(host: Host, tick: int, now_us: int) -> Line:
    zone = host.match.state.zone if host.match else None
    circle = zone.at(now_us) if zone else None
    return {"event": "sample", "zone": circle_field(circle), "tick": tick, "alive": host.alive}


def _blow(event: str, damage: Damaged | Casualty, positions: Floats) -> Line:
    who = {"player": damage.player, "by": damage.by}
    line: Line = {"event": event, **who, "cause": damage.cause, "headshot": damage.headshot}
    line.update(zip(("position", "by_position"), positions.tolist(), strict=False))
    return line
