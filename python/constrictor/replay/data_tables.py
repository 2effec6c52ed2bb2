"""Turns a recording's numbered tables into `poses`, `events` and `players`, in plain units.

docs/match-data.md lists the columns, which are public.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from constrictor.core.arrays import Records
from constrictor.core.text import plain_line
from constrictor.replay.contents import NONE, STANCES, TASKS, TURN, Header
from constrictor.replay.occupancy import Occupancy, pick
from constrictor.replay.recording import Recording
from constrictor.replay.trails import AXES, Trails, millimetres
from constrictor.shared import zones
from constrictor.shared.match_id import match_id, match_number
from constrictor_kit.arrays import Floats, Ints

Columns: TypeAlias = dict[str, NDArray[Any]]

_ITEM_CHARS_MAX = 100
_POSE_FLAGS = ("crouched", "grounded", "swimming", "aiming", "protected")
_POSE = np.dtype(
    [("tick", np.int64)]
    + [(name, np.int32) for name in (*AXES, "yaw", "pitch", "health", "armour")]
    + [(name, np.uint8) for name in ("player", "stance", "task", "weapon", *_POSE_FLAGS)]
)
"""A seventh of a recorded pose's size, since a long match has millions."""
_EVENT_BLANKS = {
    "event": "",
    "player": NONE,
    "player_id": NONE,
    "name": "",
    "team": NONE,
    **dict.fromkeys("xyz", np.nan),
    "by": NONE,
    "by_id": NONE,
    "by_name": "",
    "by_team": NONE,
    **dict.fromkeys(("by_x", "by_y", "by_z", "distance_m"), np.nan),
    "item": "",
    "cause": "",
    "headshot": False,
    "amount": np.nan,
    "radius_m": np.nan,
}
"""What a column holds for the events that it says nothing of."""


class Tabulator:
    """Reads the whole file as it is made, and raises `RecordingError` only then."""

    def __init__(self, recording: Recording) -> None:
        self._header, self._story = recording.header, recording.story
        self._who, self.match = Occupancy(recording), _match_id(self._header)
        self._items = [plain_line(item, _ITEM_CHARS_MAX) for item in self._header.items]
        parts: dict[str, list[Records]] = {"poses": [], "shots": [], "hits": [], "corpses": []}
        for motion in map(recording.motion, range(recording.blocks)):
            motion["poses"] = _narrowed(motion["poses"])
            for name, tables in parts.items():
                tables.append(motion[name])
        self._motion = {name: np.concatenate(tables) for name, tables in parts.items()}

    def poses(self) -> Columns:
        poses = self._motion["poses"]
        poses = poses.take(poses["tick"].argsort(kind="stable"))
        ticks, slots = poses["tick"].copy(), poses["player"].astype(np.int64)
        return {
            **self._when(ticks),
            **self._person(self._who.stays_after(slots, ticks), slots, ticks),
            **_metres(millimetres(poses)),
            "yaw_deg": poses["yaw"] % TURN * (360 / TURN),
            "pitch_deg": poses["pitch"] * (360 / TURN),
            "stance": _words(STANCES, poses["stance"]),
            "task": _words(TASKS, poses["task"]),
            "item": _words(self._items, poses["weapon"]),
            **{name: poses[name].astype(np.int64) for name in ("health", "armour")},
            **{flag: poses[flag] > 0 for flag in _POSE_FLAGS},
        }

    def events(self) -> Columns:
        groups = [*self._comings_and_goings(), *self._fighting(), *self._landmarks()]
        ticks = np.concatenate([group["tick"] for group in groups])
        order = ticks.argsort(kind="stable")
        events = self._when(ticks[order])
        for name, blank in _EVENT_BLANKS.items():
            dtype = object if isinstance(blank, str) else type(blank)
            parts = [np.full(len(each["tick"]), each.get(name, blank), dtype) for each in groups]
            events[name] = np.concatenate(parts)[order]
        return events

    def players(self) -> Columns:
        who, falls, winners = self._who, self._story["falls"], self._story["winners"]
        stays, final = np.arange(len(who.slots)), who.final_standings()
        deaths = falls[falls["knocked_down"] == 0]

        def count(role: str) -> Ints:
            named = who.stays_at(deaths[role], deaths["tick"])
            return np.bincount(named[named != NONE], minlength=len(stays))

        return {
            "match": _words([self.match], np.zeros_like(stays)),
            **self._person(stays, who.slots, who.last_ticks),
            "bot": who.is_bot,
            "joined_s": self._elapsed_s(who.join_ticks),
            "left_s": np.where(who.leave_ticks == NONE, np.nan, self._elapsed_s(who.leave_ticks)),
            "kills": count("by"),
            "deaths": count("player"),
            **{name: final[name] for name in ("damage", "score", "placement")},
            "won": np.isin(stays, who.stays_after(winners["player"], winners["tick"])),
        }

    def _comings_and_goings(self) -> Iterator[dict[str, Any]]:
        who = self._who
        for event, ticks in (("join", who.join_ticks), ("leave", who.leave_ticks)):
            stays = (ticks != NONE).nonzero()[0]
            person = self._person(stays, who.slots[stays], ticks[stays])
            yield {"event": event, "tick": ticks[stays], **person}

    def _fighting(self) -> Iterator[dict[str, Any]]:
        shots, hits, falls = self._motion["shots"], self._motion["hits"], self._story["falls"]
        rate = self._header.ticks_per_second
        trails = Trails(self._motion["poses"], self._motion["corpses"], rate)

        def between(table: Records) -> Columns:
            ticks = table["tick"]
            return self._pair(table, *(trails.at(table[role], ticks) for role in ("player", "by")))

        shooters = self._actor(shots, "player", trails.at(shots["player"], shots["tick"]))
        item = _words(self._items, shots["weapon"])
        yield {"event": "shot", "tick": shots["tick"], **shooters, "item": item}
        how = {"amount": hits["damage"], "headshot": hits["headshot"]}
        yield {"event": "damage", **between(hits), **how}
        yield {"event": "revive", **between(self._story["revivals"])}
        places = (
            trails.before_respawns(falls[role], falls["tick"], millimetres(falls, prefix))
            for role, prefix in (("player", ""), ("by", "by_"))
        )
        yield {
            "event": _words(("death", "knock_down"), falls["knocked_down"]),
            **self._pair(falls, *places),
            "cause": _words(self._header.causes, falls["cause"]),
            "headshot": falls["headshot"],
        }

    def _landmarks(self) -> Iterator[dict[str, Any]]:
        shrinks, hills, drops = (self._story[name] for name in ("zones", "hills", "airdrops"))
        shrinks = shrinks[shrinks["phase"] != zones.STOPPED]
        circles = {axis: shrinks[f"to_{axis}_mm"] / 1000 for axis in "xz"}
        circles["radius_m"] = shrinks["to_radius_mm"] / 1000
        yield {"event": "zone", "tick": shrinks["tick"], **circles}
        discs = _metres(millimetres(hills)) | {"radius_m": hills["radius_mm"] / 1000}
        yield {"event": "hill", "tick": hills["tick"], **discs}
        yield {"event": "airdrop", "tick": drops["tick"], **_metres(millimetres(drops, "to_"))}

    def _pair(self, table: Records, places_mm: Floats, by_places_mm: Floats) -> Columns:
        by_places_mm[table["by"] == NONE] = np.nan
        by = self._actor(table, "by", by_places_mm)
        return {
            "tick": table["tick"],
            **self._actor(table, "player", places_mm),
            "by": by.pop("player"),
            **{f"by_{name.removeprefix('player_')}": column for name, column in by.items()},
            "distance_m": np.linalg.norm(by_places_mm - places_mm, axis=1).round() / 1000,
        }

    def _actor(self, table: Records, role: str, places_mm: Floats) -> Columns:
        """Their team is the one that they began the tick on, since a death may change it."""
        slots, ticks = table[role], table["tick"]
        stays = self._who.stays_at(slots, ticks)
        return self._person(stays, slots, ticks - 1) | _metres(places_mm)

    def _person(self, stays: Ints, slots: Ints, team_ticks: Ints) -> Columns:
        name, team = pick(self._who.names, stays, ""), self._who.teams_at(stays, team_ticks)
        return {"player": slots, "player_id": stays, "name": name, "team": team}

    def _when(self, ticks: Ints) -> Columns:
        return {
            "match": _words([self.match], np.zeros_like(ticks)),
            "tick": ticks,
            "t": (ticks / self._header.ticks_per_second).round(3),
            "elapsed_s": self._elapsed_s(ticks),
        }

    def _elapsed_s(self, ticks: Ints) -> Floats:
        return ((ticks - self._header.start_tick) / self._header.ticks_per_second).round(3)


def _match_id(header: Header) -> str:
    """An older recording has no number, and neither has its log."""
    facts = header.secret, header.unix_time_s, header.start_tick, header.mode, header.rules
    return match_id(header.match_number or match_number(*facts))


def _narrowed(poses: Records) -> Records:
    narrow = np.empty(len(poses), _POSE)
    held = np.choose(poses["slot"], [poses[f"weapon_{slot}"] for slot in range(3)])
    for name in _POSE.names or ():
        narrow[name] = held if name == "weapon" else poses[name]
    return narrow


def _words(words: Sequence[str], numbers: Ints) -> NDArray[np.object_]:
    """Rows share their strings, so each costs one pointer."""
    return np.array(words, object)[numbers]


def _metres(places_mm: Floats) -> Columns:
    return {axis: places_mm[:, at].round() / 1000 for at, axis in enumerate("xyz")}
