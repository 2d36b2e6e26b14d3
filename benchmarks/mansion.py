"""The full deck's open guarantee, computed afresh: as printed, and under each house rule.

python benchmarks/mansion.py printed          1e-4 in 60 s and 1.5 GiB, beside a cold start
python benchmarks/mansion.py rules            0.01 under each single house rule
python benchmarks/mansion.py rules --time-limit 120
"""

import argparse
import json
import sys
import tempfile

from peers.figures import Ratio, figure, median, table, verdict
from processes import SOLVE, Finished, python

MANSION = (*SOLVE, "--config", "mansion9", "--json")
MOST_SECONDS, MOST_GIB, WIDEST_UNDER_A_RULE = 60, 1.5, 0.01
RULES = (
    *("fox_counts=true", "medium=side", "reveal_roles=true"),
    *("repeat_guard=false", "visible_guard=true", "first_night_look=true"),
)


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


def under_rules(time_limit: float) -> bool:
    rows, all_met = [], True
    for rule in RULES:
        limits = f"--tolerance={WIDEST_UNDER_A_RULE}", f"--time-limit={time_limit}"
        run = python(*MANSION, "--set", rule, *limits)
        lower, upper = bounds(run)
        met = upper - lower <= WIDEST_UNDER_A_RULE
        all_met &= met
        cost = figure(run.wall_seconds), figure(run.seconds), f"{run.gibibytes:.2f}"
        rows.append([f"`{rule}`", f"{lower:.4f} to {upper:.4f}", *cost, verdict("0.01", met)])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    print(table("House rules", ["Rule", "Bounds", "Wall, s", "CPU, s", "GiB", "Target"], rows))
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("section", choices=("printed", "rules"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--time-limit", type=float, default=600, metavar="SECONDS")
    given = parser.parse_args()
    met = printed(given.rounds) if given.section == "printed" else under_rules(given.time_limit)
    sys.exit(not met)


if __name__ == "__main__":
    main()
