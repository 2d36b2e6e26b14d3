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

from werewolf_solver import load_result
from werewolf_solver.formats.result import result_text

HERE = Path(__file__).resolve().parent
SOLVE = (sys.executable, "-m", "werewolf_solver")
TITLE = "Werewolf: a balance report"

_DONE_OR_STOPPED = (0, 3)
_MOST_BYTES, _MOST_BYTES_IN_A_SWEEP = 1_500_000, 150_000
"""Of a folder's packed tables. Larger ones are dropped, and the report then flags its figures."""

_SWEEP = "sweep --config mansion9"
_SIDES = f"{_SWEEP} --set analysis=three_sided --tolerance 0.005"
_SMALL = f"{_SWEEP} --no-tables --tolerance 0.002 --time-limit 60"
_LATER = "claims_on=2,never,called"

PARTS = {
    # The report's subjects come first.
    "mansion9": "--config mansion9 --exact --time-limit 900",
    "duel": "--config duel --exact",
    "duel-grid": "sweep --config duel --no-tables --vary days=1..9 --vary footprints=1..5 "
    "--tolerance 1e-4 --time-limit 120",
    # Is it fair?
    "three-sided": f"{_SWEEP} --no-tables --vary analysis=three_sided --starts 3 --time-limit 600",
    "private": f"{_SWEEP} --no-tables --vary talk=private --time-limit 600",
    # Which change makes it fairest?
    "rules": f"{_SWEEP} --no-tables --tolerance 1e-3 --time-limit 600 --vary house_rule=fox_counts,"
    "medium,reveal_roles,repeat_guard,visible_guard,first_night_look",
    "sides-rules": f"{_SIDES} --no-tables --time-limit 500 --vary house_rule=none,fox_counts,"
    "medium,reveal_roles,repeat_guard,visible_guard",
    # Which deck, and what is each card worth?
    "decks": f"{_SWEEP} --no-tables --vary players=3..9 --tolerance 1e-3 --time-limit 120",
}


def solve(*arguments: object) -> None:
    """Run the command. A time limit may stop it, since it still saves true bounds."""
    words = [str(argument) for argument in arguments]
    print("$ solve", *words, flush=True)
    code = subprocess.run([*SOLVE, *words], check=False).returncode
    if code not in _DONE_OR_STOPPED:
        sys.exit(code)


def is_made(folder: Path) -> bool:
    """Whether a folder holds anything for the report."""
    return any(folder.rglob("*.json"))


def make(name: str, root: Path, jobs: int, time_limit: float | None) -> None:
    """Fill a part's folder, unless an earlier run has. A sweep resumes by itself."""
    folder = root / name
    arguments = [word.format(root=root) for word in PARTS[name].split()]
    arguments += [] if time_limit is None else ["--time-limit", time_limit]
    if arguments[0] == "sweep":
        solve(*arguments, "--out", folder, "--jobs", jobs)
    elif not is_made(folder):
        solve(*arguments, "--out", folder)
    for result in folder.rglob("result.json"):
        pack(result.parent, _MOST_BYTES if result.parent == folder else _MOST_BYTES_IN_A_SWEEP)


def pack(folder: Path, most_bytes: int) -> None:
    """Every command reads NAME.csv.gz where NAME.csv is absent."""
    result = load_result(folder)
    if result["game"] != "mansion":
        return
    tables = {path: gzip.compress(path.read_bytes(), mtime=0) for path in folder.glob("*.csv")}
    if sum(map(len, tables.values())) <= most_bytes:
        for path, packed in tables.items():
            path.with_suffix(".csv.gz").write_bytes(packed)
    else:
        (folder / "result.json").write_text(result_text({**result, "files": []}), "utf-8")
    for path in tables:
        path.unlink()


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
    for name in PARTS:
        if name in chosen:
            if given.fresh and is_made(given.out / name):
                shutil.rmtree(given.out / name)
            make(name, given.out, given.jobs, given.time_limit)
    if "report" in chosen:
        present = [given.out / name for name in PARTS if is_made(given.out / name)]
        solve("report", *(present or [given.out]), "--title", TITLE, "--out", given.out)


if __name__ == "__main__":
    main()
