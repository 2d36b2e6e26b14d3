"""Remake the published results and their report, with the solver's own commands.

python results/remake.py --fresh        everything, from nothing
python results/remake.py                whatever is missing, then the report
python results/remake.py rules report   only these parts
"""

import argparse
import gzip
import math
import shutil
import subprocess
import sys
from pathlib import Path

from werewolf_solver import load_result
from werewolf_solver.formats.result import result_text

HERE = Path(__file__).resolve().parent
SOLVE = (sys.executable, "-m", "werewolf_solver")
TITLE = "Werewolf: a balance report"

KEPT = "three-sided-6ae7b4e"
"""The one folder that is not remade: equilibria that only the search of that release has found."""

_DONE_OR_STOPPED = (0, 3)
_HEADLINES = ("mansion9", "mansion9_table", "private")
_MOST_BYTES = 200_000
"""Of any other result's packed tables. Larger ones are dropped, and its figures flagged."""
_BEST_RATIO = 100
"""No table packs better, so one of hundreds of megabytes is dropped unread."""

_NINE = "--config mansion9"
_SWEEP = f"sweep {_NINE}"
_SIDES = f"{_SWEEP} --set analysis=three_sided --tolerance 0.005"
_SMALL = f"{_SWEEP} --no-tables --tolerance 0.002 --time-limit 60"
_LATER = "claims_on=2,never,called"

PARTS = {
    # The report's subjects come first.
    "mansion9": f"{_NINE} --exact --time-limit 900",
    "duel": "--config duel --exact",
    "duel-grid": "sweep --config duel --no-tables --vary days=1..9 --vary footprints=1..5 "
    "--tolerance 1e-4 --time-limit 120",
    # Is it fair?
    "three-sided": f"{_SWEEP} --no-tables --vary analysis=three_sided --starts 3 --time-limit 600",
    "mansion9_table": "--config mansion9_table",
    "private": f"{_NINE} --set talk=private",
    # Which change makes it fairest?
    "rules": f"{_SWEEP} --no-tables --tolerance 1e-3 --time-limit 600 --vary house_rule=fox_counts,"
    "medium,reveal_roles,repeat_guard,visible_guard,first_night_look",
    "sides-rules": f"{_SIDES} --no-tables --time-limit 500 --vary house_rule=none,fox_counts,"
    "medium,reveal_roles,repeat_guard,visible_guard",
    "sides-cards": f"{_SIDES} --no-tables --time-limit 300 "
    "--vary change=no_seer,no_medium,no_knight,no_werewolf",
    # Which deck, and what is each card worth? The picks are the fairest again, with their tables.
    "decks": f"{_SWEEP} --no-tables --vary players=3..9 --tolerance 1e-3 --time-limit 120",
    "large": f"{_SWEEP} --no-tables --tolerance 0.005 --time-limit 100 --vary deck=9V-W,8V-W-S,"
    "6V-2W-S-K,6V-2W-S-M,5V-2W-S-M-K,7V-2W-S-K,7V-2W-S-M,8V-2W-S,6V-2W-S-M-K,11V-W,8V-2W-S-K,"
    "8V-2W-S-M,7V-2W-S-M-K,9V-2W-S-K,9V-2W-S-M,10V-2W-S,8V-2W-S-M-K,9V-W-S-K-F",
    "picks": f"{_SWEEP} --tolerance 0.001 --time-limit 300 --vary deck=3V-W-K,3V-W-M-K,2V-2W-S-M-K,"
    "3V-2W-S-M-K,5V-2W-S-K,9V-W,6V-2W-S-M-K,11V-W,8V-2W-S-M-K",
    "sides-decks": f"{_SIDES} --method cfr --time-limit 90 --vary deck=2V-W-S-F,V-W-S-K-F,"
    "V-W-S-M-F,3V-W-S-F,2V-W-S-K-F,2V-W-S-M-F,V-W-S-M-K-F,4V-W-S-F,3V-W-S-K-F,3V-W-S-M-F,"
    "2V-2W-S-K-F,5V-W-S-F,4V-W-S-K-F,4V-W-S-M-F,3V-2W-S-K-F,6V-W-S-F,5V-W-S-K-F,5V-W-S-M-F",
    "sides-large": f"{_SIDES} --no-tables --method cfr --time-limit 150 --vary deck=6V-W-S-M-F,"
    "6V-W-S-K-F,7V-W-S-M-F,7V-W-S-K-F,8V-W-S-M-F",
    # When should roles come out, and does the vote matter?
    "seer": f"{_SMALL} --vary seer_{_LATER} "
    "--vary deck=3V-W-S,4V-W-S,2V-W-S-M,3V-W-S-K,3V-2W-S,3V-W-S-F",
    "medium": f"{_SMALL} --vary medium_{_LATER} "
    "--vary deck=3V-W-M,2V-W-S-M,4V-2W-M,2V-2W-S-M,3V-W-M-K",
    "knight": f"{_SMALL} --vary knight_{_LATER} "
    "--vary deck=3V-W-K,4V-W-K,3V-W-S-K,3V-W-M-K,2V-2W-S-K",
    "vote": f"{_SMALL} --vary vote=counted "
    "--vary deck=2V-W-S-K-F,3V-W-S-F,3V-W-S-K-F,3V-2W-S-F,2V-2W-S-K-F,3V-2W-S-K",
    "vote-madman": f"{_SMALL} --set madmen=1 --vary vote=all "
    "--vary deck=2V-W-S,3V-W-S,2V-W-S-K,3V-W-S-K,3V-2W-S",
    "mansion9-counted": f"{_NINE} --set vote=counted",
    "mansion9-hidden-knight": f"{_NINE} --set knight_claims_on=never",
    "madman-counted": f"{_NINE} --set foxes=0 --set madmen=1 --set vote=counted",
    # How fair are the well-known decks?
    "standard9": "--config standard9",
    "aiwolf5": "--config aiwolf5 --exact",
    "aiwolf5-sides": "--config aiwolf5 --set vote=plan --set analysis=three_sided --starts 3 "
    "--tolerance 0.005 --time-limit 120",
    "aiwolf13": "--config aiwolf13",
    # What should each side do?
    "cribs": "crib {root}/mansion9",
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
        pack(result.parent, math.inf if name in _HEADLINES else _MOST_BYTES)


def pack(folder: Path, most_bytes: float) -> None:
    """Every command reads NAME.csv.gz where NAME.csv is absent."""
    result = load_result(folder)
    if result["game"] != "mansion":
        return
    paths = list(folder.glob("*.csv"))
    may_fit = sum(path.stat().st_size for path in paths) <= _BEST_RATIO * most_bytes
    tables = {path: gzip.compress(path.read_bytes(), mtime=0) for path in paths if may_fit}
    if may_fit and sum(map(len, tables.values())) <= most_bytes:
        for path, packed in tables.items():
            path.with_suffix(".csv.gz").write_bytes(packed)
    else:
        (folder / "result.json").write_text(result_text({**result, "files": []}), "utf-8")
    for path in paths:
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
        present = [given.out / name for name in (*PARTS, KEPT) if is_made(given.out / name)]
        solve("report", *(present or [given.out]), "--title", TITLE, "--out", given.out)


if __name__ == "__main__":
    main()
