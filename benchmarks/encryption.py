"""What encryption adds to the server of the `server` benchmark."""

import statistics

from benchmarks.server import Figures, ours

COUNTS = (10, 25, 100, 250)
ROUNDS = 3


def _growth(run: Figures) -> float:
    """Measure a tick by its work outside the socket, so that the computer's drift cancels."""
    return run["cpu_ms"] / (run["cpu_ms"] - run["socket_ms"])


def main() -> None:
    print(
        "| Clients | CPU ms a tick | Plain | In the socket | Plain | Added |\n" + "|---" * 6 + "|"
    )
    for clients in COUNTS:
        pairs = [(ours("spread", clients), ours("plain", clients)) for _ in range(ROUNDS)]
        added = sorted(_growth(sealed) / _growth(plain) - 1 for sealed, plain in pairs)
        times = (
            f"{statistics.median(pair[side][key] for pair in pairs):.2f}"
            for key in ("cpu_ms", "socket_ms")
            for side in (0, 1)
        )
        share = f"{statistics.median(added):.1%} ({added[0]:.1%} to {added[-1]:.1%})"
        print(f"| {clients} | {' | '.join(times)} | {share} |", flush=True)
