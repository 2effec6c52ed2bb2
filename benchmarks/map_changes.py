"""A server's memory over days' worth of changes of map, on simulated time."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import processes

MATCHES, MATCHES_PER_READING = 72, 12
GROWTH_MAX = 1.01
"""Of the last reading over the second. The first is for warming up."""
_RULES = {
    "deathmatch": {"time_limit_s": 3, "overtime_s": 1},
    "server": {"countdown_s": 1, "results_s": 1},
}


def main() -> None:
    counts, peaks_mb = range(MATCHES_PER_READING, MATCHES + 1, MATCHES_PER_READING), []
    with TemporaryDirectory() as name:
        (replays := (folder := Path(name)) / "replays").mkdir()
        flags = [*processes.server_flags(folder, _RULES), "--state", folder]
        flags += ["--rotation", "deathmatch:island,deathmatch:arena", "--record", replays]
        with processes.game(folder, *flags, "--fast", "--min-players", 0, "--bots", 6) as server:
            for count in counts:
                server.wait_for(f" Match {count}: ")
                status = Path(f"/proc/{server.popen.pid}/status").read_text()
                peaks_mb.append(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6)
    print(f"| Changes of map | {' | '.join(map(str, counts))} |\n|---|{'---|' * len(counts)}")
    print(f"| Peak MB so far | {' | '.join(f'{peak:.1f}' for peak in peaks_mb)} |")
    if peaks_mb[-1] > GROWTH_MAX * peaks_mb[1]:
        raise SystemExit("The server's memory grew.")
