"""Measures a recording's size, and what making, seeking and tabulating it cost, at their worst.

A hundred players stay in play on the island for ten minutes. Bots aim too smoothly to stand in
for people, so these commands are made up: a mouse that never rests, with a hand's tremor, keys
that change twice a second, bursts of fire a quarter of the time, and packets that come late.
"""

import io
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.on_map import on_map
from constrictor.analysis import MatchData
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import TICK_S, tick_start_us, ticks_in
from constrictor.interface.input_sampler import MOUSE_RAD_PER_COUNT
from constrictor.match.match import Batch, Match, MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.replay.capture import Entrant, RawBlock, RecordedMatch
from constrictor.replay.csv_export import write_tables
from constrictor.replay.recording import Recording
from constrictor.replay.replay_player import ReplayPlayer
from constrictor.replay.transcript import transcribe
from constrictor.replay.writing import Writer
from constrictor.shared import commands
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.secret import secret_from_seed

PLAYERS, SECONDS = 100, 600
COMPARED_S = 30
"""For this long a second match that is not recorded runs beside the first."""
_RULES = {"deathmatch": {"score_limit": 100_000, "time_limit_s": 7200}, "health": {"refill": True}}
_SWEEP_DEG_PER_S, _TREMOR_DEG = np.array([120, 30]), np.array([0.16, 0.08])
_LATE_SHARE = 0.03


class Crowd:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._held = random, np.zeros(PLAYERS, commands.COMMAND)
        self._aim_rad, self._rate = np.zeros((PLAYERS, 2)), np.zeros((PLAYERS, 2))
        self._count_rad = MOUSE_RAD_PER_COUNT * random.uniform(0.3, 1.5, (PLAYERS, 1))
        self._late = self._held[:0], np.zeros(PLAYERS, bool)

    def batches(self, tick: int) -> list[Batch]:
        random, held = self._random, self._held
        self._rate = 0.9 * self._rate + np.sqrt(1 - 0.9**2) * random.normal(size=(PLAYERS, 2))
        turn_deg = self._rate * _SWEEP_DEG_PER_S * TICK_S
        turn_deg += random.normal(size=(PLAYERS, 2)) * _TREMOR_DEG
        turn_deg[:, 1] -= np.degrees(self._aim_rad[:, 1]) * 0.02
        self._aim_rad += np.rint(np.radians(turn_deg) / self._count_rad) * self._count_rad
        units = np.rint(self._aim_rad * commands.UNITS_PER_RADIAN).astype(np.int64)
        held["yaw"], held["pitch"] = units[:, 0] % commands.TURN, units[:, 1]
        changing = (random.random(PLAYERS) < 2 * TICK_S).nonzero()[0]
        held["right"][changing] = random.choice([-127, 0, 127], len(changing))
        held["forward"][changing] = random.choice([-127, 0, 127, 127], len(changing))
        buttons = commands.FIRE, commands.AIM, commands.SPRINT, commands.JUMP, commands.CROUCH
        pressed = random.random((len(changing), 5)) < (0.25, 0.2, 0.4, 0.1, 0.1)
        held["buttons"][changing] = pressed @ buttons

        # A late command runs on the next tick, before that tick's own.
        owed, was_late = self._late
        is_late = (random.random(PLAYERS) < _LATE_SHARE) & ~was_late
        first, self._late = held.copy(), (held[is_late], is_late)
        first[was_late] = owed
        return [
            Batch(
                rows, sent[rows], tick_start_us(tick) - random.integers(90, 130, len(rows)) * 1000
            )
            for rows, sent in (((~is_late).nonzero()[0], first), (was_late.nonzero()[0], held))
            if len(rows)
        ]


def measure(world: World, layout: Layout, seconds: float) -> dict[str, float]:
    config, secret = (
        MatchConfig("deathmatch", make_rules(_RULES), layout, world, pure_mechanics()),
        secret_from_seed(1),
    )
    parties, crowd = dict.fromkeys(range(PLAYERS), ""), Crowd(np.random.default_rng(1))
    takes: list[RawBlock] = []
    recorded = RecordedMatch(
        config, secret, 1, parties, lambda p: Entrant(f"Player {p}", False), takes.append
    )
    plain, header = Match(config, secret, 1, parties), recorded.header(0, {})
    writer, file = Writer(header), io.BytesIO()
    file.write(writer.opening)
    steps_s, packing_s = {plain: 0.0, recorded: 0.0}, 0.0
    for tick in range(1, ticks_in(seconds) + 2):
        batches = crowd.batches(tick)
        if tick > ticks_in(COMPARED_S):
            recorded.step(tick, batches)
        else:
            for match in (plain, recorded)[:: 1 if tick % 8 < 4 else -1]:
                before_s = time.thread_time()
                match.step(tick, batches)
                steps_s[match] += time.thread_time() - before_s
        if takes:
            before_s = time.thread_time()
            file.write(writer.pack(transcribe(takes.pop(), header.causes)))
            packing_s += time.thread_time() - before_s
    return {
        "megabytes": file.tell() / 1e6,
        "step": steps_s[recorded] / steps_s[plain],
        "packing": packing_s / seconds,
        **_time_seeking(file, layout),
        **_time_tables(file),
    }


def _time_seeking(file: io.BytesIO, layout: Layout) -> dict[str, float]:
    before_s = time.thread_time()
    replay_player = ReplayPlayer(Recording(file), layout)
    opening_s, seeks_s = time.thread_time() - before_s, []
    for time_us in np.random.default_rng(1).integers(
        replay_player.start_us, replay_player.end_us, 50
    ):
        before_s = time.thread_time()
        replay_player.seek(int(time_us))
        seeks_s.append(time.thread_time() - before_s)
    return {"opening_s": opening_s, "seek_s": max(seeks_s)}


def _time_tables(file: io.BytesIO) -> dict[str, float]:
    before_s = time.thread_time()
    data = MatchData(Recording(file))
    rows = sum(len(table["match"]) for table in (data.poses, data.events, data.players))
    read_s = time.thread_time()
    with TemporaryDirectory() as folder:
        write_tables(data, Path(folder))
        csv_s = time.thread_time() - read_s
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
    return {"rows": rows, "tables_s": read_s - before_s, "csv_s": csv_s, "csv_mb": size / 1e6}


def main() -> None:
    found = on_map("island", measure, seconds=SECONDS)
    print(f"{PLAYERS} players for {SECONDS} s: {found['megabytes']:.2f} MB")
    print(f"A match's step, recorded against not: {found['step']:.3f}")
    print(f"Packing, on the recorder's thread: {found['packing']:.1%} of a core")
    print(f"Opening: {found['opening_s']:.2f} s. Slowest of 50 seeks: {found['seek_s']:.3f} s")
    print(f"Reading {found['rows']:,.0f} rows as tables: {found['tables_s']:.2f} s")
    print(f"Writing them as {found['csv_mb']:.0f} MB of CSV: {found['csv_s']:.2f} s")
