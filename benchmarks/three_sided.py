"""Time the three-sided result on the full deck, and replay its tables under the plain rules.

    python benchmarks/three_sided.py [--games N] [--time-limit S] [KEY=VALUE...]

Each KEY=VALUE is one more run, with that one key changed. A run passes if no side gains more than
1e-3, within 10 minutes and 4 GiB, and every replayed rate is within four standard errors.
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

from processes import SOLVE, python

from werewolf_models.mansion.game import SIDES
from werewolf_solver.formats.result import result_config
from werewolf_solver.verify.mansion.tables import read_tables

MOST_GAIN, MOST_SECONDS, MOST_MIB, MOST_ERRORS = 1e-3, 600, 4096, 4


def measure(setting: str, games: int, time_limit: float, folder: Path) -> bool:
    """Solve in a process of its own, replay, and print a row. Returns whether the run passed."""
    settings = [f"--set={one}" for one in ("analysis=three_sided", setting) if one]
    limit = f"--time-limit={time_limit}"
    run = python(*SOLVE, "--config", "mansion9", *settings, limit, "--json", f"--out={folder}")
    result = json.loads(run.out)
    rates = [result["win_probability"][side] for side in SIDES]
    gain, mib = max(result["deviation_gain"].values()), 1024 * run.gibibytes

    wins = read_tables(folder, result_config(result)).replay(games, seed=1)
    errors = max(
        abs(won / games - rate) / max(math.sqrt(rate * (1 - rate) / games), 1e-12)
        for won, rate in zip(wins, rates, strict=True)
    )
    within_limits = result["seconds"] <= MOST_SECONDS and mib <= MOST_MIB
    passed = gain <= MOST_GAIN and within_limits and errors <= MOST_ERRORS
    cells = (
        setting or "as printed",
        " / ".join(f"{rate:.4f}" for rate in rates),
        f"{gain:.1e}",
        "yes" if result["details"]["threats"] else "no",
        f"{run.seconds:.0f}",
        f"{mib:.0f}",
        f"{errors:.1f}",
        "pass" if passed else "FAIL",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return passed


def main() -> int:
    """Run the printed deck, then each variation."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--games", type=int, default=10_000, help="games to replay")
    parser.add_argument("--time-limit", type=float, default=MOST_SECONDS, metavar="S")
    arguments = parser.parse_args()

    # This compiles the kernels, so that no run below pays for it.
    python(*SOLVE, "--config", "mansion6", "--set=analysis=three_sided", "--method", "cfr")
    print("| Rules | Village / Werewolves / Fox | Gain | Threats | CPU s | MiB | Replay errors | |")
    print("|---|---|---|---|---|---|---|---|")
    passed = True
    for setting in ("", *arguments.settings):
        with tempfile.TemporaryDirectory() as folder:
            passed &= measure(setting, arguments.games, arguments.time_limit, Path(folder) / "out")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
