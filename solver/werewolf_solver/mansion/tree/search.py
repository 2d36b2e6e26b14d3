"""Solve one profile's game, or only find a plan that is good enough.

A small game goes straight to the sequence-form LP. In a large one, nearly every action is a bad
one. There CFR points out the good ones, and each side's LP is solved over those alone, against
an opponent who keeps every action. Bounds always come from best responses in the whole game.
"""

from dataclasses import replace

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr import MAX_ITERATIONS, Learner
from werewolf_solver.engine.form import Floats, SequenceForm
from werewolf_solver.engine.lp import Program, solve_lp
from werewolf_solver.engine.restrict import restrict
from werewolf_solver.engine.solution import Solution, better_halves, measured
from werewolf_solver.mansion.tree.thinning import thinnest

NOISE = 1e-12
"""Rounding error in a bound."""

_SMALL = 5_000  # With fewer sequences than this, the whole LP is the quickest way.
_LP_GAP = 1e-9
_NEARLY = 1e-3
# After so many iterations, an action is kept if it has this share of the likeliest one's chance.
_TURNS = ((10, 0.1), (40, 1e-2), (160, 1e-2), (640, 1e-3), (2560, 1e-4), (10_240, 1e-6))
_PATIENCE = 640
_SEQUENCES_PER_ITERATION = 200  # The size of LP that is worth a try.


def wins_only(form: SequenceForm) -> SequenceForm:
    """The same game without the leaves where the Village loses, which are most of them."""
    tree, wins = form.tree, np.flatnonzero(form.float_payoffs[form.tree.leaf_outcome, 0])
    if not len(wins):
        return form
    smaller = replace(
        tree,
        leaf_sequences=tree.leaf_sequences.take(wins, axis=1),
        leaf_chance=tree.leaf_chance[wins],
        leaf_outcome=tree.leaf_outcome[wins],
    )
    return SequenceForm(smaller, form.payoffs)


def by_cfr(form: SequenceForm, tolerance: float, enough: float, control: Control) -> Solution:
    """Iterate until the tolerance is met or the plan secures `enough`."""
    learner, until = Learner(form, "auto"), 10
    while True:
        found = learner.solve(tolerance, control, until)
        spent = learner.exhausted or until >= MAX_ITERATIONS or control.stopped
        if spent or found.converged or found.lower >= enough:
            return found
        until *= 2


def by_lp(form: SequenceForm, tolerance: float, enough: float, control: Control) -> Solution:
    """Find optimal strategies, or stop at a plan that secures `enough`."""
    if _sequences(form) < _SMALL:
        return solve_lp(form, _LP_GAP, control)
    learner = Learner(form, "auto")
    best = measured(form, form.uniform(), tolerance, "lp")
    for until, share in _TURNS:
        near = learner.solve(NOISE, control, until)
        for side in range(2):
            if control.stopped or max(near.lower, best.lower) >= enough:
                return better_halves(form, best, near, tolerance)
            strategy = _on_support(form, side, near, share, until, control)
            if strategy is not None:
                profile = (*best.strategies[:side], strategy, *best.strategies[side + 1 :])
                best = better_halves(
                    form, best, measured(form, profile, tolerance, "lp"), tolerance
                )
        # Early turns are cheap, so they go on past the tolerance: most close the gap altogether.
        if best.nash_conv <= max(_LP_GAP, tolerance if until >= _PATIENCE else 0):
            return best
    best = better_halves(form, best, near, tolerance)
    if best.nash_conv <= max(tolerance, NOISE):
        return best
    return better_halves(form, best, solve_lp(form, tolerance, control), tolerance)


def _sequences(form: SequenceForm) -> int:
    return sum(player.sequences for player in form.players)


def _on_support(
    form: SequenceForm, side: int, near: Solution, share: float, iterations: int, control: Control
) -> Floats | None:
    """The side's safest strategy among the actions that `near` favours, if that LP is small."""
    room, strategy = _SEQUENCES_PER_ITERATION * iterations, near.strategies[side]
    smaller = restrict(form, side, strategy, share)
    if _sequences(smaller.form) > room and near.nash_conv < _NEARLY:
        # CFR spreads its play over actions that tie, where a few of them would do.
        slack = near.nash_conv + NOISE
        goal = near.upper + slack if side else near.lower - slack
        _, strategy = thinnest(form, side, strategy, goal, hurry=True)
        smaller = restrict(form, side, strategy, share)
    if _sequences(smaller.form) > room:
        return None
    program = Program(smaller.form)
    return smaller.lifted(program.profile()[side]) if program.run(control) else None
