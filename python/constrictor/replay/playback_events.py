"""A recording's rows as the messages and effects that today's `View` understands."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from constrictor.client.view import Effect
from constrictor.core.arrays import Records
from constrictor.core.limits import NOBODY
from constrictor.core.ticks import tick_at
from constrictor.replay import contents
from constrictor.replay.columns import Tables
from constrictor.replay.pose_track import places_m
from constrictor.replay.recording import Recording
from constrictor.shared.commands import TURN
from constrictor.shared.events import Casualty, Corpse, Ended, Recap, Revived, Standing, point
from constrictor.shared.timed import Airdrop, Flight, OpenHill
from constrictor.shared.traits import Traits, TraitsChanged
from constrictor.wire import packets
from constrictor.wire.messages import Marked, MarkKind, PlayerLeft, Scores, ServerMessage, Status
from constrictor_kit.arrays import Ints
from constrictor_kit.geometry import Circle
from constrictor_kit.timed import Point, Shrink

AT_ONCE_MAX = 64
"""Of one kind, in one frame. The latest are kept."""


def latest(table: Records, key: str) -> Ints:
    """Return the index of the last row for each value of a column."""
    return len(table) - 1 - np.unique(table[key][::-1], return_index=True)[1]


def lasting_messages(story: Tables) -> Iterator[ServerMessage]:
    """Yield what still matters after the moment has passed."""
    for row in _last(story["zones"]):
        ends = _circle(row, "from_"), _circle(row, "to_")
        yield Shrink(*_times(row), int(row["phase"]), *ends, int(row["milli_damage_per_s"]) / 1000)
    for row in _last(story["flights"]):
        yield Flight(*_times(row), _point(row, "from_"), _point(row, "to_"))
    for row in _last(story["airdrops"]):
        yield Airdrop(*_times(row), _point(row, "from_"), _point(row, "to_"))
    for row in _last(story["hills"]):
        yield OpenHill(*_times(row), _point(row), int(row["radius_mm"]) / 1000)
    for _, in_play, deadline_us, holder, is_contested in story["statuses"][-1:].tolist():
        yield Status(in_play, deadline_us, _team(holder), bool(is_contested))
    if len(changes := story["standings"]):
        rows = changes[latest(changes, "player")].tolist()
        yield Scores(tuple(Standing(player, _team(team), *rest) for _, player, team, *rest in rows))
    if len(changes := story["traits"]):
        for _, player, *percents, health, rgb in changes[latest(changes, "player")].tolist():
            speed, jump, gravity = (percent / 100 for percent in percents)
            tint = None if rgb == contents.NONE else f"#{rgb:06x}"
            yield TraitsChanged(player, Traits(speed, jump, gravity, health, tint))


def passing_messages(story: Tables, recording: Recording) -> Iterator[ServerMessage]:
    for tick, player, by, cause, headshot, knocked_down, *_ in _last(story["falls"]).tolist():
        how = recording.header.causes[cause], bool(headshot), bool(knocked_down)
        yield Casualty(player, _player(by), *how, tick_at(recording.time_us(tick)))
    for _, player, by in _last(story["revivals"]).tolist():
        yield Revived(player, by)
    for _, player in _last(story["departures"]).tolist():
        yield PlayerLeft(player, "")


def effects(
    motion: Tables, subject: int, positions: Records, weapons: Ints
) -> Iterator[Effect | Corpse]:
    """`positions` has a row a slot, and `weapons` gives today's number for each recorded one."""
    for row in _last(motion["shots"]):
        yield Effect(packets.SHOT, int(row["player"]), int(weapons[row["weapon"]]), _point(row))
    hits = motion["hits"]
    own = hits[(hits["player"] == subject) | (hits["by"] == subject)]
    for _, player, by, damage, headshot, broke_armour in _last(own).tolist():
        if broke_armour:
            yield Effect(packets.ARMOUR_BROKEN, player, 0, (0, 0, 0))
        if player == subject:
            yield Effect(packets.HURT, _player(by), damage, point(positions[by]))
        else:
            yield Effect(packets.HEADSHOT if headshot else packets.HIT, player, damage, (0, 0, 0))
    for row in _last(motion["corpses"]):
        pose = _point(row), int(row["yaw"]) * TURN // contents.TURN, bool(row["crouched"])
        push = _point(row, "velocity_"), _point(row, "impulse_")
        yield Corpse(int(row["player"]), 0, *pose, *push, bool(row["headshot"]))


def ping(row: Records, recording: Recording, items: Ints) -> Marked:
    """`items` gives today's number for each recorded one."""
    tick, player, kind, item, tier, *_ = row.item()
    what = cast(MarkKind, contents.PING_KINDS[kind]), int(items[item]), tier
    return Marked(player, _point(row), recording.time_us(tick), *what)


def recap(story: Tables, player: int, recording: Recording) -> Recap | None:
    """Tell of a player's last fall. Whoever bled out was felled by the knock-down before it."""
    rows, falls = (story[name][story[name]["player"] == player] for name in ("recaps", "falls"))
    was_down = len(falls) > 1 and falls["knocked_down"][-2] and not falls["knocked_down"][-1]
    for _, _, by, cause, tier, distance_mm, *left in rows[::-1][: 1 + was_down].tolist():
        if by != contents.NONE:
            how = recording.header.causes[cause], tier, distance_mm / 1000
            return Recap(player, 0, by, *how, *left)
    return None


def ending(recording: Recording) -> Ended:
    winners = np.unique(recording.story["winners"]["player"])
    return Ended(tuple(winners[winners != contents.NONE].tolist()), (), b"")


def _last(table: Records) -> Records:
    return table[-AT_ONCE_MAX:]


def _player(number: int) -> int | None:
    return None if number == contents.NONE else number


def _team(number: int) -> int:
    return NOBODY if number == contents.NONE else number


def _times(row: Records) -> tuple[int, int]:
    return int(row["start_us"]), int(row["duration_us"])


def _point(row: Records, prefix: str = "") -> Point:
    return point(places_m(row, prefix))


def _circle(row: Records, prefix: str) -> Circle:
    return Circle(*(int(row[f"{prefix}{name}_mm"]) / 1000 for name in ("x", "z", "radius")))
