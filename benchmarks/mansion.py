"""The full deck's open guarantee, computed afresh: 1e-4 within 60 seconds and 1.5 GiB.

python benchmarks/mansion.py [--rounds N]
python benchmarks/mansion.py --against PYTHON   ratios to the version that another Python has
"""

import argparse
import json
import sys
import tempfile

from peers.figures import Ratio, median, table, verdict
from processes import SOLVE, Finished, python

MANSION = (*SOLVE, "--config", "mansion9", "--json")
MOST_SECONDS, MOST_GIB = 60, 1.5


def bounds(run: Finished) -> tuple[float, float]:
    found = json.loads(run.out)["village_guarantee"]
    return found["lower"], found["upper"]


def printed(rounds: int) -> bool:
    """Runs with an empty and a filled kernel cache take turns."""
    cold, warm = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(python(*MANSION, NUMBA_CACHE_DIR=cache))
            warm.append(python(*MANSION, NUMBA_CACHE_DIR=cache))
    rows, all_met = [], True
    for name, runs in (("Kernels compiled", warm), ("First run", cold)):
        lower, upper = bounds(runs[0])
        peak = max(run.gibibytes for run in runs)
        met = lower <= 23 / 76 <= upper <= lower + 1e-4 and peak <= MOST_GIB
        met &= max(run.wall_seconds for run in runs) <= MOST_SECONDS
        all_met &= met or runs is cold
        wall = median((run.wall_seconds for run in runs), 1)
        cpu = median((run.seconds for run in runs), 1)
        target = verdict(f"{MOST_SECONDS} s and {MOST_GIB} GiB", met)
        rows.append([name, f"{lower:.7f} to {upper:.7f}", wall, cpu, f"{peak:.2f}", target])
    print(table("The full deck", ["Run", "Bounds", "Wall, s", "CPU, s", "GiB", "Target"], rows))
    ratio = Ratio(*([run.wall_seconds for run in runs] for runs in (cold, warm)))
    print(f"A first run takes {ratio} times as long.\n")
    return all_met


def compared(rounds: int, other: str) -> None:
    """The two versions take turns, once each has compiled its kernels."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, flags in (("Bounds only", ()), ("With tables", ("--out",))):
            ours, theirs = [], []
            for number in range(rounds + (not flags)):
                for runs, interpreter in ((ours, sys.executable), (theirs, other)):
                    out = [f"{flag}={folder}/{number}-{runs is ours}" for flag in flags]
                    runs.append(python(*MANSION, *out, interpreter=interpreter))
            ratios = (
                Ratio(*([getattr(run, cost) for run in runs[-rounds:]] for runs in (ours, theirs)))
                for cost in ("wall_seconds", "seconds", "gibibytes")
            )
            wall = median((run.wall_seconds for run in ours[-rounds:]), 1)
            rows.append([name, wall, f"{ours[-1].gibibytes:.2f}", *map(str, ratios)])
    header = ["Run", "Wall, s", "GiB", "Wall ratio", "CPU ratio", "Memory ratio"]
    print(table("The full deck, this version over the other", header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter with another version")
    given = parser.parse_args()
    if given.against:
        compared(given.rounds, given.against)
    else:
        sys.exit(not printed(given.rounds))


if __name__ == "__main__":
    main()
