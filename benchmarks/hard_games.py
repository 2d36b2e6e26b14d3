"""The guarantee of real tables and of large decks: bounds, time and memory, and the check of each.

python benchmarks/hard_games.py              every run, in about an hour
python benchmarks/hard_games.py NAME...      some of them
python benchmarks/hard_games.py --out DIR    keep each result, in DIR/NAME
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from typing import Any, NamedTuple

from peers.figures import figure, table, verdict
from processes import SOLVE, python

MOST_SECONDS = 600

Result = dict[str, Any]


class Run(NamedTuple):
    """What follows `solve --config`, and what the result must reach."""

    arguments: str
    target: str
    reached: Callable[[float, float, Result], bool]
    gibibytes: float = 4


def within(arguments: str, width: float, gibibytes: float = 4) -> Run:
    def reached(lower: float, upper: float, _: Result) -> bool:
        return upper - lower <= width

    return Run(f"{arguments} --tolerance {width}", f"Within {width:g}", reached, gibibytes)


def inside(arguments: str, least: float, most: float) -> Run:
    def reached(lower: float, upper: float, _: Result) -> bool:
        return least <= lower <= upper <= most

    return Run(arguments, f"Inside [{least}, {most}]", reached)


def above_random_play(arguments: str) -> Run:
    def reached(lower: float, _: float, result: Result) -> bool:
        return bool(lower > result["details"]["no_talk"]["village"])

    return Run(arguments, "Above random play", reached)


RUNS = {
    "counted": within("mansion9 --set vote=counted", 1e-3),
    "table": inside("mansion9_table", 0.32, 1),
    "hidden-knight": inside("mansion9 --set knight_claims_on=never", 0.305, 0.36),
    "madman": inside("mansion9 --set foxes=0 --set madmen=1 --set vote=counted", 0.35, 0.39),
    "standard9": above_random_play("standard9"),
    "aiwolf5": inside("aiwolf5 --exact", 19 / 48, 19 / 48),
    "aiwolf13": above_random_play("aiwolf13"),
    "eight": within("mansion9 --set villagers=2", 1e-3),
    "eleven": within("mansion9 --set villagers=5", 1e-4),
    "thirteen": within("mansion9 --set villagers=7 --set werewolves=3 --set foxes=0", 1e-4),
    "thirteen-fox": within("mansion9 --set villagers=6 --set werewolves=3", 0.05, 8),
}


def measured(run: Run, folder: str) -> tuple[list[str], bool]:
    """A row of the table, and whether the run met its target."""
    solved = python(*SOLVE, "--config", *run.arguments.split(), "--json", "--out", folder)
    checked = python(*SOLVE, "verify", folder, "--json")
    result, check = json.loads(solved.out), json.loads(checked.out)
    lower, upper = (result["village_guarantee"][end] for end in ("lower", "upper"))
    met = run.reached(lower, upper, result) and check["complete"]
    met &= solved.wall_seconds <= MOST_SECONDS and solved.gibibytes <= run.gibibytes
    costs = solved.wall_seconds, solved.seconds, solved.gibibytes, checked.seconds
    proven = "yes" if check["complete"] else "no"
    row = [f"`{run.arguments}`", f"{lower:.5f} to {upper:.5f}", *map(figure, costs), proven]
    return [*row, verdict(run.target, met)], met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(RUNS))
    parser.add_argument("--out", metavar="DIR")
    given = parser.parse_args()
    names = given.names or list(RUNS)
    if unknown := set(names) - RUNS.keys():
        parser.error(f"no such run: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        found = [measured(RUNS[name], f"{given.out or scratch}/{name}") for name in names]
    rows, met = zip(*found, strict=True)
    header = ["Run", "Bounds", "Wall, s", "CPU, s", "GiB", "Check, CPU s", "Proven", "Target"]
    print(table("Real tables and large decks", header, rows))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
