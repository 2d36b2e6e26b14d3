"""How narrow the full deck's private guarantee gets, in how much time and memory.

python benchmarks/private_talk.py                          target: 0.15 wide, in 10 minutes, 4 GiB
python benchmarks/private_talk.py --time-limit 60 --set reveal_roles=true
python benchmarks/private_talk.py --out out/private        keep the tables, for `solve verify`
"""

import argparse
import json
import sys

from processes import SOLVE, python

MOST_SECONDS = 600
WIDEST = 0.15
MOST_GIB = 4
SHOWN_PROFILES = 6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--time-limit", type=float, metavar="SECONDS")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--out", metavar="DIR")
    given = parser.parse_args()
    run = python(
        *(*SOLVE, "--config", "mansion9", "--json"),
        *([f"--time-limit={given.time_limit}"] if given.time_limit else []),
        *(f"--set={setting}" for setting in ("talk=private", *given.set)),
        *([f"--out={given.out}"] if given.out else []),
    )
    result, gib = json.loads(run.out), run.gibibytes

    print("| The liars' claims | Lower | Upper |\n|---|---:|---:|")
    for profile in result["details"]["profiles"][:SHOWN_PROFILES]:
        print(
            f"| {', '.join(profile['claims'])} | {profile['lower']:.4f} | {profile['upper']:.4f} |"
        )
    lower, upper = (result["village_guarantee"][bound] for bound in ("lower", "upper"))
    print(
        f"\n[{lower:.4f}, {upper:.4f}], {upper - lower:.4f} wide (target {WIDEST}), in "
        f"{run.wall_seconds:.0f} s (target {MOST_SECONDS}), {run.seconds:.0f} s of CPU and "
        f"{gib:.2f} GiB (target {MOST_GIB})."
    )
    sys.exit(upper - lower > WIDEST or run.wall_seconds > MOST_SECONDS or gib > MOST_GIB)


if __name__ == "__main__":
    main()
