"""Judges fog of war in bot matches on the real maps, by separate and exhaustive rays.

Every third tick, every ordered pair of enemies in range is tested from the viewer's eyes to the
other's head, chest and knees. An appearance is late if the viewer was not already being sent the
other a whole round trip earlier: that is how long a position takes to reach a client that runs
ahead of the server.
"""

from collections import Counter

import numpy as np

from benchmarks.bot_match import play
from benchmarks.on_map import on_map
from constrictor.arrays import UP, Mask, length
from constrictor.layout import Layout
from constrictor.match.match import Venue
from constrictor.match.state import State
from constrictor.play import body
from constrictor.rules_file import make_rules
from constrictor.ticks import ticks_in
from constrictor.world import World

CASES = (
    ("island", "royale", 40, 150),
    ("arena", "deathmatch", 16, 100),
    ("arena", "hill", 16, 100),
)
_EVERY_TICKS = 3
_SECOND = ticks_in(1)


def _truth(state: State, bots: int) -> tuple[Mask, Mask]:
    """Return which ordered pairs are enemies in range, and which of those are in sight."""
    bodies = state.bodies[:bots]
    present, feet = body.is_present(bodies), bodies["position"].astype(np.float64)
    pairs = present[:, None] & present & (state.teams[:bots, None] != state.teams[:bots])
    pairs &= length(feet[:, None] - feet) <= state.rules.server.sight_m
    eyes, visible = body.eyes(bodies), np.zeros_like(pairs)
    for part in (eyes, body.chests(bodies), feet + UP * 0.5):
        viewers, others = (pairs & ~visible).nonzero()
        visible[viewers, others] = state.world.are_clear(eyes[viewers], part[others])
    return pairs, visible


def judge(
    world: World,
    layout: Layout,
    mode: str,
    bots: int,
    seconds: float,
    round_trip_s: float,
    seed: int,
) -> dict[str, int]:
    counts: Counter[str] = Counter()
    players, square = np.arange(bots), (bots, bots)
    known_for, hidden_for, paired_for = (np.zeros(square, int) for _ in range(3))
    rules = make_rules({"deathmatch": {"score_limit": 9999}, "hill": {"score_limit": 9999}})
    for host in play(Venue(mode, rules, layout, world), seed, bots, seconds):
        assert host.match and host.broadcast
        host.latencies_s[:] = round_trip_s
        state, sight = host.match.state, host.broadcast.sight
        known = sight.known(state, players)[:, :bots]
        known_for = (known_for + 1) * known
        counts["rays_max"] = max(counts["rays_max"], sight.rays_cast)
        counts["rays"] += sight.rays_cast
        counts["ticks"] += 1
        if state.tick % _EVERY_TICKS:
            continue
        pairs, visible = _truth(state, bots)
        # Nothing could be sent ahead of someone who has only just spawned or jumped.
        present = body.is_present(state.bodies[:bots])
        paired_for = (paired_for + _EVERY_TICKS) * (present[:, None] & present)
        appeared = visible & (hidden_for > 0) & (paired_for > _SECOND // 2)
        counts["appearances"] += int(appeared.sum())
        counts["late"] += int((appeared & (known_for <= ticks_in(round_trip_s))).sum())
        hidden_for = (hidden_for + _EVERY_TICKS) * ~visible
        long_hidden = pairs & (np.minimum(hidden_for, paired_for) > _SECOND)
        counts["hidden"] += int(long_hidden.sum())
        counts["withheld"] += int((long_hidden & ~known).sum())
    return dict(counts)


def main() -> None:
    print("| Map | Mode | Bots | Round trip | Withheld | Late | Rays a tick, mean / most |")
    print("|---|---|---|---|---|---|---|")
    for name, mode, bots, seconds in CASES:
        for round_trip_s in (0.05, 0.2):
            options = {"mode": mode, "bots": bots, "seconds": seconds, "round_trip_s": round_trip_s}
            n = on_map(name, judge, seed=1, **options)  # type: ignore[arg-type]
            late = f"{n['late'] / n['appearances']:.2%} of {n['appearances']}"
            rays = f"{n['rays'] / n['ticks']:.0f} / {n['rays_max']}"
            figures = f"{n['withheld'] / n['hidden']:.1%} | {late} | {rays}"
            print(
                f"| {name} | {mode} | {bots} | {round_trip_s * 1000:.0f} ms | {figures} |",
                flush=True,
            )
