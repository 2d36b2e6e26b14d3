"""`solve verify` on the full deck's open guarantee, against another version on its own result.

python benchmarks/verify.py --against PYTHON [--rounds N]
python benchmarks/verify.py DIR...             what `solve verify --strict` costs on these folders
"""

import argparse
import json
import sys
import tempfile

from peers.figures import Ratio, median, table, verdict
from processes import SOLVE, Finished, python

TIMES_AS_FAST, MOST_SECONDS, MOST_GIB = 4, 300, 4


def verify(folder: str, interpreter: str = sys.executable, **environment: str) -> Finished:
    command = (*SOLVE, "verify", folder, "--json")
    return python(*command, interpreter=interpreter, **environment)


def is_proven(run: Finished) -> bool:
    """As by `--strict`, which older versions lack."""
    return all(check["passed"] for check in json.loads(run.out)["checks"])


def compared(rounds: int, other: str) -> bool:
    """The two versions take turns. Ours runs with an empty kernel cache, and then a filled one."""
    cold, warm, theirs = [], [], []
    with tempfile.TemporaryDirectory() as root:
        solve = (*SOLVE, "--config", "mansion9", "--out")
        python(*solve, f"{root}/ours")
        python(*solve, f"{root}/theirs", interpreter=other, PYTHONPATH="")
        for number in range(rounds):
            cold.append(verify(f"{root}/ours", NUMBA_CACHE_DIR=f"{root}/{number}"))
            warm.append(verify(f"{root}/ours", NUMBA_CACHE_DIR=f"{root}/{number}"))
            theirs.append(verify(f"{root}/theirs", other, PYTHONPATH=""))
    rows = []
    for name, runs in (("The other", theirs), ("Kernels compiled", warm), ("First run", cold)):
        row = [name]
        for cost in ("wall_seconds", "seconds"):
            other_costs, costs = ([getattr(run, cost) for run in its] for its in (theirs, runs))
            row += [median(costs, 1), str(Ratio(other_costs, costs))]
        rows.append([*row, f"{max(run.gibibytes for run in runs):.2f}"])
    header = ["Run", "Wall, s", "Other / this", "CPU, s", "Other / this", "GiB"]
    print(table("Verifying the full deck", header, rows))
    met = all(map(is_proven, cold + warm + theirs))
    met &= sum(run.seconds for run in theirs) >= TIMES_AS_FAST * sum(run.seconds for run in warm)
    print(verdict(f"{TIMES_AS_FAST} times as fast", met))
    return met


def measured(folders: list[str]) -> bool:
    rows, all_met = [], True
    for folder in folders:
        run = verify(folder)
        met = is_proven(run) and run.seconds <= MOST_SECONDS and run.gibibytes <= MOST_GIB
        all_met &= met
        target = verdict(f"Proven in {MOST_SECONDS} s and {MOST_GIB} GiB", met)
        rows.append([folder, f"{run.seconds:.0f}", f"{run.gibibytes:.2f}", target])
    print(table("Verifying strictly", ["Folder", "CPU, s", "GiB", "Target"], rows))
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", metavar="DIR")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter with another version")
    given = parser.parse_args()
    if bool(given.folders) == bool(given.against):
        parser.error("give either some folders or --against")
    met = compared(given.rounds, given.against) if given.against else measured(given.folders)
    sys.exit(not met)


if __name__ == "__main__":
    main()
