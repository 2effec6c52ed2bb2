"""Turns a `RawBlock` into the tables of a `Block`: the costly part, so it is done off the tick."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from constrictor.config.rules import HAZARD
from constrictor.core.arrays import Records
from constrictor.core.ticks import tick_start_us
from constrictor.match.state import NEVER
from constrictor.replay import contents, entity_rows, numbering
from constrictor.replay.aim import split_aim
from constrictor.replay.capture import RawBlock
from constrictor.replay.columns import Tables
from constrictor.replay.contents import INPUT, MOTION, NONE, SLOTS, STORY, Block, Notes
from constrictor.shared import body
from constrictor.shared.commands import AIM, COMMAND
from constrictor.shared.entities import EntityChanged
from constrictor.shared.events import Corpse, Damaged, Ended, Recap, Revived, Shots
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.shared.traits import TraitsChanged
from constrictor_kit.arrays import Floats, Ints
from constrictor_kit.timed import Shrink

_BODY_WORDS = -(-body.BODY.itemsize // 4)
_WEIGHTS = np.frombuffer(hashlib.shake_128(b"checkpoints").digest(8 * _BODY_WORDS), "<u8")
_COMMAND_FIELDS = ("buttons", "right", "forward", "slot")

_Rows = defaultdict[str, list[Sequence[float]]]


def transcribe(raw: RawBlock, causes: Sequence[str]) -> Block:
    width = max(map(len, raw.bodies))
    data = b"".join(row.ljust(width, b"\0") for row in raw.bodies)
    bodies = np.frombuffer(data, body.BODY).reshape(len(raw.bodies), -1)
    rows = _event_rows(raw, causes)
    tables = {name: shape.of_rows(rows[name]) for name, shape in (STORY | MOTION | INPUT).items()}
    tables |= _summaries(raw) | _checks(raw, bodies)
    tables["poses"], tables["shots"] = _poses(raw, bodies), _shots(raw)
    tables["commands"] = _commands(raw, tables["shots"])
    changes = ((tick, event) for tick, event in raw.events if isinstance(event, EntityChanged))
    tables["entities"], words = entity_rows.to_rows(changes)
    notes = Notes(len(raw.bodies), tuple(entrant.name for *_, entrant in raw.arrivals), words)
    story, motion, inputs = ({name: tables[name] for name in of} for of in (STORY, MOTION, INPUT))
    return Block(notes, story, motion, inputs)


def _mm(*metres: Iterable[float]) -> list[float]:
    return [1000 * float(value) for values in metres for value in values]


def _axes(positions: Floats) -> dict[str, Floats]:
    return {f"{axis}_mm": positions[:, at] * np.float64(1000) for at, axis in enumerate("xyz")}


def _or_none(number: int | None) -> int:
    return NONE if number is None else number


def _cause(name: str, causes: Sequence[str]) -> int:
    return causes.index(name if name in causes else HAZARD)  # A mod may make up its own.


def _event_rows(raw: RawBlock, causes: Sequence[str]) -> _Rows:
    rows: _Rows = defaultdict(list)
    rows["calls"] += raw.calls
    rows["samples"] += [(sample.tick,) for sample in raw.samples]
    rows["arrivals"] += [(tick, player, who.is_bot, who.look) for tick, player, who in raw.arrivals]
    rows["departures"] += [(tick, p) for tick, call, p in raw.calls if call == contents.LEAVE]
    for fall, places in raw.falls:
        how = _cause(fall.cause, causes), fall.headshot, fall.knocked_down
        rows["falls"].append((fall.tick, fall.player, _or_none(fall.by), *how, *_mm(*places)))
    for tick, ping in raw.pings:
        what = contents.PING_KINDS.index(ping.kind), ping.item, ping.tier
        rows["pings"].append((tick, ping.player, *what, *_mm(ping.position)))
    for tick, event in raw.events:
        match event:
            case Recap():
                hit = _or_none(event.by), _cause(event.cause, causes), event.tier
                left = *_mm([event.distance_m]), event.health, event.armour
                rows["recaps"].append((tick, event.player, *hit, *left))
            case Damaged():
                who = event.player, _or_none(event.by)
                rows["hits"].append((tick, *who, event.amount, event.headshot, event.broke_armour))
            case Corpse():
                motion = _mm(event.position, event.velocity, event.impulse)
                pose = event.yaw, event.crouched, event.headshot
                rows["corpses"].append((tick, event.player, *pose, *motion))
            case Revived():
                rows["revivals"].append((tick, event.player, event.by))
            case TraitsChanged(player, traits):
                percents = (100 + extra for extra in traits.extras)
                rest = traits.max_health, _or_none(traits.rgb)
                rows["traits"].append((tick, player, *percents, *rest))
            case Shrink():
                facts = _mm(event.origin, event.target, [event.damage_per_s])
                rows["zones"].append((tick, event.start_us, event.duration_us, event.phase, *facts))
            case Flight() | Airdrop():
                row = tick, event.start_us, event.duration_us, *_mm(event.origin, event.target)
                rows["flights" if isinstance(event, Flight) else "airdrops"].append(row)
            case OpenHill():
                place = _mm(event.centre, [event.radius_m])
                rows["hills"].append((tick, event.start_us, event.duration_us, *place))
            case Ended():
                rows["winners"] += [(tick, player) for player in event.winners or [NONE]]
    return rows


def _summaries(raw: RawBlock) -> Tables:
    ticks, standings, statuses, item_rows, item_groups, tiers = zip(*raw.summaries, strict=True)
    items = np.frombuffer(b"".join(group.tobytes() for group in item_groups), item_groups[0].dtype)
    standing_ticks = np.repeat(ticks, list(map(len, standings)))
    return {
        "standings": STORY["standings"].of_rows(
            np.column_stack([standing_ticks, np.concatenate(standings)])
        ),
        "statuses": STORY["statuses"].of_rows(
            [(tick, *status) for tick, status in zip(ticks, statuses, strict=True) if status]
        ),
        "items": STORY["items"].of_columns(
            tick=np.repeat(ticks, list(map(len, item_rows))),
            row=np.concatenate(item_rows),
            item=items["kind"],
            loaded=items["loaded"],
            tier=np.concatenate(tiers),
            **_axes(items["position"]),
        ),
    }


def _poses(raw: RawBlock, bodies: Records) -> Records:
    """Rows go player by player, so that each differs little from the one above it."""
    sample_ticks, protected_until, spawn_ticks = map(np.array, zip(*raw.samples, strict=True))
    slots, frames = bodies.shape[1], sample_ticks - raw.first_tick
    in_play = (bodies["stance"][frames] != body.DEAD) | (spawn_ticks[:, :slots] != NEVER)
    players, samples = in_play.T.nonzero()
    own = body.take(bodies.reshape(-1), frames[samples] * slots + players)
    ticks, returns = sample_ticks[samples], spawn_ticks[samples, players]
    plain = "yaw", "pitch", "life", "crouched", "grounded", "swimming", "slot", *numbering.CARRIED
    by_slot = {"weapon": own["weapons"], "loaded": own["loaded"], "reserve": own["reserve"]}
    by_slot["tier"] = own["tiers"]
    return MOTION["poses"].of_columns(
        tick=ticks,
        player=players,
        **_axes(own["position"]),
        stance=numbering.RECORDED_STANCES[own["stance"]],
        returns_tick=np.where(returns == NEVER, 0, returns),
        aiming=(own["buttons"] & AIM) > 0,
        protected=protected_until[samples, players] > ticks,
        health=np.ceil(own["health"]),
        armour=np.ceil(own["armour"]),
        task=numbering.RECORDED_TASKS[own["task"]],
        task_end_tick=(ticks + own["task_ticks"]) * (own["task_ticks"] > 0),
        revive_ticks=own["revive_ticks"],
        **{name: own[name] for name in plain},
        **{f"{name}_{at}": values[:, at] for name, values in by_slot.items() for at in range(3)},
    )


def _shots(raw: RawBlock) -> Records:
    volleys = [(tick, *event) for tick, event in raw.events if isinstance(event, Shots)]
    if not volleys:
        return MOTION["shots"].of_rows([])
    ticks, players, weapons, ends = zip(*volleys, strict=True)
    shots = MOTION["shots"].of_columns(
        tick=np.repeat(ticks, list(map(len, players))),
        player=np.concatenate(players),
        weapon=np.concatenate(weapons),
        **_axes(np.concatenate(ends)),
    )
    return shots[shots["player"].argsort(kind="stable")]


def _commands(raw: RawBlock, shots: Records) -> Records:
    numbered = [
        (tick, number, *batch)
        for tick, batches in enumerate(raw.batches, raw.first_tick)
        for number, batch in enumerate(batches)
    ]
    if not numbered:
        return INPUT["commands"].of_rows([])
    batch_ticks, numbers, groups, inputs, views_us = zip(*numbered, strict=True)
    sizes, players = list(map(len, groups)), np.concatenate(groups)
    commands = np.frombuffer(b"".join(group.tobytes() for group in inputs), COMMAND)
    ticks: Ints = np.repeat(batch_ticks, sizes)
    attacked = np.zeros((len(raw.batches), SLOTS), bool)
    attacked[shots["tick"] - raw.first_tick, shots["player"]] = True
    rewinds_us = tick_start_us(ticks) - np.concatenate(views_us)
    columns = {name: commands[name] for name in _COMMAND_FIELDS} | {
        "tick": ticks,
        "batch": np.repeat(numbers, sizes),
        "player": players,
        "rewind_us": rewinds_us * attacked[ticks - raw.first_tick, players],
    }
    order = players.astype(np.uint8).argsort(kind="stable")
    aim = split_aim(players[order], commands["yaw"][order], commands["pitch"][order])
    return INPUT["commands"].of_columns(**{name: of[order] for name, of in columns.items()}, **aim)


def _checks(raw: RawBlock, bodies: Records) -> Tables:
    """Hash each body by multiplying and shifting. An unused slot's hash is 0."""
    padded = np.zeros((*bodies.shape, 4 * _BODY_WORDS), np.uint8)
    padded[..., : body.BODY.itemsize] = bodies.view(np.uint8).reshape(*bodies.shape, -1)
    hashes = (padded.view("<u4") @ _WEIGHTS) >> 32
    ticks = raw.first_tick + np.arange(len(bodies))
    players = np.arange(bodies.shape[1], dtype=np.uint64)
    return {
        "tick_checks": INPUT["tick_checks"].of_columns(
            tick=ticks, total=hashes.sum(axis=1) % 2**32, weighted=hashes @ players % 2**32
        ),
        "player_checks": INPUT["player_checks"].of_columns(
            tick=np.full(len(players), ticks[-1]), player=players, total=hashes.sum(axis=0) % 2**32
        ),
    }
