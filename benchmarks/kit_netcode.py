"""The kit's netcode nodes, with a player scripted in Python and the same one in GDScript.

`python -m benchmarks.kit_netcode [PART ...] [--seconds N]` runs some parts, or shortens them.
"""

import json
import secrets
import statistics
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks import processes
from benchmarks.kit.plan import STOCK, Plan
from benchmarks.lossy_proxy import LossyProxy
from benchmarks.on_map import RESULT
from constrictor_kit.bad_link import BAD_LINK

Figures = dict[str, Any]
LANGUAGES = "Python", "GDScript"
ROUNDS = 3
TICKS_PER_S_MIN = 59
LOAD_FPS_MIN = 50
"""A slower load makes up its ticks in bursts, which is not how clients send."""
COST_TARGETS = {8: ("1.5x", "1x"), 32: ("1.25x", "0.8x")}
BYTES_TARGETS = {8: ("0.5x", "0.25x"), 32: ("0.25x", "0.1x")}
_REFUSED = "Refused: a process fell behind"
_SCENE = "kit/harness.tscn"


class Guest(NamedTuple):
    """One process."""

    pilot: str
    """A class of kit/pilots.py."""
    has_bad_link: bool = False
    clients: int = 1


class TableRow(NamedTuple):
    figure: str
    must: str
    aim: str
    cells: Sequence[str]
    """One for each language."""


def play(plan: Plan, *guests: Guest) -> list[Figures]:
    """Return the server's figures, and then each guest's."""
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder, slot = Path(name), 0

        def start(*arguments: object) -> processes.Process:
            process = processes.scene(folder, _SCENE, json.dumps(plan), *arguments)
            process.may_report_errors = any(guest.pilot == "Forger" for guest in guests)
            return stack.enter_context(process)

        def port_for(guest: Guest) -> int:
            if not guest.has_bad_link:
                return server.port()
            proxy = stack.enter_context(LossyProxy(server.port(), BAD_LINK, secrets.randbits(32)))
            return int(proxy.address.rpartition(":")[2])

        started = [server := start("serve")]
        for guest in guests:
            ports = [port_for(guest) for _ in range(guest.clients)]
            started.append(start(guest.pilot, slot, *ports))
            slot += guest.clients
        found = (each.wait_for(f"^{RESULT}(.*)\n", plan.seconds + 120) for each in started)
        results = [json.loads(line[1]) for line in found]
        if results[0]["clients_left"] != plan.players:
            raise RuntimeError(f"clients were lost:\n{server.output[-2000:]}")
        results[0]["errors"] = server.output.count("ERROR:") + server.output.count("WARNING:")
        return results


def _in_each_language(
    level: str, referee: str, seconds: float, *guests: Guest, at_once: bool = False
) -> list[list[Figures]]:
    plans = [Plan(language, level, referee, len(guests), seconds) for language in LANGUAGES]
    with ThreadPoolExecutor(len(plans) if at_once else 1) as pool:
        return list(pool.map(lambda plan: play(plan, *guests), plans))


def keys(seconds: float = 8) -> Iterator[TableRow]:
    guests = Guest("KeyPresser"), Guest("KeyPresser", True)
    runs = _in_each_language("flat", "nothing", seconds, *guests, at_once=True)
    for at, link in enumerate(("clean", "bad"), 1):
        cells = [f"{run[at]['ticks_late']} (worst of {run[at]['presses']})" for run in runs]
        yield TableRow(f"Ticks from a key to one's own motion, {link} link", "0", "", cells)


def corrections(seconds: float = 60) -> Iterator[TableRow]:
    guests = Guest("Jumper"), Guest("Jumper", True)
    runs = _in_each_language("hills", "nothing", seconds, *guests, at_once=True)
    for at, link, must in ((1, "clean", "0"), (2, "bad", "5")):
        cells = [str(run[at]["corrections"]) for run in runs]
        yield TableRow(f"Corrections in {seconds:g} s, {link} link", must, "0", cells)


def shots(seconds: float = 45) -> Iterator[TableRow]:
    guests = (Guest(pilot, True) for pilot in ("Sidestepper", "Shooter", "SidesteppingShooter"))
    runs = _in_each_language("flat", "hits", seconds, *guests)
    for slot, shooter in ((1, "standing"), (2, "dodging too")):
        counts = ((run[0]["head_hits"][slot], run[1 + slot]["shots"]) for run in runs)
        cells = [f"{hits / fired:.2%} of {fired:,}" for hits, fired in counts]
        yield TableRow(
            f"Shots that hit the drawn head, the shooter {shooter}", "99%", "99.9%", cells
        )


def smoothness(seconds: float = 45) -> Iterator[TableRow]:
    guests = Guest("WatchingRunner", True), Guest("Watcher", True)
    runs = _in_each_language("flat", "nothing", seconds, *guests)
    for at, viewer in ((2, "another player"), (1, "the runner")):
        cells = [f"{run[at]['uneven']:.2%} at {run[at]['frames_per_s']:.0f} fps" for run in runs]
        yield TableRow(f"Frames over 20% off speed, seen by {viewer}", "1%", "0.1%", cells)
        cells = [f"{run[at]['uneven_by_wall']:.2%}" for run in runs]
        yield TableRow("The same, by the wall clock", "", "", cells)


def cheats(seconds: float = 20) -> Iterator[TableRow]:
    guests = Guest("SpeedCheat"), Guest("Forger"), Guest("Runner")
    runs = _in_each_language("flat", "gains", seconds, *guests, at_once=True)
    cases = ("ticks twice as fast", "0.5 s"), ("wrong types and values", "0.5 s"), ("honesty", "")
    for slot, (case, must) in enumerate(cases):
        cells = [
            f"{server['best_s'][slot]:.2f} s ({server['net_s'][slot]:+.2f} s)"
            for server, *_ in runs
        ]
        yield TableRow(f"Gain from {case}: best stretch (all {seconds:g} s)", must, "", cells)
    yield TableRow("Errors on that server", "0", "", [str(run[0]["errors"]) for run in runs])


def cost(seconds: float = 8) -> Iterator[TableRow]:
    """A shared computer's speed drifts, so the servers take turns, and each round has a ratio."""
    for players in COST_TARGETS:
        rounds = [
            {each: _under_load(each, players, seconds) for each in (STOCK, *LANGUAGES)}
            for _ in range(ROUNDS)
        ]
        for figure, key, unit, targets in (
            ("Server CPU", "cpu_ms", "ms a tick", COST_TARGETS),
            ("Bytes to a client", "down_kb_per_s", "kB/s", BYTES_TARGETS),
        ):
            pairs = ([(turn[each], turn[STOCK]) for turn in rounds] for each in LANGUAGES)
            cells = [_against_stock(each, key, unit) for each in pairs]
            yield TableRow(f"{figure} against stock, {players} players", *targets[players], cells)


def bad_link_bytes(seconds: float = 8) -> Iterator[TableRow]:
    for players in BYTES_TARGETS:
        runs = [_under_load(language, players, seconds, True) for language in LANGUAGES]
        cells = [f"{run['down_kb_per_s']:.2f} kB/s" if run else _REFUSED for run in runs]
        yield TableRow(f"Bytes to a client, {players} players on the bad link", "", "", cells)


def _under_load(
    language: str, players: int, seconds: float, has_bad_link: bool = False
) -> Figures | None:
    """Return None if the server or the load fell behind."""
    plan = Plan(language, "hills", "cost", players, seconds)
    server, load = play(plan, Guest("Wanderer", has_bad_link, players))
    print(
        f"  {language}, {players} players: {server['cpu_ms']:.2f} ms a tick,",
        f"{server['down_kb_per_s']:.2f} kB/s down, {server['up_kb_per_s']:.2f} up,",
        f"{server['ticks_per_s']:.1f} ticks a second. The load: {load['ticks_per_s']:.1f} ticks",
        f"and {load['frames_per_s']:.0f} frames a second, {load.get('corrections', 0)} corrections",
        file=sys.stderr,
    )
    has_kept_up = min(server["ticks_per_s"], load["ticks_per_s"]) >= TICKS_PER_S_MIN
    return server if has_kept_up and load["frames_per_s"] >= LOAD_FPS_MIN else None


def _against_stock(
    rounds: Sequence[tuple[Figures | None, Figures | None]], key: str, unit: str
) -> str:
    pairs = [(we[key], they[key]) for we, they in rounds if we and they]
    if 2 * len(pairs) <= len(rounds):
        return _REFUSED
    ratios = [we / they for we, they in pairs]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return f"{statistics.median(ratios):.2f}x ({spread}): {ours:.2f} against {theirs:.2f} {unit}"


PARTS: dict[str, Callable[..., Iterator[TableRow]]] = {
    part.__name__: part
    for part in (keys, corrections, shots, smoothness, cheats, cost, bad_link_bytes)
}


def main(names: Sequence[str] = (), seconds: float | None = None) -> None:
    rows: list[TableRow] = []
    for name in names or PARTS:
        print(f"Measuring {name}", file=sys.stderr)
        rows += PARTS[name](seconds) if seconds else PARTS[name]()
    print(f"\n| Figure | Must | Aim | {' | '.join(LANGUAGES)} |\n{'|---' * (3 + len(LANGUAGES))}|")
    for figure, must, aim, cells in rows:
        print(f"| {' | '.join((figure, must, aim, *cells))} |")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, help="how long each run measures")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {unknown.pop()!r}. Choose from: {', '.join(PARTS)}")
    main(options.parts, options.seconds)
