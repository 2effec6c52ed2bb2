"""`constrictor bench [NAME ...]`: each benchmark prints its figures. With no name, `server`."""

import importlib
import sys

BENCHMARKS = {
    "server": "our server against a stock Godot one, from 10 to 250 clients",
    "encryption": "what encryption adds to the server's CPU",
    "binding_cost": "a call and a ray from Python, against GDScript",
    "fairness": "hits, clock, corrections and fire rate on a bad link",
    "clock": "the clock on the bad link, twelve times over",
    "kit_netcode": "the kit's prediction, rewind and smoothing, and their cost against stock",
    "relay_cost": "a relay's CPU and bytes for each relayed player and idle host (Linux)",
    "fog": "what fog of war withholds, and what comes late",
    "bots": "twenty bot matches, and duels",
    "tournament": "a tournament's matches a minute, and its fixed costs",
    "respawns": "three ways to choose a spawn point",
    "walks": "random walks that look for traps and holes in the maps",
    "replays": "twenty matches recorded and verified",
    "replay_cost": "the size of a recording, and the cost of making and seeking it",
    "frame_cost": "the client's Python and draw calls with 30 players in view",
    "start_up": "the time from start to menu",
    "map_changes": "a server's memory over 72 changes of map (Linux)",
    "soak": "twenty minutes with 100 clients coming and going (Linux)",
}


def main(names: list[str]) -> int:
    listing = "\n".join(f"  {name:<14}{summary}" for name, summary in BENCHMARKS.items())
    if names == ["--list"]:
        print(listing)
        return 0
    if unknown := [name for name in names if name not in BENCHMARKS]:
        print(f"constrictor: no benchmark is called {unknown[0]!r}. Choose from:", file=sys.stderr)
        print(listing, file=sys.stderr)
        return 2
    for name in names or ["server"]:
        print(f"\n{name}: {BENCHMARKS[name]}\n", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
