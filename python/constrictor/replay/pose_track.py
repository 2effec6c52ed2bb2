"""A recording's poses at any moment: blended between samples, from the few blocks kept unpacked."""

import functools
import math
from typing import NamedTuple

import numpy as np

from constrictor.client.remote_players import AVATAR
from constrictor.core.arrays import Records
from constrictor.replay import contents, numbering
from constrictor.replay.columns import Tables
from constrictor.replay.recording import Recording
from constrictor_kit.arrays import Floats, Mask
from constrictor_kit.timed import SECOND_US

BLOCKS_KEPT = 3
_RAD_PER_UNIT = math.tau / contents.TURN
_DEAD = contents.STANCES.index("dead")


class Keyframe(NamedTuple):
    """One sample, with a row for every slot."""

    tick: int
    poses: Records
    in_play: Mask
    positions: Floats


def places_m(table: Records, prefix: str = "") -> Floats:
    places: Floats = np.stack([table[f"{prefix}{axis}_mm"] for axis in "xyz"], axis=-1) / 1000
    return places


class PoseTrack:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.motion = functools.lru_cache(BLOCKS_KEPT)(recording.motion)
        self._keyframe = functools.lru_cache(4)(self._read_keyframe)

    def around(self, tick: int) -> tuple[Keyframe, Keyframe]:
        """Return the last sample up to a tick and the one after it; at the end, one twice."""
        block = self._recording.block_at(tick)
        ticks = self._sample_ticks(block)
        earlier, later = ticks[ticks <= tick], ticks[ticks > tick]
        before = self._keyframe(block, int(earlier.max()) if len(earlier) else tick)
        if not len(later) and block + 1 < self._recording.blocks:
            block += 1
            later = self._sample_ticks(block)
        return before, self._keyframe(block, int(later.min())) if len(later) else before

    def blend(self, before: Keyframe, after: Keyframe, time_us: int) -> Records:
        """Return an AVATAR for every slot, less its weapon."""
        a, b = before.poses, after.poses
        start_us, end_us = map(self._recording.time_us, (before.tick, after.tick))
        span_us = max(end_us - start_us, 1)
        share = max(min((time_us - start_us) / span_us, 1), 0)
        goes_on = (a["life"] == b["life"]) & (b["stance"] != _DEAD)
        travel = (after.positions - before.positions) * goes_on[:, None]
        turn = ((b["yaw"] - a["yaw"]).astype(np.int16)) * goes_on  # The short way round.
        avatars = np.zeros(contents.SLOTS, AVATAR)
        avatars["player"] = np.arange(contents.SLOTS)
        avatars["position"] = before.positions + travel * share
        avatars["velocity"] = travel * (SECOND_US / span_us)
        avatars["yaw_rad"] = (a["yaw"] + turn * share) * _RAD_PER_UNIT
        rise = (b["pitch"] - a["pitch"]) * goes_on
        avatars["pitch_rad"] = (a["pitch"] + rise * share) * _RAD_PER_UNIT
        avatars["stance"] = numbering.STANCES[a["stance"]]
        avatars["task"] = numbering.TASKS[a["task"]]
        for flag in ("crouched", "grounded", "swimming", "aiming", "protected"):
            avatars[flag] = a[flag]
        return avatars

    def _sample_ticks(self, block: int) -> Records:
        return self.motion(block)["samples"]["tick"]

    def _read_keyframe(self, block: int, tick: int) -> Keyframe:
        tables: Tables = self.motion(block)
        rows = tables["poses"][tables["poses"]["tick"] == tick]
        poses, in_play = np.zeros(contents.SLOTS, rows.dtype), np.zeros(contents.SLOTS, bool)
        poses[rows["player"]], in_play[rows["player"]] = rows, True
        return Keyframe(tick, poses, in_play, places_m(poses))
