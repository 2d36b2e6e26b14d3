"""Remake the published results and their report, with the solver's own commands.

python results/remake.py --fresh        everything, from nothing
python results/remake.py                whatever is missing, then the report
python results/remake.py rules report   only these parts
"""

import argparse
import gzip
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from werewolf_solver import load_result

HERE = Path(__file__).resolve().parent
SOLVE = (sys.executable, "-m", "werewolf_solver")
TITLE = "Werewolf: a balance report on the Duel and the Mansion"

_DONE_OR_STOPPED = (0, 3)


class Part(NamedTuple):
    """A folder, and the arguments of `solve` that fill it. The limit is for each solve."""

    folder: str
    arguments: str
    time_limit: int


_MANSIONS = "sweep --config mansion9 --no-tables --vary"

# A sweep of one point is a solve that keeps no tables. The swapped decks are among all decks, so
# `roles` and `decks` share a folder and solve them once.
PARTS = {
    "duel": Part("duel", "--config duel --exact", 600),
    "duel-grid": Part(
        "duel-grid",
        "sweep --config duel --no-tables --vary days=1..9 --vary footprints=1..5 --tolerance 1e-4",
        120,
    ),
    "mansion9": Part("mansion9", "--config mansion9 --exact", 900),
    "three-sided": Part("three-sided", f"{_MANSIONS} analysis=three_sided --starts 3", 600),
    "private": Part("private", f"{_MANSIONS} talk=private", 600),
    "rules": Part(
        "rules",
        f"{_MANSIONS} house_rule=fox_counts,medium,reveal_roles,repeat_guard,visible_guard,"
        "first_night_look --tolerance 1e-3",
        600,
    ),
    "roles": Part(
        "decks", f"{_MANSIONS} swap=seer,medium,knight,fox,werewolf --tolerance 1e-3", 120
    ),
    "decks": Part("decks", f"{_MANSIONS} players=3..9 --tolerance 1e-3", 120),
}


def solve(*arguments: object) -> None:
    """Run the command. A time limit may stop it, since it still saves true bounds."""
    words = [str(argument) for argument in arguments]
    print("$ solve", *words, flush=True)
    code = subprocess.run([*SOLVE, *words], check=False).returncode
    if code not in _DONE_OR_STOPPED:
        sys.exit(code)


def make(part: Part, root: Path, time_limit: float | None, jobs: int) -> None:
    """Fill a part's folder, unless an earlier run has."""
    folder = root / part.folder
    limit = part.time_limit if time_limit is None else time_limit
    arguments = [*part.arguments.split(), "--time-limit", limit, "--out", folder]
    if arguments[0] == "sweep":
        solve(*arguments, "--jobs", jobs)
        return
    if not ((folder / "result.json").exists() and load_result(folder)["converged"]):
        solve(*arguments)
    if load_result(folder)["game"] == "mansion":
        compress_tables(folder)


def compress_tables(folder: Path) -> None:
    """Every command reads NAME.csv.gz where NAME.csv is absent."""
    for table in folder.glob("*.csv"):
        table.with_suffix(".csv.gz").write_bytes(gzip.compress(table.read_bytes(), mtime=0))
        table.unlink()


def report(root: Path) -> None:
    """Draw the report from the parts that are there."""
    folders = dict.fromkeys(root / part.folder for part in PARTS.values())
    present = [folder for folder in folders if any(folder.rglob("result.json"))]
    solve("report", *(present or [root]), "--title", TITLE, "--out", root)


def main() -> None:
    names = [*PARTS, "report"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(names)}")
    parser.add_argument("--fresh", action="store_true", help="first remove the parts' folders")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each solve")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes of a sweep")
    parser.add_argument("--out", type=Path, default=HERE, metavar="DIR", help="default: results/")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(names):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(names)}")
    chosen = given.parts or names
    parts = [part for name, part in PARTS.items() if name in chosen]
    if given.fresh:
        for folder in {given.out / part.folder for part in parts}:
            if any(folder.rglob("result.json")):
                shutil.rmtree(folder)
    for part in parts:
        make(part, given.out, given.time_limit, given.jobs)
    if "report" in chosen:
        report(given.out)


if __name__ == "__main__":
    main()
