"""Twenty minutes of short matches, with 100 clients that join, leave and are killed."""

import itertools
import re
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import processes
from benchmarks.processes import Process, read_log

MINUTES = 20
GROUPS, CLIENTS_PER_GROUP = 5, 20
_TURNOVER_S = 15
_RULES = {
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


def _resident_mb(process: Process) -> float:
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024 / 1e6


def main() -> None:
    """A fifth of the clients is replaced at a time: it quits, or every other time is killed."""
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder, memory_mb = Path(name), []
        flags = [*processes.server_flags(folder, _RULES), "--log", folder / "log.jsonl"]
        server = stack.enter_context(processes.game(folder, *flags))
        load = ["swarm", f"127.0.0.1:{server.port()}", "--clients", CLIENTS_PER_GROUP]

        def start_group() -> Process:
            return stack.enter_context(processes.game(folder, *load, "--seconds", 3600))

        groups, until_s = [start_group() for _ in range(GROUPS)], time.monotonic() + MINUTES * 60
        for turn in itertools.takewhile(lambda _: time.monotonic() < until_s, itertools.count()):
            time.sleep(_TURNOVER_S)
            # Newcomers first: one that got a killed client's port would get its packets too.
            groups.append(start_group())
            groups[-1].wait_for("^All ")
            leaving = groups.pop(0).popen
            leaving.kill() if turn % 2 else leaving.terminate()
            memory_mb.append(_resident_mb(server))
        server.popen.terminate()
        code = server.popen.wait(30)
        events = ("match_end", "join", "leave", "death")
        counts = [len(read_log(folder / "log.jsonl", event)) for event in events]
    quarters = [f"{memory_mb[len(memory_mb) * part // 4 - 1]:.0f}" for part in range(1, 5)]
    print("| Minutes | Matches | Joins | Leaves | Deaths | MB after each quarter | Exit code |")
    print("|---|---|---|---|---|---|---|")
    print(f"| {MINUTES} | {' | '.join(map(str, counts))} | {', '.join(quarters)} | {code} |")
