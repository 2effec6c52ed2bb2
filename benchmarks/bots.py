"""Measures bots in seeded royale matches on the island, and in duels between skill levels.

Being stuck is judged from outside, by what bodies do and not by what bots believe. A second on foot
is stuck if it lies in a span with no deed in which the bot stayed put: 4 s within 1.5 m, which
catches pushing at a wall, or 15 s within 6 m, which catches dithering. A deed is attacking, being
hurt by someone, picking up, healing, reviving, or crouching in wait. Waiting is reported too.
"""

from collections import Counter
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks import pacing
from benchmarks.bot_match import play
from benchmarks.on_map import on_map
from constrictor.config.rules_file import make_rules
from constrictor.core.ticks import TICK_S, TICKS_PER_SECOND
from constrictor.match.match import MatchConfig
from constrictor.match.mechanics import pure_mechanics
from constrictor.shared import body
from constrictor.shared.events import Casualty, Damaged, ItemMoved, Shots
from constrictor.world.layout import Layout
from constrictor.world.queries import World
from constrictor_kit.arrays import Floats, Mask, length

MATCHES, BOTS, DUELS = 20, 24, 40
SPANS = ((4, 1.5), (15, 6.0))
"""Seconds, and the metres within which a bot is staying put."""
_DUELLISTS = {"easy": 0, "normal": 1, "hard": 2}
"""Their slots when `bot_skill` is "mixed"."""


def stuck_seconds(places: Floats, idle: Mask) -> Mask:
    """Take a (seconds, bots, 3) track, and when each was on foot and did no deed."""
    stuck = np.zeros_like(idle)
    for seconds, radius_m in SPANS:
        if len(places) > seconds:
            spans = np.moveaxis(sliding_window_view(places, seconds + 1, axis=0), -1, 0)
            still = (length(spans - spans[0]) < radius_m).all(axis=0)
            still &= sliding_window_view(idle, seconds + 1, axis=0).all(axis=-1)
            for offset in range(1, seconds + 1):
                stuck[offset : offset + len(spans[0])] |= still
    return stuck


def royale(world: World, layout: Layout, seeds: list[int]) -> list[dict[str, Any]]:
    return [
        _royale(MatchConfig("royale", make_rules(), layout, world, pure_mechanics()), seed)
        for seed in seeds
    ]


def _royale(config: MatchConfig, seed: int) -> dict[str, Any]:
    causes: Counter[str] = Counter()
    places, on_foot, busy, waiting = [], [], [], []
    deeds, pace = np.zeros(BOTS, bool), pacing.Pacing(BOTS)
    for host in play(config, seed, BOTS):
        assert host.match
        state, result = host.match.state, host.match.result
        pace.watch(host.journal, state)
        for event in host.journal:
            if isinstance(event, Casualty):
                causes[event.cause] += 1
            elif isinstance(event, Shots):
                deeds[event.players] = True
            elif isinstance(event, ItemMoved | Damaged):
                deeds[event.player] |= isinstance(event, ItemMoved) or event.by is not None
        if state.tick % TICKS_PER_SECOND == 0:
            bots = state.bodies[:BOTS].copy()
            places.append(bots["position"])
            on_foot.append(bots["stance"] == body.ON_FOOT)
            busy.append(deeds | (bots["task"] == body.HEALING) | (bots["revive_ticks"] > 0))
            waiting.append(bots["crouched"] & on_foot[-1] & ~busy[-1])
            deeds[:] = False
    idle = np.array(on_foot) & ~np.array(busy) & ~np.array(waiting)
    return {
        "ended": result is not None,
        "minutes": (state.tick - state.start_tick) * TICK_S / 60,
        "on_foot_s": int(np.sum(on_foot)),
        "waiting_s": int(np.sum(waiting)),
        "stuck_s": int(stuck_seconds(np.array(places), idle).sum()),
        "causes": causes,
        **pace.result(state, result.winners if result else ()),
    }


def duels(world: World, layout: Layout, stronger: str, weaker: str, count: int) -> int:
    """Count the stronger's wins. One kill wins; each weapon is used in turn; a draw is no win."""
    wins, weapons = 0, list(make_rules().weapons)
    (absent,) = (slot for name, slot in _DUELLISTS.items() if name not in (stronger, weaker))
    for seed in range(count):
        duel = {"score_limit": 1, "loadout": [weapons[seed % len(weapons)]]}
        rules = make_rules({"deathmatch": duel, "loot": {"filled_share": 0}})
        for host in play(
            MatchConfig("deathmatch", rules, layout, world, pure_mechanics()), seed, len(_DUELLISTS)
        ):
            assert host.match
            host.match.leave(absent)
            result = host.match.result
        wins += result is not None and result.winners == (_DUELLISTS[stronger],)
    return wins


def print_royales(matches: list[dict[str, Any]]) -> None:
    minutes = np.array([match["minutes"] for match in matches])
    on_foot_s, causes = sum(match["on_foot_s"] for match in matches), Counter[str]()
    print("| Figure | Measured |\n|---|---|")
    print(f"| Matches that ended | {sum(match['ended'] for match in matches)} of {len(matches)} |")
    spread = " / ".join(f"{value:.1f}" for value in np.percentile(minutes, (0, 50, 100)))
    print(f"| Minutes: least / median / most | {spread} |")
    print(f"| Matches of 5 to 10 minutes | {((minutes >= 5) & (minutes <= 10)).sum()} |")
    for title, key in (("stuck", "stuck_s"), ("crouched in wait", "waiting_s")):
        print(f"| Time on foot spent {title} | {sum(m[key] for m in matches) / on_foot_s:.2%} |")
    for match in matches:
        causes.update(match["causes"])
    for title, value in pacing.rows(matches, make_rules()):
        print(f"| {title} | {value} |")
    for cause in ("zone", "fall"):
        print(f"| Deaths: {cause} | {causes[cause] / causes.total():.1%} |", flush=True)


def main() -> None:
    print_royales(on_map("island", royale, seeds=list(range(MATCHES))))
    for stronger, weaker in (("hard", "easy"), ("hard", "normal"), ("normal", "easy")):
        wins = on_map("arena", duels, stronger=stronger, weaker=weaker, count=DUELS)
        print(f"| Duels: {stronger} beats {weaker} | {wins} of {DUELS} |", flush=True)
