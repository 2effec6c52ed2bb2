"""The bad link's row of `fairness`, repeated, since each join has its own phase of frames."""

from benchmarks.fairness import duel
from constrictor_kit.bad_link import BAD_LINK

RUNS = 12
TARGET_MS = 2.5


def main() -> None:
    errors_ms = []
    for run in range(1, RUNS + 1):
        errors_ms.append(duel(BAD_LINK)["clock_p95_ms"])
        print(f"Run {run}: {errors_ms[-1]:.1f} ms at the 95th percentile", flush=True)
    within = sum(error_ms <= TARGET_MS for error_ms in errors_ms)
    print(f"\n{within} of {RUNS} runs within {TARGET_MS} ms")
