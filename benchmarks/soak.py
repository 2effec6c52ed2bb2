"""Twenty minutes of short matches, with 100 clients that join, leave and are killed.

The server rotates its modes and maps, records, and answers queries and RCON throughout.
"""

import itertools
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import admin_tools, processes
from benchmarks.processes import Process, read_log

MINUTES = float(os.environ.get("CONSTRICTOR_SOAK_MINUTES", 20))
ROTATION = "royale:island,deathmatch:arena,hill:arena"
GROWTH_MAX = 1.03
"""Of the last quarter's peak over the second's. The first is for warming up."""
GROUPS, CLIENTS_PER_GROUP = 5, 20
_TURNOVER_S = 15
_COMMANDS = ("status", "list", "reload", "ban 192.0.2.1 20s", "bans", "left", "say Hello")
_RULES = {
    "deathmatch": {"time_limit_s": 30, "overtime_s": 1},
    "hill": {"time_limit_s": 30, "overtime_s": 1},
    "server": {"countdown_s": 1, "results_s": 1, "reconnect_s": 5},
    "royale": {"plane": False, "loadout": ["rifle", "pistol"]},
    "zone": {
        "small_match_pace": 1,
        "phases": [
            {"radius_share": 0.5, "wait_s": 15, "shrink_s": 15, "damage_per_s": 5, "airdrop": True},
            {"radius_share": 0, "wait_s": 5, "shrink_s": 15, "damage_per_s": 40},
        ],
    },
}


class _Use(NamedTuple):
    resident_mb: float
    descriptors: int
    threads: int


def _use_of(process: Process) -> _Use:
    folder = Path(f"/proc/{process.popen.pid}")
    status = (folder / "status").read_text()
    resident_kib, threads = map(int, re.findall(r"(?:VmRSS|Threads):\s*(\d+)", status))
    return _Use(resident_kib * 1024 / 1e6, len(list((folder / "fd").iterdir())), threads)


def main() -> None:
    """A fifth of the clients is replaced at a time: it quits, or every other time is killed."""
    password = os.environ["CONSTRICTOR_RCON_PASSWORD"] = os.urandom(8).hex()
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder, uses, queries, commands = Path(name), [], 0, itertools.cycle(_COMMANDS)
        (replays := folder / "replays").mkdir()
        flags = [*processes.server_flags(folder, _RULES), "--log", folder / "log.jsonl"]
        flags += ["--rotation", ROTATION, "--query-port", 0, "--rcon-port", 0, "--state", folder]
        flags += ["--record", replays, "--record-limit", 5]
        server = stack.enter_context(processes.game(folder, *flags))
        load = ["swarm", f"127.0.0.1:{server.port()}", "--clients", CLIENTS_PER_GROUP]
        query_port, rcon_port = (
            int(server.wait_for(rf"^{what} on [\d.]+:(\d+)\n")[1]) for what in ("Queries", "RCON")
        )

        def start_group() -> Process:
            return stack.enter_context(processes.game(folder, *load, "--seconds", 3600))

        groups, until_s = [start_group() for _ in range(GROUPS)], time.monotonic() + MINUTES * 60
        for turn in itertools.takewhile(lambda _: time.monotonic() < until_s, itertools.count()):
            for _ in range(_TURNOVER_S):
                time.sleep(1)
                queries += admin_tools.query(query_port)
                admin_tools.command(rcon_port, password, next(commands))
                uses.append(_use_of(server))
            # Newcomers first: one that got a killed client's port would get its packets too.
            groups.append(start_group())
            groups[-1].wait_for("^All ")
            leaving = groups.pop(0).popen
            leaving.kill() if turn % 2 else leaving.terminate()
        admin_tools.command(rcon_port, password, "stop")
        code = server.popen.wait(30)
        events = ("match_end", "join", "leave", "death")
        counts = [len(read_log(folder / "log.jsonl", event)) for event in events]
        faults = re.findall(r"^(?:constrictor: |Traceback|\S+ Not played).*", server.output, re.M)
    quarters = [uses[len(uses) * part // 4 : len(uses) * (part + 1) // 4] for part in range(4)]
    peaks = [_Use(*map(max, zip(*quarter, strict=True))) for quarter in quarters]
    print("| Minutes | Matches | Joins | Leaves | Deaths | Queries | RCON commands |")
    print("|---|---|---|---|---|---|---|")
    print(f"| {MINUTES:g} | {' | '.join(map(str, counts))} | {queries} | {len(uses)} |\n")
    print("| Peak in each quarter | MB | Descriptors | Threads |\n|---|---|---|---|")
    for number, (resident_mb, descriptors, threads) in enumerate(peaks, start=1):
        print(f"| {number} | {resident_mb:.0f} | {descriptors} | {threads} |")
    if code or faults:
        raise SystemExit(f"The server exited with {code}, and reported {faults[:5]}.")
    if peaks[3].resident_mb > GROWTH_MAX * peaks[1].resident_mb:
        raise SystemExit("The server's memory grew.")
