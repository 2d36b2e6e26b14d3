"""Counterfactual regret minimisation for two-player constant-sum games.

The variants are CFR+ (Tammelin, 2014), discounted CFR (Brown and Sandholm, 2019), predictive CFR+
(Farina, Kroer and Sandholm, 2021) and predictive discounted CFR+ (Xu and others, 2024). Players
update in turn, and the prediction is the last instantaneous regret. "damped" is the last of those
with a prediction that counts for less (Meng and others, arXiv 2503.12770).

"restarted" goes on from its average whenever the gap has shrunk enough, or half of the run has
passed without that. Its gap often falls geometrically, but it can stall. So the default, "auto",
hands the regrets back and forth between it and "damped" whenever progress is poor. On larger
games, DCFR gets a trial too.
"""

from dataclasses import replace
from typing import Final, Literal, TypeAlias

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr_kernels import (
    AGE,
    DONE,
    RESTART_GAP,
    CfrState,
    Matrix,
    Record,
    Rule,
    iterate_zero_sum,
)
from werewolf_solver.engine.clock import working_seconds
from werewolf_solver.engine.form import Floats, Profile, SequenceForm, Treeplex, indices
from werewolf_solver.engine.layout import BLOCK, Layout, layout_of
from werewolf_solver.engine.response import counterfactual_reach, plans_of
from werewolf_solver.engine.solution import Solution, better_halves, measured

Variant: TypeAlias = Literal["cfr+", "dcfr", "pcfr+", "pdcfr+", "damped", "restarted", "auto"]

RULES: Final[dict[Variant, Rule]] = {
    "cfr+": Rule(alpha=0.0, negative=0.0, prediction=0.0, gamma=1.0),
    "dcfr": Rule(alpha=1.5, negative=0.5, prediction=0.0, gamma=2.0),
    "pcfr+": Rule(alpha=0.0, negative=0.0, prediction=1.0, gamma=2.0),
    "pdcfr+": Rule(alpha=2.3, negative=0.0, prediction=1.0, gamma=5.0),
    "damped": Rule(alpha=2.0, negative=0.0, prediction=0.6, gamma=5.0),
    "restarted": Rule(alpha=0.0, negative=0.9, prediction=0.0, gamma=1.0, restart=0.4),
}
MAX_ITERATIONS = 1_000_000
_SLICE_WORK = 100_000_000  # Sequences and entries visited between looks at the clock.
_ROUNDING = 4e-16  # In units of the largest payoff, a smaller gap is noise.
_OPENING = 200  # Damped iterations, which finish most small games, before the first hand-over.
_TRIAL_WORK = range(50_000, 5_000_000)
_FIRST_REVIEW = 1500
_GOOD_PROGRESS = 0.1  # A variant stays if it shrinks the gap by this while the iterations double.


def fresh_state(layout: Layout, strategy: Floats, plan: Floats) -> CfrState:
    """A learner without regrets, given its first strategy and plan in block order."""
    regret, average, value = np.zeros((3, len(plan)))
    mean, total = np.zeros((2, BLOCK))
    live, idle = (np.zeros(size, np.uint32) for size in (4 * BLOCK, len(layout.blocks.table) + 1))
    return CfrState(regret, strategy, plan, average, value, mean, total, live, idle)


def _payoff_matrix(form: SequenceForm) -> Matrix:
    """The first player's payoffs and their negation, without zero entries."""
    pattern = layout_of(form.tree).pattern
    merged = np.bincount(pattern.leaf_entry, form.leaf_weights[0] / form.unit)
    weight = merged.astype(np.float64, copy=False).take(pattern.entry)
    weight[: len(weight) // 2] *= -1
    if weight.all():
        return Matrix(pattern.start, pattern.row, weight)
    kept = weight != 0
    start = indices(np.concatenate(([0], np.cumsum(kept)))[pattern.start])
    return Matrix(start, pattern.row[kept], weight[kept])


class Learner:
    """One run of one variant, which can be paused and resumed."""

    def __init__(self, form: SequenceForm, variant: Variant, start: Profile | None = None) -> None:
        self.form = form
        self._review, self._gap_at_review = np.inf, 0.0
        if variant == "auto":
            variant = "damped" if start is None else "restarted"
            self._review = float(_OPENING if start is None else _FIRST_REVIEW)
        self.rule = RULES[variant]
        self.exhausted = False  # Whether the gap is down to rounding error.
        self.layout = layout = layout_of(form.tree)
        self.unit = form.unit
        self.matrix = _payoff_matrix(form)
        if start is None:
            self.state = fresh_state(layout, layout.uniform.copy(), np.ones(layout.size))
        else:
            self.state = fresh_state(layout, layout.pack(start), layout.pack(plans_of(form, start)))
            # Regrets as a cold run would have gathered them, but in proportion to the start.
            uniform = form.uniform()
            reach = [counterfactual_reach(form, player, uniform) for player in range(2)]
            self.state.regret[:] = layout.pack(reach) * self.state.strategy
        self.record = Record(self.state.plan.copy(), np.full(2, np.inf), np.zeros(layout.size))
        self._run = np.zeros(4)
        self._run[RESTART_GAP] = np.inf

    @property
    def iterations(self) -> int:
        """How often each player has updated."""
        return int(self._run[DONE])

    @property
    def work(self) -> int:
        """The sequences and matrix entries that one iteration may visit."""
        return self.layout.size + len(self.matrix.row)

    @property
    def gap(self) -> float:
        """The NashConv of the safest strategies so far."""
        return float(self.record.conceded[0] + self.record.conceded[1]) * self.unit

    def advance(self, iterations: int, tolerance: float) -> None:
        """Iterate in compiled code, stopping early at a check that meets the tolerance."""
        until = float(self.iterations + iterations)
        while self.iterations < until and self.gap > tolerance:
            if self.iterations >= self._review:
                self._choose_rule()
            iterate_zero_sum(
                self.layout.blocks,
                self.matrix,
                self.state,
                self.rule,
                self.record,
                self._run,
                min(until, self._review),
                tolerance / self.unit,
            )

    def _choose_rule(self) -> None:
        kept = self.iterations == _OPENING and self._dcfr_takes_over()
        if not kept and self.gap > _GOOD_PROGRESS * self._gap_at_review:
            self.exhausted = (
                self._gap_at_review <= 1000 * _ROUNDING * self.unit
                and self.iterations > _FIRST_REVIEW
            )
            self.rule = RULES["damped" if self.rule.restart else "restarted"]
            self.state.average[:] = self.state.value[:] = 0.0
            np.maximum(self.state.regret, 0.0, out=self.state.regret)
            self._run[AGE], self._run[RESTART_GAP] = 0.0, np.inf
        self._gap_at_review = self.gap
        self._review = float(max(_FIRST_REVIEW, 2 * self.iterations))

    def _dcfr_takes_over(self) -> bool:
        """Try DCFR afresh, and go on with it if it nearly matches the opening in half the time.

        A small game is soon solved anyway, and a huge one has no room for a second learner.
        """
        if self.work not in _TRIAL_WORK:
            return False
        rival = Learner(self.form, "dcfr")
        rival.advance(_OPENING // 2, 0.0)
        self._run[DONE] += rival.iterations
        if rival.gap > 2 * self.gap:
            return False
        self.rule, self.state, self._run[AGE] = rival.rule, rival.state, rival.iterations
        return True

    def solve(self, tolerance: float, control: Control, until: int) -> Solution:
        """Advance in slices until the tolerance is met, `until` is reached or `control` says."""
        target = max(tolerance * (1 - 1e-6) - _ROUNDING * self.unit, _ROUNDING * self.unit)
        steps = 20 * max(1, _SLICE_WORK // (20 * (self.work + 500)))
        while self.iterations < until and not (self.exhausted or control.stopped):
            self.advance(min(steps, until - self.iterations), target)
            control.report(f"CFR iteration {self.iterations:,}: gap {self.gap:.2e}")
            if self.gap <= target:
                self.exhausted = target > tolerance
                break
        return measured(self.form, self.profile(), tolerance, "cfr")

    def profile(self) -> Profile:
        """Each player's safest strategy so far."""
        plans = self.layout.unpack(self.record.plan)
        return tuple(map(Treeplex.normalised, self.form.players, plans))


def solve_cfr(
    form: SequenceForm,
    tolerance: float,
    control: Control,
    *,
    variant: Variant = "auto",
    start: Profile | None = None,
    max_iterations: int = MAX_ITERATIONS,
) -> Solution:
    """Iterate until the measured NashConv meets the tolerance, or a limit is reached."""
    began = working_seconds()
    given = None if start is None else measured(form, start, tolerance, "cfr")
    if given is not None and given.converged:
        return replace(given, solve_seconds=working_seconds() - began)
    learner = Learner(form, variant, start)
    found = learner.solve(tolerance, control, max_iterations)
    if given is not None and not found.converged:
        found = better_halves(form, given, found, tolerance)
    return replace(found, iterations=learner.iterations, solve_seconds=working_seconds() - began)
