"""The match log's lines, less their times. docs/hosting.md lists the events and their fields."""

from collections.abc import Iterator
from typing import Any

from constrictor.client.session import Session
from constrictor.client.view import View, ViewEvent
from constrictor.match.match import Match
from constrictor.server.host import Host, JournalEntry
from constrictor.shared.armoury import Armoury
from constrictor.shared.events import (
    Casualty,
    Damaged,
    Ended,
    Exploded,
    ItemMoved,
    ModFailed,
    Revived,
    Shots,
    Spawned,
    Thrown,
)
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.wire.messages import PlayerJoined, PlayerLeft, Said, Started
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import SECOND_US, Shrink, Timed

Line = dict[str, Any]
DATED_EVENTS = frozenset({"listening", "join", "leave", "chat", "match_start", "match_end"})
SAMPLE_EVERY_US = SECOND_US // 10


def server_lines(entry: JournalEntry, host: Host, armoury: Armoury) -> Iterator[Line]:
    match entry:
        case Shots():
            for player, weapon in zip(entry.players.tolist(), entry.weapons.tolist(), strict=True):
                yield {"event": "shot", "player": player, "item": armoury.item_names[weapon]}
        case Damaged():
            yield _blow("damage", entry) | {"amount": round(entry.amount, 2)}
        case Casualty():
            yield _blow("knock_down" if entry.knocked_down else "death", entry)
        case Revived():
            yield {"event": "revive", "player": entry.player, "by": entry.by}
        case Spawned():
            position = _rounded(entry.position)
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
            yield {"event": "explosion", "item": entry.item, "position": _rounded(entry.position)}
        case PlayerJoined():
            yield {"event": "join", "player": entry.player, "name": entry.name, "bot": entry.is_bot}
        case PlayerLeft():
            yield {"event": "leave", "player": entry.player, "reason": entry.reason}
        case Said():
            yield {"event": "chat", "player": entry.player, "text": entry.text}
        case ModFailed():
            yield {"event": "mod_error", "reason": entry.reason}
        case Match():
            yield {"event": "match_start", "mode": host.config.mode, "map": host.config.layout.name}
        case _:
            yield from _shared_lines(entry)


def server_sample(host: Host, tick: int, now_us: int) -> Line:
    zone = host.match.state.zone if host.match else None
    circle = zone.at(now_us) if zone else None
    return {"event": "sample", "zone": _circle(circle), "tick": tick, "alive": host.alive}


def client_lines(event: ViewEvent, view: View) -> Iterator[Line]:
    if isinstance(event, Started):
        yield {"event": "match_start", "mode": view.mode, "map": view.layout.name}
    fairness = {"zones_fair": view.zones_were_fair} if isinstance(event, Ended) else {}
    yield from (line | fairness for line in _shared_lines(event))


def client_sample(session: Session) -> Line:
    view = session.view
    return {
        "event": "sample",
        "zone": _circle(view.circle),
        "position": _rounded(view.position.tolist()),
        "known": view.figures["player"].tolist(),
        "corrections": session.prediction.corrections,
    }


def _shared_lines(entry: JournalEntry | ViewEvent) -> Iterator[Line]:
    match entry:
        case Shrink():
            ends = {"from": list(entry.origin), "to": list(entry.target)}
            yield _timed("zone", entry) | {"phase": entry.phase} | ends
        case Flight() | Airdrop():
            ends = {"from": _rounded(entry.origin), "to": _rounded(entry.target)}
            yield _timed("plane" if isinstance(entry, Flight) else "airdrop", entry) | ends
        case OpenHill():
            yield _timed("hill", entry) | {
                "position": _rounded(entry.centre),
                "radius": entry.radius_m,
            }
        case Ended():
            yield {"event": "match_end", "winners": list(entry.winners)}


def _blow(event: str, damage: Damaged | Casualty) -> Line:
    who = {"player": damage.player, "by": damage.by}
    return {"event": event, **who, "cause": damage.cause, "headshot": damage.headshot}


def _timed(event: str, timed: Timed) -> Line:
    start, duration = timed.start_us / SECOND_US, timed.duration_us / SECOND_US
    return {"event": event, "start": start, "duration": duration}


def _circle(circle: Circle | None) -> list[float] | None:
    return None if circle is None else _rounded(circle)


def _rounded(values: tuple[float, ...] | list[float]) -> list[float]:
    return [round(value, 3) for value in values]
