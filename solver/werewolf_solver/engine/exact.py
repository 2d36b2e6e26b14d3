"""Prove the value of a two-player constant-sum game, or else rational bounds on it.

However a rational strategy was found, its bound comes from a rational best response to it in the
whole game. So nothing here has to be trusted but that.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.lp import Program
from werewolf_solver.engine.rational import (
    ZERO,
    ExactForm,
    Rational,
    exact_strategy,
    fraction,
    on_grid,
)
from werewolf_solver.engine.restrict import restrict
from werewolf_solver.engine.simplex import optimal_plans

_SMALL = 3000  # With fewer sequences than this, the whole LP is solved at once.
_SHARES = (1e-4, 1e-9)
_FINE = 1e-11  # In units of the largest payoff: a gap at which the support is worth trusting.


@dataclass(frozen=True)
class Proof:
    """Rational strategies, and what rational best responses to them give the first player."""

    strategies: tuple[list[Fraction], ...]
    lower: Fraction
    upper: Fraction

    @property
    def value(self) -> Fraction | None:
        """The game's value, where the bounds meet."""
        return self.lower if self.lower == self.upper else None


class _Safest:
    """Each player's best rational strategy so far."""

    def __init__(self, form: SequenceForm) -> None:
        self.exact = ExactForm(form)
        self.best: dict[int, tuple[Rational, Sequence[Rational]]] = {}

    def offer(self, player: int, strategy: Sequence[Rational]) -> None:
        bound = self.exact.guarantee(player, strategy)
        sign = 1 if player else -1
        if player not in self.best or sign * bound < sign * self.best[player][0]:
            self.best[player] = bound, strategy

    def offer_rounded(self, profile: Profile) -> None:
        for player, own in enumerate(self.exact.form.players):
            self.offer(player, on_grid(own, profile[player]))

    @property
    def closed(self) -> bool:
        return len(self.best) == 2 and self.best[0][0] == self.best[1][0]

    def proof(self) -> Proof:
        (lower, first), (upper, second) = self.best[0], self.best[1]
        strategies = tuple(list(map(fraction, strategy)) for strategy in (first, second))
        return Proof(strategies, fraction(lower), fraction(upper))


def _optimal(exact: ExactForm, control: Control) -> list[list[Rational]]:
    program = Program(exact.form)
    basis = program.basis() if program.run(control) else None
    if control.stopped:
        raise TimeoutError
    control.report("solving the LP's basis in rational arithmetic")
    return list(map(exact_strategy, exact.form.players, optimal_plans(exact, basis, control)))


def _try_supports(safest: _Safest, near: Profile, control: Control) -> None:
    """Solve, for each player, the smaller LP on the actions that `near` uses."""
    form = safest.exact.form
    for share in _SHARES:
        for player in range(2):
            if safest.closed:
                return
            smaller = restrict(form, player, near[player], share)
            strategy = np.array(_optimal(ExactForm(smaller.form), control)[player], dtype=object)
            safest.offer(player, smaller.lifted(strategy, ZERO).tolist())


def prove(form: SequenceForm, near: Profile, control: Control, *, budget: float = 120.0) -> Proof:
    """Seek exact optimal strategies, starting from good ones, for up to `budget` seconds.

    Failing that, the bounds are those of the best strategies found, rounded to rationals.
    """
    control = Budget(control, budget)
    safest = _Safest(form)
    with suppress(TimeoutError):
        if sum(player.sequences for player in form.players) > _SMALL:
            share = Budget(control, control.remaining * 0.7)
            refined = solve_constant_sum(form, _FINE * form.unit, share, start=near)
            near = refined.strategies
            if refined.nash_conv == 0:  # As with pure strategies, floats may be exact already.
                safest.offer_rounded(near)
            _try_supports(safest, near, control)
        if not safest.closed:
            for player, strategy in enumerate(_optimal(safest.exact, control)):
                safest.offer(player, strategy)
    if not safest.closed:
        safest.offer_rounded(near)
    return safest.proof()
