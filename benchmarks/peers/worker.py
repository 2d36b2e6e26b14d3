"""Runs inside the peers' environment, and imports nothing of ours.

    worker.py PEER FILE.efg     load a game, then answer JSON requests, one a line

Times are CPU seconds of iterating alone: a peer's set-up and its checks are free.
"""

import json
import math
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyspiel

MEMORY = 4 << 30  # A peer that needs more fails, and spares the machine.


class Run(NamedTuple):
    """A fresh solver: one call iterates, the other measures NashConv."""

    step: Callable[[], object]
    gap: Callable[[], float]


Starter = Callable[[str], Run]


def open_spiel(name: str) -> Starter:
    game = pyspiel.load_game(name)

    def start(_variant: str) -> Run:
        solver = pyspiel.CFRPlusSolver(game)
        return Run(
            solver.evaluate_and_update_policy,
            lambda: pyspiel.nash_conv(game, solver.average_policy()),
        )

    return start


def lite_efg(name: str) -> Starter:
    import LiteEFG
    from LiteEFG.baselines import DCFR, PCFR, CFRplus

    LiteEFG.OpenSpielEnv(pyspiel.load_game(name), regenerate=True)
    converted = max(Path.home().glob("game_instances/*.openspiel"), key=os.path.getmtime)

    def start(variant: str) -> Run:
        graph = {"cfr+": CFRplus, "dcfr": DCFR, "pcfr+": PCFR}[variant].graph()
        env = LiteEFG.FileEnv(str(converted), traverse_type="Enumerate")
        env.set_graph(graph)  # A second graph would crash it, so each run has its own.
        strategy = graph.current_strategy()
        if variant == "dcfr":  # It keeps an average of its own.
            average = graph.current_strategy("average-iterate")
            return Run(lambda: graph.update_graph(env), lambda: sum(env.exploitability(average)))

        def step() -> None:
            graph.update_graph(env)
            env.update_strategy(strategy)

        kinds = ("linear-avg-iterate", "last-iterate")
        return Run(step, lambda: min(sum(env.exploitability(strategy, kind)) for kind in kinds))

    return start


def no_regret(name: str) -> Starter:
    import noregret

    kernel = noregret.FPKer()
    game = noregret.to_efg(kernel, noregret.OpenSpielGame(kernel, name))
    polytopes = (game.row_sequence_form_polytope, game.column_sequence_form_polytope)

    def start(variant: str) -> Run:
        predict = variant == "pcfr+"
        kind = noregret.DCFR if variant == "dcfr" else noregret.CFR_plus
        learners = [kind(kernel, one, **({"gamma": 2} if predict else {})) for one in polytopes]
        plans = [learner.output(predict) for learner in learners]

        def step() -> None:
            for player, learner in enumerate(learners):
                learner.observe(game.utility(player, plans[1 - player]))
                plans[player] = learner.output(predict)

        def gap() -> float:
            averages = [learner.average_strategy for learner in learners]
            return float(min(game.nash_gap(*averages), game.nash_gap(*plans)))

        return Run(step, gap)

    return start


PEERS = {"OpenSpiel": open_spiel, "LiteEFG": lite_efg, "NoRegret": no_regret}


def timed(run: Run, iterations: int) -> float:
    began = time.process_time()
    for _ in range(iterations):
        run.step()
    return time.process_time() - began


def per_iteration(run: Run, seconds: float) -> float:
    """The seconds that an iteration takes, over about `seconds` of them."""
    iterations = max(3, int(seconds / max(timed(run, 1), 1e-6)))
    return timed(run, iterations) / iterations


def to_tolerance(run: Run, tolerance: float, cap: float) -> tuple[float, bool]:
    """The seconds spent, and whether the tolerance was met before `cap` ran out."""
    spent, done = 0.0, 0
    while spent < cap:
        iterations = math.ceil(max(2, done / 20))
        spent, done = spent + timed(run, iterations), done + iterations
        if run.gap() <= tolerance:
            return spent, True
    return spent, False


def serve(peer: str, path: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # LiteEFG prints banners.
    start = PEERS[peer](f"efg_game(filename={path})")
    paced = start("cfr+")
    timed(paced, 10)  # OpenSpiel prunes what nobody reaches, so its first iterations are slower.
    print(json.dumps("ready"), file=answers)
    for line in sys.stdin:
        request = json.loads(line)
        if "variant" in request:
            answer: object = to_tolerance(start(request.pop("variant")), **request)
        else:
            answer = per_iteration(paced, **request)
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    serve(*sys.argv[1:])
