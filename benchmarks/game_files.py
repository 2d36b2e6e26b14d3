"""Show that time and memory grow linearly with a game file.

    python benchmarks/game_files.py [--rounds N] [SHAPE...]

Each shape is written at two sizes, ten times apart. Each is read, solved and saved, and verified,
in processes of their own that take turns. The cost of the same job on a tiny file is taken off
before the two sizes are compared.
"""

import argparse
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from processes import python

HEAD = 'EFG 2 R "Benchmark" { "One" "Two" }\n'
READ = """
import pathlib, sys
from werewolf_solver.formats.gambit.read import read_game
read_game(pathlib.Path(sys.argv[1]))
"""


def wide_tree(size: int) -> Iterator[str]:
    """Chance picks one of many 3 by 3 games. No two leaves share an outcome."""
    rng, games = random.Random(0), max(1, size // 655)
    yield HEAD + 'c "" 1 "" { ' + f'"" 1/{games} ' * games + "} 0\n"
    for game in range(1, games + 1):
        yield f'p "" 1 {game} "game {game}" {{ "rock" "paper" "scissors" }} 0\n'
        for row in range(3):
            yield f'p "" 2 {game} "game {game}" {{ "rock" "paper" "scissors" }} 0\n'
            for column in range(3):
                payoff, outcome = rng.uniform(-1, 1), 9 * game + 3 * row + column
                yield f't "" {outcome} "outcome" {{ {payoff:.6f}, {-payoff:.6f} }}\n'


def table(size: int) -> Iterator[str]:
    """A square table of random payoffs."""
    rng, side = random.Random(0), max(2, round((size / 19) ** 0.5))
    yield f'NFG 1 R "Benchmark" {{ "One" "Two" }} {{ {side} {side} }}\n'
    for _ in range(side * side):
        payoff = rng.uniform(-1, 1)
        yield f"{payoff:.6f} {-payoff:.6f}\n"


def deep_tree(depth: int) -> Iterator[str]:
    """The players take turns to stop or go on, and whoever stops loses."""
    yield HEAD
    for level in range(depth):
        player = level % 2 + 1
        yield f'p "" {player} {level} "" {{ "stop" "go" }} 0\n'
        yield f't "" {player} "" {{ {"-1 1" if player == 1 else "1 -1"} }}\n'
    yield 't "" 0\n'


SHAPES: dict[str, tuple[Callable[[int], Iterator[str]], int]] = {
    "wide": (wide_tree, 9_000_000),
    "table": (table, 9_000_000),
    "deep": (deep_tree, 10_000),
}


def cost(arguments: list[str]) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one process."""
    run = python(*arguments)
    return run.seconds, 1024 * run.gibibytes


def jobs(path: Path) -> dict[str, list[str]]:
    """The arguments of each job on a file."""
    solve, out = ["-m", "werewolf_solver"], str(path.with_suffix(""))
    return {
        "read": ["-c", READ, str(path)],
        "solve": [*solve, "--config", str(path), "--method=cfr", "--tolerance=1e-3", "--out", out],
        "verify": [*solve, "verify", out],
    }


def measure(name: str, folder: Path, rounds: int) -> None:
    """Print a row for each job on one shape."""
    shape, size = SHAPES[name]
    paths = [folder / f"{name}{n}.efg" for n in (2, size, 10 * size)]
    for path, n in zip(paths, (2, size, 10 * size), strict=True):
        with path.open("w") as file:
            file.writelines(shape(n))
    cost(jobs(paths[1])["solve"])  # Compiles the kernels, if need be.
    sizes = " and ".join(f"{path.stat().st_size / 1e6:.1f}" for path in paths[1:])
    for job in jobs(paths[0]):
        runs = [[cost(jobs(path)[job]) for path in paths] for _ in range(rounds)]
        cells = []
        for index, unit in enumerate(("s", "MB")):
            tiny, small, large = (
                statistics.median(run[at][index] for run in runs) for at in range(3)
            )
            growth = (large - tiny) / max(small - tiny, 1e-9)
            cells.append(f"{small:.1f} and {large:.1f} {unit} | {growth:.1f}")
        print(f"| {name}, {sizes} MB | {job} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| Files | Job | CPU time | Growth | Peak memory | Growth |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.shapes or SHAPES:
            measure(name, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
