"""The CPU time that a first run spends compiling, for each analysis.

python benchmarks/compiling.py [--rounds N] [--analyses NAME ...]
python benchmarks/compiling.py --against PYTHON   ratios to the version that another Python has
"""

import argparse
import tempfile

from peers.figures import Ratio, median, table, verdict
from processes import python

ANALYSES = {
    "duel": "duel",
    "guarantee": "mansion7 --method cfr --tolerance 1e-6",
    "three_sided": "mansion6 --method cfr --set analysis=three_sided",
}
"""Small games that need the same kernels as the largest."""

_TIMED = """
import atexit, threading, time
from numba.core import event
from werewolf_solver.__main__ import main

class Clock(event.Listener, threading.local):
    depth = 0

    def on_start(self, _):
        self.depth += 1
        if self.depth == 1:
            self.began = time.thread_time()

    def on_end(self, _):
        self.depth -= 1
        if not self.depth:
            spent.append(time.thread_time() - self.began)

spent = []
event.register("numba:compile", Clock())
atexit.register(lambda: print(sum(spent)))
main()
"""


def compile_seconds(analysis: str, **how: str) -> float:
    """Solve and save with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--config", *ANALYSES[analysis].split(), "--out", f"{folder}/out")
        run = python("-c", _TIMED, *flags, NUMBA_CACHE_DIR=f"{folder}/cache", **how)
    return float(run.out.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--analyses", nargs="+", choices=ANALYSES, default=list(ANALYSES))
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter with another version")
    given = parser.parse_args()
    rows = []
    for analysis in given.analyses:
        ours, theirs = [], []
        for _ in range(given.rounds):
            ours.append(compile_seconds(analysis))
            if given.against:
                theirs.append(compile_seconds(analysis, interpreter=given.against, PYTHONPATH=""))
        rows.append([analysis, median(ours, 1)])
        if theirs:
            ratio = Ratio(theirs, ours)
            rows[-1] += [median(theirs, 1), str(ratio), verdict("2", ratio.median >= 2)]
    header = ["Analysis", "Ours", "The other", "Other / ours", "Target"][: len(rows[0])]
    print(table("Compiling, in seconds", header, rows))


if __name__ == "__main__":
    main()
