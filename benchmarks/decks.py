"""How many of the valid decks of up to 9 players close to 1e-3 in two minutes each, with open talk.

python benchmarks/decks.py                       measure afresh, into out/decks; it resumes
python benchmarks/decks.py --out results/decks   the published sweep, which is the same one
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from werewolf_solver._variants import DECK_LETTERS

TOLERANCE = 1e-3
SECONDS = 120
TARGET = 0.95

Row = dict[str, Any]


def closed(row: Row) -> bool:
    """A reused point may have had a longer limit, so its own time counts."""
    return bool(row["status"] == "solved" and row["seconds"] <= SECONDS)


def print_table(rows: Sequence[Row]) -> None:
    """One line for each number of players, then each deck that stayed open."""
    print("| Players | Decks | Closed | Slowest closed, s | All decks, s |\n|" + "---:|" * 5)
    sizes: dict[int, list[Row]] = {}
    for row in rows:
        sizes.setdefault(sum(row[key] for key in DECK_LETTERS), []).append(row)
    for players, decks in sizes.items():
        times = [row["seconds"] for row in decks if closed(row)]
        slowest, total = max(times, default=0), sum(row["seconds"] or 0 for row in decks)
        print(f"| {players} | {len(decks)} | {len(times)} | {slowest:.1f} | {total:.0f} |")
    print()
    for row in rows:
        if not closed(row):
            found = row["message"]
            if row["guarantee_lower"] is not None:
                found = f"[{row['guarantee_lower']:.6f}, {row['guarantee_upper']:.6f}]"
            print(f"{row['point']}: {row['status']} {found}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", default="out/decks", metavar="DIR")
    parser.add_argument("--players", default="3..9", metavar="A..B")
    parser.add_argument("--time-limit", type=float, default=SECONDS, metavar="SECONDS")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    given = parser.parse_args()
    command = [
        *(sys.executable, "-m", "werewolf_solver", "sweep", "--config", "mansion9"),
        *(f"--vary=players={given.players}", f"--tolerance={TOLERANCE}", "--no-tables", "--json"),
        *(f"--time-limit={given.time_limit}", f"--jobs={given.jobs}", f"--out={given.out}"),
    ]
    sweep = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if not sweep.stdout:
        sys.exit(sweep.returncode)
    rows = json.loads(sweep.stdout)["points"]
    print_table(rows)
    count = sum(map(closed, rows))
    print(
        f"{count} of {len(rows)} decks ({count / len(rows):.1%}) closed to {TOLERANCE:g} within "
        f"{SECONDS} s; the target is {TARGET:.0%}. "
        f"{sum(row['reused'] for row in rows)} were read from an earlier run."
    )
    sys.exit(count < TARGET * len(rows))


if __name__ == "__main__":
    main()
