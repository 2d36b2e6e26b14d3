"""Measurements that need no peer: growth with size, and start-up."""

import json
import tempfile

from processes import SOLVE, python

from peers.figures import Ratio, figure, median, table, verdict
from peers.games import duel
from peers.races import iteration_seconds
from werewolf_solver.engine.compiler import compile_game

HEADER = ["Measure", "Figure", "Target"]


def scale(rounds: int) -> str:
    """From the 9-day Duel to the 11-day one with 7 footprints."""
    # First, while this process is small: a child's peak memory starts from its parent's.
    rules = ("--set", "days=11", "--set", "footprints=7", "--tolerance", "1e-4")
    match = python(*SOLVE, "--config", "duel", *rules, "--json")
    solved = json.loads(match.out)["exploitability"] <= 1e-4
    forms = [compile_game(duel(*size)).form for size in ((9, 5), (11, 7))]
    costs: list[list[float]] = [[], []]
    for _ in range(rounds):
        for cost, form in zip(costs, forms, strict=True):
            seconds, work = iteration_seconds(form)
            cost.append(seconds / work)
    growth = Ratio(costs[1], costs[0])
    rows = [
        ["CFR+, for each sequence and non-zero, at 9 days", f"{median(costs[0], 1e-9)} ns", ""],
        ["The same at 11 days", f"{median(costs[1], 1e-9)} ns", ""],
        ["Growth", str(growth), verdict("at most 1.5", growth.median <= 1.5)],
        [
            "The whole 11-day match to 1e-4",
            f"{figure(match.seconds)} s, {match.gibibytes:.2f} GiB",
            verdict("2 GiB", solved and match.gibibytes <= 2),
        ],
    ]
    return table("Growth with size", HEADER, rows)


def startup(rounds: int) -> str:
    """What a user waits for before and around the solving."""
    solve = (*SOLVE, "--config", "duel")
    with tempfile.TemporaryDirectory() as cache:
        cold = python(*solve, NUMBA_CACHE_DIR=cache)
        runs = [
            (python(*solve, NUMBA_CACHE_DIR=cache), python("-c", "import numba, scipy.optimize"))
            for _ in range(rounds)
        ]
    warm, imports = ([run.seconds for run in column] for column in zip(*runs, strict=True))
    ratio = Ratio(warm, imports)
    log = python("-X", "importtime", *SOLVE, "--help").err
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    heavy = sorted(imported & {"numba", "scipy"})
    rows = [
        ["`solve --config duel`, warm", f"{median(warm, 1)} s", ""],
        ["Importing numba and scipy.optimize", f"{median(imports, 1)} s", ""],
        ["Their ratio", str(ratio), verdict("at most 2", ratio.median <= 2)],
        [
            "Of those, `solve --help` imports",
            ", ".join(heavy) or "neither",
            verdict("neither", not heavy),
        ],
        [
            "`solve --config duel`, first run",
            f"{figure(cold.seconds)} s",
            verdict("says that it is compiling", "compiling" in cold.err.lower()),
        ],
    ]
    return table("Start-up", HEADER, rows)
