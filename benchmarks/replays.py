"""Records twenty seeded matches across the modes and verifies each, in separate real processes.

Five are played in real time with two real clients on a bad link. Each recording is then forged:
a zone is moved half a metre or, where there is none, one command is turned by its least unit.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import forgery, processes
from benchmarks.on_map import RUN
from constrictor.config.command_line import MODES
from constrictor.replay.recording import Recording

SEEDS = range(1, 21)
BOTS, CLIENTS, AT_ONCE = 8, 2, 3
BAD_LINK = ("--headless", "--autopilot", "--fps", 30, "--lag", 200, "--jitter", 20, "--loss", 5)
_TIMEOUT_S = 600
_PHASES = [
    {"radius_share": 0.5, "wait_s": 6, "shrink_s": 6, "damage_per_s": 5, "airdrop": True},
    {"radius_share": 0, "wait_s": 2, "shrink_s": 10, "damage_per_s": 40},
]


def record(folder: Path, seed: int) -> tuple[Path, str]:
    """Return the recording, and the start of its row in the table."""
    mode, clients, has_sides = MODES[seed % 3], CLIENTS * (seed % 4 == 0), seed // 3 % 2 == 1
    name = "island" if seed % 5 == 1 else "arena"
    contest = {"teams": has_sides, "time_limit_s": 20, "overtime_s": 2, "restock_s": 8}
    royale = {"squad_size": 1 + has_sides, "plane": seed % 2 == 0, "loadout": ["rifle"]}
    rules = {
        "server": {"countdown_s": 1, "results_s": 0.5},
        "royale": royale | {"second_life_phases": 1},
        "hill": contest | {"move_every_s": 8, "notice_s": 2},
        "deathmatch": contest,
        "zone": {"small_match_pace": 1, "phases": _PHASES},
    }
    path = folder / "match.replay"
    flags = [*processes.server_flags(folder, rules), "--seed", seed, "--mode", mode, "--map", name]
    flags += ["--bots", BOTS, "--min-players", clients, "--matches", 1, "--record", path]
    with ExitStack() as stack:
        server = stack.enter_context(processes.game(folder, *flags, *["--fast"] * (not clients)))
        for _ in range(clients):
            address = f"127.0.0.1:{server.port()}"
            stack.enter_context(processes.game(folder, "join", address, *BAD_LINK))
        server.popen.wait(_TIMEOUT_S)
    return path, f"| {seed} | {mode} | {name} | {clients}"


def verify(path: Path) -> tuple[int, str]:
    done = subprocess.run(
        [*RUN, "replay", str(path), "--verify"], capture_output=True, text=True, timeout=_TIMEOUT_S
    )
    return done.returncode, done.stdout + done.stderr


def catches_a_forgery(path: Path, recording: Recording) -> bool:
    if len(zones := recording.story["zones"]):
        forged = forgery.with_a_moved_zone(path.read_bytes(), int(zones["phase"][-1]))
        words = [f"tick {zones['tick'][-1]},", "in the zone"]
    else:
        tick, player = recording.header.start_tick + 45, 3
        forged = forgery.with_a_turned_command(path.read_bytes(), tick, player)
        words = [f"tick {tick},", f"of player {player} ("]
    path.with_stem("forged").write_bytes(forged)
    code, output = verify(path.with_stem("forged"))
    return code == 1 and all(word in output for word in words)


def try_seed(seed: int) -> tuple[str, bool]:
    """Return the match's row in the table, and whether all went well."""
    with TemporaryDirectory() as folder:
        path, row = record(Path(folder), seed)
        code, output = verify(path)
        recording = forgery.read(path.read_bytes())
        is_caught = catches_a_forgery(path, recording)
    ticks = recording.last_tick - recording.header.start_tick + 1
    deaths = int((recording.story["falls"]["knocked_down"] == 0).sum())
    is_sound = code == 0 and recording.is_complete
    verdicts = f"{'yes' if is_sound else output.splitlines()[-1]} | {'yes' if is_caught else 'NO'}"
    return f"{row} | {ticks} | {deaths} | {verdicts} |", is_sound and is_caught


def main() -> None:
    print("| Seed | Mode | Map | Clients | Ticks | Deaths | Verifies | Forgery caught |")
    print("|---|---|---|---|---|---|---|---|")
    faults = 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for row, went_well in pool.map(try_seed, SEEDS):
            print(row, flush=True)
            faults += not went_well
    if faults:
        sys.exit(f"{faults} of {len(SEEDS)} matches failed")
