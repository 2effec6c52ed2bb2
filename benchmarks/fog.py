"""Judges fog of war in bot matches on the real maps, by separate and exhaustive rays.

Every third tick, every ordered pair of enemies in range is tested from the viewer's eyes to the
other's head, chest and knees. An appearance is late if the other was not being sent by then.

Bots have no latency. The rows with a round trip judge the same matches as a client would see them:
its own eyes are where they are now, the others are a round trip and an interpolation delay behind,
and it has only what the server knew to send a round trip ago.
"""

from collections import Counter, deque
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.bot_match import play
from benchmarks.fog_ceiling import can_be_withheld
from benchmarks.on_map import on_map
from constrictor.config.rules_file import make_rules
from constrictor.core.arrays import Records
from constrictor.core.ticks import ticks_in
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.match.state import State
from constrictor.shared import body, smoke
from constrictor.world.layout import Layout
from constrictor_kit.arrays import UP, Mask, length

if TYPE_CHECKING:
    from scripts.maps.map_world import MapWorld

CASES = (
    ("island", "royale", 24, 300, 0.0),
    ("island", "royale", 100, 90, 0.0),
    ("arena", "deathmatch", 16, 90, 0.0),
    ("island", "royale", 24, 300, 0.05),
    ("island", "royale", 100, 90, 0.05),
    ("arena", "deathmatch", 16, 90, 0.05),
    ("island", "royale", 24, 300, 0.2),
    ("island", "royale", 100, 90, 0.2),
    ("arena", "deathmatch", 16, 90, 0.2),
    ("arena", "deathmatch", 16, 90, 0.45),
)
_EVERY_TICKS = 3
_INTERPOLATION_TICKS = 4
_SEARCH_EVERY_TICKS, _SEARCHED_MAX = 60, 40
_SECOND = ticks_in(1)


def _truth(state: State, viewers: Records, others: Records) -> tuple[Mask, Mask]:
    """Return which ordered pairs are enemies in range, and which of those are in sight."""
    teams, feet = state.teams[: len(viewers)], others["position"].astype(np.float64)
    pairs = body.is_present(viewers)[:, None] & body.is_present(others) & (teams[:, None] != teams)
    pairs &= length(viewers["position"][:, None] - feet) <= state.rules.server.sight_m
    eyes, visible = body.eyes(viewers), np.zeros_like(pairs)
    sight = smoke.sight(state.world, state.entities.values(), state.now_us)
    for part in (body.eyes(others), body.chests(others), feet + UP * 0.5):
        rows, columns = (pairs & ~visible).nonzero()
        visible[rows, columns] = sight.are_clear(eyes[rows], part[columns])
    return pairs, visible


def judge(
    world: "MapWorld", layout: Layout, mode: str, bots: int, seconds: float, round_trip_s: float
) -> dict[str, int]:
    counts, random = Counter[str](), np.random.default_rng(0)
    hidden_for, paired_for = np.zeros((2, bots, bots), int)
    lag = ticks_in(round_trip_s)
    past_known: deque[Mask] = deque(maxlen=1 + lag)
    past_bodies: deque[Records] = deque(maxlen=1 + lag + _INTERPOLATION_TICKS * (lag > 0))
    rules = make_rules({"deathmatch": {"score_limit": 9999}})
    rays = world.sight_rays()
    config = MatchConfig(mode, rules, layout, world, pure_mechanics(), rays)
    for host in play(config, 2, bots, seconds, bot_latency_s=round_trip_s):
        assert host.match and host.replicator
        state, sight = host.match.state, host.replicator.sight
        past_known.append(sight.known(state, np.arange(bots))[:, :bots])
        past_bodies.append(state.bodies[:bots].copy())
        counts.update(rays=sight.rays_cast, ticks=1)
        counts["rays_max"] = max(counts["rays_max"], sight.rays_cast)
        if state.tick % _EVERY_TICKS:
            continue
        pairs, visible = _truth(state, past_bodies[-1], past_bodies[0])
        # Nothing could be sent ahead of someone who has only just spawned or left the plane.
        present = body.is_present(past_bodies[-1])
        paired_for = (paired_for + _EVERY_TICKS) * (present[:, None] & present)
        appeared = visible & (hidden_for > 0) & (paired_for > _SECOND // 2)
        counts["appearances"] += int(appeared.sum())
        counts["late"] += int((appeared & ~past_known[0]).sum())
        hidden_for = (hidden_for + _EVERY_TICKS) * ~visible
        long_hidden = pairs & (np.minimum(hidden_for, paired_for) > _SECOND)
        counts["hidden"] += int(long_hidden.sum())
        counts["withheld"] += int((long_hidden & ~past_known[-1]).sum())
        if state.tick % _SEARCH_EVERY_TICKS == 0 and round_trip_s and long_hidden.any():
            viewers, others = random.permutation(np.argwhere(long_hidden))[:_SEARCHED_MAX].T
            safe = can_be_withheld(
                rays, state.bodies, viewers, others, rules.movement, round_trip_s
            )
            counts["searched"] += int(long_hidden.sum())
            counts["safe"] += round(safe.mean() * long_hidden.sum())
    return dict(counts)


def main() -> None:
    print(
        "| Map | Mode | Bots | Round trip | Withheld | Ceiling | Late | Rays a tick, mean / most |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, mode, bots, seconds, round_trip_s in CASES:
        n = on_map(name, judge, mode=mode, bots=bots, seconds=seconds, round_trip_s=round_trip_s)
        late = f"{n['late'] / n['appearances']:.2%} of {n['appearances']:,}"
        rays = f"{n['rays'] / n['ticks']:.0f} / {n['rays_max']}"
        case = f"{name} | {mode} | {bots} | {round_trip_s * 1000:.0f} ms"
        ceiling = f"{n['safe'] / n['searched']:.1%}" if round_trip_s else ""
        shares = f"{n['withheld'] / n['hidden']:.1%} | {ceiling}"
        print(f"| {case} | {shares} | {late} | {rays} |", flush=True)
