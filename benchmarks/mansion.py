"""The full deck's open guarantee with its tables: first and later runs, one core, an early answer.

python benchmarks/mansion.py [--rounds N]
python benchmarks/mansion.py --against PYTHON   ratios to the version that another Python has
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from peers.figures import Ratio, median, table, verdict
from processes import SOLVE, Finished, python

MANSION = ("--config", "mansion9", "--json")
ONE_CORE = (
    "import os, runpy; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    "runpy.run_module('werewolf_solver', run_name='__main__')"
)
FIRST, WARM, ALONE = "First run", "Kernels compiled", "The same, on one core"
OTHER = ", the other version"

Runs = dict[str, list[Finished]]


def bounds(run: Finished) -> tuple[float, float]:
    found = json.loads(run.out)["village_guarantee"]
    return found["lower"], found["upper"]


def one_round(runs: Runs, other: str | None, root: Path) -> tuple[float, bool]:
    """Add each kind of run. Returns an early lower bound, and whether cores changed no table."""

    def solve(name: str, start: tuple[str, ...] = SOLVE, **how: str) -> None:
        cache = str(root / ("theirs" if how else "ours"))
        command = (*start, *MANSION, f"--out={root / name}")
        runs[name].append(python(*command, NUMBA_CACHE_DIR=cache, **how))

    for name in (FIRST, WARM):
        solve(name)
        if other:
            solve(name + OTHER, interpreter=other, PYTHONPATH="")
    solve(ALONE, ("-c", ONE_CORE))
    limit = f"--time-limit={runs[WARM][-1].wall_seconds / 3}"
    early = python(*SOLVE, *MANSION, limit, NUMBA_CACHE_DIR=str(root / "ours"))
    tables = [
        [path.read_bytes() for path in sorted((root / name).glob("*.csv"))]
        for name in (WARM, ALONE)
    ]
    return bounds(early)[0], tables[0] == tables[1]


def targets(runs: Runs, early: list[float], same: bool) -> list[tuple[str, str, str, bool]]:
    """Each measure, its figure, its target, and whether that is met."""

    def at_least(measure: str, slow: str, fast: str, target: float) -> tuple[str, str, str, bool]:
        ratio = Ratio(*([run.wall_seconds for run in runs[name]] for name in (slow, fast)))
        return measure, str(ratio), f"{target:g}", ratio.median >= target

    lower, upper = bounds(runs[WARM][0])
    closed = lower <= 23 / 76 <= upper <= lower + 1e-4
    rows = [
        ("Bounds", f"{lower:.6f} to {upper:.6f}", "1e-4 around 23/76", closed),
        ("Lower bound in a third of the time", median(early, 1), "0.2", min(early) > 0.2),
        at_least("Two cores against one, times as fast", ALONE, WARM, 1.6),
        ("The same tables on one core", "yes" if same else "no", "yes", same),
    ]
    if WARM + OTHER in runs:
        memory = Ratio(*([run.gibibytes for run in runs[name]] for name in (WARM, WARM + OTHER)))
        rows += [
            at_least("First run, times as fast as the other", FIRST + OTHER, FIRST, 2),
            at_least("Kernels compiled, the same", WARM + OTHER, WARM, 1.5),
            ("Memory over the other's", str(memory), "at most 1.5", memory.median <= 1.5),
        ]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter with another version")
    given = parser.parse_args()
    runs: Runs = defaultdict(list)
    rounds = []
    for _ in range(given.rounds):
        with tempfile.TemporaryDirectory() as root:
            rounds.append(one_round(runs, given.against, Path(root)))
    costs = ("wall_seconds", "seconds", "gibibytes")
    rows = [
        [name, *(median((getattr(run, cost) for run in its), 1) for cost in costs)]
        for name, its in runs.items()
    ]
    print(table("The full deck", ["Run", "Wall, s", "CPU, s", "GiB"], rows))
    found = targets(runs, [early for early, _ in rounds], all(same for _, same in rounds))
    rows = [[measure, figure, verdict(target, met)] for measure, figure, target, met in found]
    print(table("Its targets", ["Measure", "Figure", "Target"], rows))
    sys.exit(not all(met for *_, met in found))


if __name__ == "__main__":
    main()
