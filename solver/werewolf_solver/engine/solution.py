"""What the solvers hand back."""

from dataclasses import dataclass
from typing import Literal

from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.response import evaluate_constant_sum

NOISE = 1e-14  # In units of the largest payoff, a smaller gap may be rounding error.


@dataclass(frozen=True)
class Solution:
    """Strategies for a two-player constant-sum game, with bounds computed from them.

    All three numbers are payoffs of the first player: `lower` is what the first strategy
    secures, `upper` is the most that the second concedes, and `value` is what they give together.
    """

    strategies: Profile
    lower: float
    value: float
    upper: float
    converged: bool
    method: Literal["cfr", "lp", "cfr+lp"]
    iterations: int = 0
    solve_seconds: float = 0.0

    @property
    def nash_conv(self) -> float:
        """The sum of both players' best-response gains. Tolerances apply to this."""
        return self.upper - self.lower


def measured(
    form: SequenceForm, profile: Profile, tolerance: float, method: Literal["cfr", "lp", "cfr+lp"]
) -> Solution:
    """Bound the value by best responses to the very strategies that are handed back."""
    lower, value, upper = evaluate_constant_sum(form, profile)
    return Solution(profile, lower, value, upper, upper - lower <= tolerance, method)


def better_halves(form: SequenceForm, old: Solution, new: Solution, tolerance: float) -> Solution:
    """Keep each player's safer strategy: in a constant-sum game they can be paired freely."""
    first = new if new.lower >= old.lower else old
    second = new if new.upper <= old.upper else old
    if first is second:
        return first
    method = new.method if new.method == old.method else "cfr+lp"
    return measured(form, (first.strategies[0], second.strategies[1]), tolerance, method)
