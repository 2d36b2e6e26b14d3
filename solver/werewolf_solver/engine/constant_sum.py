"""The default solver for two-player constant-sum games."""

from typing import Literal

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr import solve_cfr
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.solution import Solution, better_halves


def solve_constant_sum(
    form: SequenceForm,
    tolerance: float,
    control: Control,
    *,
    method: Literal["cfr", "lp"] | None = None,
    start: Profile | None = None,
) -> Solution:
    """Bring NashConv within the tolerance. Only the first player's payoffs are read."""
    from werewolf_solver.engine.lp import solve_lp

    if method == "cfr":
        return solve_cfr(form, tolerance, control, start=start)
    if method == "lp":
        return solve_lp(form, tolerance, control)
    found = solve_cfr(form, tolerance, control, start=start, max_iterations=2000)
    if found.converged or control.stopped:
        return found
    return better_halves(form, found, solve_lp(form, tolerance, control), tolerance)
