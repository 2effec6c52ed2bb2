"""Sends crowds on random walks over the real maps, and checks them against the geometry.

Walkers start beside loot, on open ground and in the sky over both. They walk, sprint, slide, jump,
mantle and swim at random, and launch pads throw them. Each tick is checked, and every few seconds
each walker's place is tested for being a trap: copies of it try every direction, with and without
jumping and crouching.
"""

from collections import Counter
from typing import Any

import numpy as np

from benchmarks.on_map import on_map
from constrictor.config.rules import Movement
from constrictor.config.rules_file import make_rules
from constrictor.core.arrays import FLAT, Records
from constrictor.core.ticks import TICK_S, ticks_in
from constrictor.shared import body, body_size, volumes
from constrictor.shared.commands import COMMAND, CROUCH, JUMP, SPRINT, STICK_MAX, TURN
from constrictor.shared.mover import Course, move
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import UP, Floats, Mask, length

CASES = (("island", 200, 20, 6), ("arena", 200, 20, 2))
"""The map, the walkers, the seconds of each walk, and the number of walks."""
FAULTS = ("passed through", "sank in", "fell out", "trapped")
MOVES = ("slides", "mantles", "launches")
SUNK_M = 0.05
ESCAPE_M = 3.0
_WHIM_TICKS = 12
_TRAP_TEST_TICKS = ticks_in(4)
_GAITS = (0, SPRINT, SPRINT, CROUCH, JUMP, SPRINT | JUMP, SPRINT | JUMP, CROUCH | JUMP)


def _starters(layout: Layout, count: int, random: np.random.Generator) -> Records:
    """Half start by loot, where geometry is densest. A third of all come down by parachute."""
    ground = layout.ground.points()
    places = random.choice(ground, count)
    places[::2] = random.choice(layout.loot, len(places[::2]))
    shore = ground[ground[:, 1] <= np.quantile(ground[:, 1], 0.005)]
    places[1::10] = random.choice(shore, len(places[1::10]))
    bodies = np.zeros(count, body.BODY)
    bodies["stance"] = body.ON_FOOT
    bodies["stance"][::3], places[::3, 1] = body.SKYDIVING, layout.top_m + 2
    bodies["position"] = places
    return bodies


def faults_between(
    before: Records, after: Records, world: World, lowest_m: float
) -> dict[str, Mask]:
    start, feet = (bodies["position"].astype(np.float64) for bodies in (before, after))
    waist = UP * (body_size.STEP_M + body_size.CROUCHING_HEIGHT_M) / 2
    heights_m = body.heights_m(after["crouched"])
    centres = feet + UP * (heights_m[:, None] + body_size.STEP_M) / 2
    depth_m = world.touch_capsules(
        centres, heights_m - body_size.STEP_M, body_size.RADIUS_M
    ).depth_m
    return {
        "passed through": ~world.are_clear(start + waist, feet + waist),
        "sank in": depth_m > SUNK_M,
        "fell out": ~(feet[:, 1] > lowest_m),
    }


def is_trapped(one: Records, terrain: Course, rules: Movement) -> bool:
    """Tell whether no direction and gait gets this one body `ESCAPE_M` away within 3 s."""
    gaits = np.repeat([SPRINT, SPRINT | JUMP, CROUCH, CROUCH | JUMP], 12)
    copies, commands = np.repeat(one, len(gaits)), np.zeros(len(gaits), COMMAND)
    commands["yaw"], commands["forward"] = np.arange(len(gaits)) % 12 * (TURN // 12), STICK_MAX
    commands["buttons"] = gaits
    for _ in range(ticks_in(3)):
        move(copies, commands, terrain, rules)
        if length(copies["position"] - one["position"]).max() > ESCAPE_M:
            return False
    return True


def walk(world: World, layout: Layout, walkers: int, seconds: float, seed: int) -> dict[str, Any]:
    """Return how long was spent in each way of moving, and where each kind of fault happened."""
    random, rules = np.random.default_rng(seed), make_rules().movement
    terrain = Course.of(world, layout)
    bodies, commands = _starters(layout, walkers, random), np.zeros(walkers, COMMAND)
    commands["forward"], commands["yaw"] = STICK_MAX, random.integers(TURN, size=walkers)
    commands["pitch"] = -TURN // 5
    lowest_m = layout.ground.points()[:, 1].min() - 2 * body_size.SWIM_DEPTH_M
    found: dict[str, dict[int, list[float]]] = {fault: {} for fault in FAULTS}
    ticks: Counter[str] = Counter()
    moves = dict.fromkeys(MOVES, 0)
    anchors: Floats = bodies["position"].copy()
    roamed = np.zeros(walkers, bool)
    for tick in range(1, ticks_in(seconds) + 1):
        in_sky = body.is_dropping(bodies["stance"])
        if tick % _WHIM_TICKS == 0:
            # Those in the sky spin, and so come down on what they started over.
            turning = in_sky | (random.random(walkers) < 0.2)
            commands["yaw"][turning] = random.integers(TURN, size=turning.sum())
            commands["buttons"] = random.choice(_GAITS, walkers) * ~in_sky
        before = bodies.copy()
        volumes.launch(bodies, move(bodies, commands, terrain, rules), terrain.launch_volumes)
        moves["slides"] += int((bodies["slide_ticks"] > before["slide_ticks"]).sum())
        moves["mantles"] += int((bodies["task"] > before["task"]).sum())
        moves["launches"] += int((bodies["launched"] & ~before["launched"]).sum())
        bodies["buttons"] = commands["buttons"]
        faults = faults_between(before, bodies, world, lowest_m)
        roamed |= length((bodies["position"] - anchors) * FLAT) > ESCAPE_M
        if tick % _TRAP_TEST_TICKS == 0:
            faults["trapped"] = ~roamed & ~in_sky
            for row in faults["trapped"].nonzero()[0].tolist():
                faults["trapped"][row] = is_trapped(bodies[row : row + 1], terrain, rules)
            anchors, roamed[:] = bodies["position"].copy(), False
        for fault, rows in faults.items():
            for row in rows.nonzero()[0].tolist():
                found[fault].setdefault(row, bodies["position"][row].tolist())
        ticks.update(all=walkers, sky=int(in_sky.sum()), water=int(bodies["swimming"].sum()))
    spent = {f"{way}_s": count * TICK_S for way, count in ticks.items()}
    return spent | moves | {fault: list(places.values()) for fault, places in found.items()}


def main() -> None:
    titles = " | ".join(map(str.capitalize, (" / ".join(MOVES), *FAULTS)))
    print(f"| Map | Minutes: all / sky / water | {titles} |")
    print("|---" * (3 + len(FAULTS)) + "|")
    notes = []
    for name, walkers, seconds, count in CASES:
        walks = [on_map(name, walk, walkers=walkers, seconds=seconds, seed=n) for n in range(count)]
        spent = (sum(one[f"{way}_s"] for one in walks) / 60 for way in ("all", "sky", "water"))
        found = {fault: [place for one in walks for place in one[fault]] for fault in FAULTS}
        counts = " | ".join(str(len(places)) for places in found.values())
        made = " / ".join(str(sum(one[kind] for one in walks)) for kind in MOVES)
        print(
            f"| {name} | {' / '.join(f'{m:.0f}' for m in spent)} | {made} | {counts} |", flush=True
        )
        for fault, places in found.items():
            notes += [f"{name}: {fault} at {np.round(place, 2).tolist()}" for place in places[:5]]
    for note in notes:
        print(note)
