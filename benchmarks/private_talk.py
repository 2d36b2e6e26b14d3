"""How narrow the full deck's private guarantee gets in ten minutes, and in how much memory.

python benchmarks/private_talk.py                          the target: 0.25 wide, within 4 GiB
python benchmarks/private_talk.py --time-limit 60 --set reveal_roles=true
python benchmarks/private_talk.py --out out/private        keep the tables, for `solve verify`
"""

import argparse
import json
import resource
import subprocess
import sys

SECONDS = 600
WIDEST = 0.25
MOST_GIB = 4
SHOWN_PROFILES = 6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--time-limit", type=float, default=SECONDS, metavar="SECONDS")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--out", metavar="DIR")
    given = parser.parse_args()
    command = [
        *(sys.executable, "-m", "werewolf_solver", "--config", "mansion9", "--json"),
        *(f"--set={setting}" for setting in ("talk=private", *given.set)),
        f"--time-limit={given.time_limit}",
        *([f"--out={given.out}"] if given.out else []),
    ]
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if not run.stdout:
        sys.exit(run.returncode)
    result, usage = json.loads(run.stdout), resource.getrusage(resource.RUSAGE_CHILDREN)

    print("| Claims of the Werewolves and the Fox | Lower | Upper |\n|---|---:|---:|")
    for profile in result["details"]["profiles"][:SHOWN_PROFILES]:
        print(
            f"| {', '.join(profile['claims'])} | {profile['lower']:.4f} | {profile['upper']:.4f} |"
        )
    lower, upper = (result["village_guarantee"][bound] for bound in ("lower", "upper"))
    gib = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(
        f"\n[{lower:.4f}, {upper:.4f}], {upper - lower:.4f} wide (target {WIDEST}), after "
        f"{result.get('iterations', 0):,} games in {result['seconds']:.0f} s; "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU and {gib:.2f} GiB (target {MOST_GIB})."
    )
    sys.exit(upper - lower > WIDEST or gib > MOST_GIB)


if __name__ == "__main__":
    main()
