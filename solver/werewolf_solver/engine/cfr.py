"""Counterfactual regret minimisation for two-player constant-sum games.

The variants are CFR+ (Tammelin, 2014), discounted CFR (Brown and Sandholm, 2019), predictive CFR+
(Farina, Kroer and Sandholm, 2021) and predictive discounted CFR+ (Xu and others, 2024). Players
update in turn. The prediction is the last instantaneous regret.
"""

import time
from dataclasses import replace
from typing import Final, Literal, TypeAlias

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr_kernels import Matrix, Rule, State, iterate_zero_sum
from werewolf_solver.engine.form import Profile, SequenceForm, indices
from werewolf_solver.engine.layout import BLOCK, Layout, layout_of
from werewolf_solver.engine.response import plans_of
from werewolf_solver.engine.solution import Solution, better_halves, measured

Variant: TypeAlias = Literal["cfr+", "dcfr", "pcfr+", "pdcfr+"]

RULES: Final[dict[Variant, Rule]] = {
    "cfr+": Rule(alpha=0.0, negative=0.0, prediction=0.0, gamma=1.0),
    "dcfr": Rule(alpha=1.5, negative=0.5, prediction=0.0, gamma=2.0),
    "pcfr+": Rule(alpha=0.0, negative=0.0, prediction=1.0, gamma=2.0),
    "pdcfr+": Rule(alpha=2.3, negative=0.0, prediction=1.0, gamma=5.0),
}
MAX_ITERATIONS = 1_000_000
SLICE_WORK = 30_000_000  # Sequences and entries visited between looks at the clock.


def fresh_state(form: SequenceForm, layout: Layout, profile: Profile) -> State:
    """A learner that has no regrets yet, and first plays `profile`."""
    size = layout.size
    return State(
        regret=np.zeros(size),
        strategy=layout.pack(profile),
        plan=layout.pack(tuple(plans_of(form, profile))),
        average=np.zeros(size),
        value=np.zeros(size),
        live=np.zeros(size, dtype=np.uint32),
        mean=np.zeros(BLOCK),
        total=np.zeros(BLOCK),
    )


def payoff_matrix(form: SequenceForm) -> tuple[Matrix, float]:
    """The first player's payoffs without zero entries, in a unit that makes the largest 1."""
    layout = layout_of(form.tree)
    pattern = layout.pattern
    unit = float(np.abs(form.float_payoffs[:, 0]).max(initial=0.0)) or 1.0
    weight = np.bincount(pattern.leaf_entry, form.leaf_weights[0] / unit).take(pattern.entry)
    weight[: len(weight) // 2] *= -1
    kept = np.flatnonzero(weight)
    start = indices(np.searchsorted(kept, pattern.start))
    return Matrix(start, pattern.row[kept], weight[kept].astype(np.float64, copy=False)), unit


class Learner:
    """One run of one variant, which can be paused and resumed."""

    def __init__(self, form: SequenceForm, variant: Variant, start: Profile | None = None) -> None:
        self.form = form
        self.rule = RULES[variant]
        self.layout = layout_of(form.tree)
        self.matrix, self.unit = payoff_matrix(form)
        self.state = fresh_state(form, self.layout, start or form.uniform())
        self.iterations = 0
        self.conceded = np.full((2, 2), np.inf)

    @property
    def work(self) -> int:
        """The sequences and matrix entries that one iteration may visit."""
        return self.layout.size + len(self.matrix.row)

    @property
    def gap(self) -> float:
        """The NashConv at the last check."""
        return float(self.conceded.min(axis=1).sum()) * self.unit

    def advance(self, iterations: int, tolerance: float) -> None:
        """Iterate, stopping early at a check that meets the tolerance."""
        period = max(10, int(2 * self.iterations**0.5))
        self.iterations = iterate_zero_sum(
            self.layout.blocks,
            self.matrix,
            self.state,
            self.rule,
            self.iterations,
            self.iterations + iterations,
            period,
            tolerance / self.unit,
            self.conceded,
        )

    def profile(self) -> Profile:
        """For each player, the safer of the average and the last strategy."""
        averages = self.layout.unpack(self.state.average)
        lasts = self.layout.unpack(self.state.strategy)
        return tuple(
            last if conceded[1] < conceded[0] else own.normalised(average)
            for own, average, last, conceded in zip(
                self.form.players, averages, lasts, self.conceded, strict=True
            )
        )


def solve_cfr(
    form: SequenceForm,
    tolerance: float,
    control: Control,
    *,
    variant: Variant = "pdcfr+",
    start: Profile | None = None,
    max_iterations: int = MAX_ITERATIONS,
) -> Solution:
    """Iterate until the measured NashConv meets the tolerance, or a limit is reached."""
    began = time.perf_counter()
    best = measured(form, start or form.uniform(), tolerance, "cfr")
    learner = Learner(form, variant, start)
    while not best.converged and not control.stopped and learner.iterations < max_iterations:
        steps = min(max(100, learner.iterations), max(10, SLICE_WORK // learner.work))
        learner.advance(min(steps, max_iterations - learner.iterations), tolerance)
        control.report(f"CFR iteration {learner.iterations:,}: gap {learner.gap:.2e}")
        if learner.gap <= tolerance or control.stopped or learner.iterations >= max_iterations:
            found = measured(form, learner.profile(), tolerance, "cfr")
            best = better_halves(form, best, found, tolerance)
    return replace(best, iterations=learner.iterations, solve_seconds=time.perf_counter() - began)
