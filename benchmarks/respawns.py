"""Compares three ways of choosing a spawn point, in bot deathmatches on the real maps.

Every choice is judged by the benchmark's own rays, from every enemy in range. Spawn protection is
off, so that early deaths show the choice alone. A match's opening spawns are not counted.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.bot_match import play
from benchmarks.on_map import on_map
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import ticks_in
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.respawn import PureRespawner
from constrictor.shared import body_size
from constrictor.shared.events import Casualty, Spawned
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import Floats, Mask, length
from constrictor_kit.spawns import OCCUPIED_M, SpawnChoice, Surroundings

CASES = (("arena", 12, 150), ("island", 60, 100))
"""The map, the bots and the seconds."""
EARLY_TICKS = ticks_in(3)
_SIGHT_M = make_rules().server.sight_m
_HEAD_M, _BODY_M = (
    body_size.STANDING_HEIGHT_M - body_size.EYES_BELOW_TOP_M,
    body_size.STANDING_HEIGHT_M / 2,
)
_HEAD_AND_BODY = np.array([(0, _HEAD_M, 0), (0, _BODY_M, 0)])
_LIMBS = np.array([(0, 0.4, 0), (0.3, 1.3, 0), (-0.3, 1.3, 0), (0, 1.3, 0.3), (0, 1.3, -0.3)])


def _gaps_m(points: Floats, others: Floats) -> Floats:
    gaps_m: Floats = length(points[:, None] - others).min(axis=1, initial=np.inf)
    return gaps_m


def choose_at_random(
    points: Floats, around: Surroundings, random: np.random.Generator
) -> SpawnChoice | None:
    rows = np.flatnonzero(_gaps_m(points, around.occupied) > OCCUPIED_M)
    if not len(rows):
        return None
    row = int(random.choice(rows))
    return SpawnChoice(row, points[row], seen=False)


def choose_farthest(
    points: Floats, around: Surroundings, random: np.random.Generator
) -> SpawnChoice | None:
    """Take the point farthest from the enemies' centre of mass, seen or not."""
    rows = np.flatnonzero(_gaps_m(points, around.occupied) > OCCUPIED_M)
    if not len(rows) or not len(around.enemy_feet):
        return choose_at_random(points, around, random)
    row = int(rows[length(points[rows] - around.enemy_feet.mean(axis=0)).argmax()])
    return SpawnChoice(row, points[row], seen=False)


CHOOSERS = {"random": choose_at_random, "farthest": choose_farthest, "ours": None}


def _are_seen(points: Floats, parts: Floats, around: Surroundings) -> Mask:
    rows, enemies = (length(points[:, None] - around.enemy_feet) <= _SIGHT_M).nonzero()
    seen = np.zeros(len(points), bool)
    for part in parts:
        clear = around.world.are_clear(around.enemy_eyes[enemies], points[rows] + part)
        seen[rows[clear]] = True
    return seen


def judge(world: World, layout: Layout, chooser: str, bots: int, seconds: float) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    uses: Counter[bytes] = Counter()
    spawn_ticks: dict[int, int] = {}
    opened = False

    rules = make_rules({"deathmatch": {"score_limit": 9999}, "respawn": {"protection_s": 0}})

    def count(choice: SpawnChoice, points: Floats, around: Surroundings) -> None:
        uses[choice.position.tobytes()] += 1
        seen = bool(_are_seen(choice.position[None], _HEAD_AND_BODY, around)[0])
        counts["seen"] += seen
        counts["glimpsed"] += seen or bool(_are_seen(choice.position[None], _LIMBS, around)[0])
        if seen:
            free = _gaps_m(points, around.occupied) > OCCUPIED_M
            free &= _gaps_m(points, around.enemy_feet) >= rules.respawn.enemy_distance_m
            counts["needless"] += not _are_seen(points[free], _HEAD_AND_BODY, around).all()

    class JudgedRespawner(PureRespawner):
        def choose(
            self, points: Floats, around: Surroundings, random: np.random.Generator
        ) -> SpawnChoice | None:
            if rival := CHOOSERS[chooser]:
                choice = rival(points, around, random)
            else:
                choice = super().choose(points, around, random)
            if choice is not None and opened:
                count(choice, points, around)
            return choice

    mechanics = replace(pure_mechanics(), respawner_for=JudgedRespawner)
    config = MatchConfig("deathmatch", rules, layout, world, mechanics)
    for host in play(config, 1, bots, seconds):
        assert host.match
        state = host.match.state
        for event in host.journal:
            if isinstance(event, Spawned) and opened:
                spawn_ticks[event.player] = state.tick
            elif isinstance(event, Casualty) and event.player in spawn_ticks:
                counts["early"] += state.tick - spawn_ticks[event.player] <= EARLY_TICKS
        opened = opened or bool(state.deaths.any())
    shares = {key: counts[key] / uses.total() for key in ("seen", "glimpsed", "early")}
    shares["likeliest"] = max(uses.values()) / uses.total()
    return {"spawns": uses.total(), "shares": list(shares.values()), "needless": counts["needless"]}


def main() -> None:
    titles = "Seen | Seen, limbs too | Dead within 3 s | Likeliest point | Seen needlessly"
    print(f"| Map | Choice | Respawns | {titles} |\n{'|---' * 8}|")
    for name, bots, seconds in CASES:
        for chooser in CHOOSERS:
            row = on_map(name, judge, chooser=chooser, bots=bots, seconds=seconds)
            shares = " | ".join(f"{share:.1%}" for share in row["shares"])
            figures = f"{row['spawns']} | {shares} | {row['needless']}"
            print(f"| {name} | {chooser} | {figures} |", flush=True)
