"""The default solver for two-player constant-sum games.

CFR runs first, since it often finishes long before an LP would. Whenever its iterations have
tripled without the end in sight, the simplex method gets a turn of about the same cost: on the
whole game if that is small, or on the actions that CFR has come to favour if it is large. Turns
are counted in iterations, not seconds, so the same game always gives the same strategies.
"""

from dataclasses import replace
from typing import Literal

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr import MAX_ITERATIONS, Learner, solve_cfr
from werewolf_solver.engine.clock import starting_up, working_seconds
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.restrict import restrict
from werewolf_solver.engine.solution import NOISE, Solution, better_halves, measured

_FIRST_TURN = 1500
_IN_SIGHT = 10  # Within this many times the tolerance, CFR gets one more turn to finish alone.
_ROWS_PER_ITERATION = 8  # An LP gets a turn once it has at most this many rows for each iteration.
_SHARES = (1e-2, 1e-3, 1e-5)  # How rare an action may be and still count as favoured, by turn.


def solve_constant_sum(
    form: SequenceForm,
    tolerance: float,
    control: Control,
    *,
    method: Literal["cfr", "lp"] | None = None,
    start: Profile | None = None,
) -> Solution:
    """Bring NashConv within the tolerance. Only the first player's payoffs are read."""
    if method == "cfr":
        return solve_cfr(form, tolerance, control, start=start)
    if method == "lp":
        with starting_up():
            from werewolf_solver.engine.lp import solve_lp

        return solve_lp(form, tolerance, control)
    began = working_seconds()
    given = None if start is None else measured(form, start, tolerance, "cfr")
    found = given if given and given.converged else _in_turns(form, tolerance, control, given)
    return replace(found, solve_seconds=working_seconds() - began)


def _rows(form: SequenceForm) -> int:
    return form.players[0].infosets + form.players[1].sequences


def _in_turns(
    form: SequenceForm, tolerance: float, control: Control, best: Solution | None
) -> Solution:
    learner = Learner(form, "auto", None if best is None else best.strategies)
    until, turn, lp_tried, was_in_sight = _FIRST_TURN, 0, False, False
    while True:
        found = learner.solve(tolerance, control, until)
        best = found if best is None else better_halves(form, best, found, tolerance)
        last = learner.exhausted or until >= MAX_ITERATIONS
        in_sight = best.nash_conv <= _IN_SIGHT * tolerance
        if not (best.converged or control.stopped or lp_tried):
            if last or _rows(form) <= until:
                with starting_up():
                    from werewolf_solver.engine.lp import solve_lp

                whole = replace(solve_lp(form, tolerance, control), method="cfr+lp")
                best, lp_tried = better_halves(form, best, whole, tolerance), True
            elif _rows(form) > 3 * until and (was_in_sight or not in_sight):
                share = _SHARES[min(turn, len(_SHARES) - 1)]
                best = _on_supports(form, found, best, share, until, tolerance, control)
        if last or best.converged or control.stopped or best.nash_conv <= NOISE * form.unit:
            break
        until, turn, was_in_sight = 3 * until, turn + 1, in_sight
    return replace(best, iterations=learner.iterations)


def _on_supports(
    form: SequenceForm,
    near: Solution,
    best: Solution,
    share: float,
    iterations: int,
    tolerance: float,
    control: Control,
) -> Solution:
    """Improve on `best` by an LP for each player, kept to the actions that `near` favours."""
    with starting_up():
        from werewolf_solver.engine.lp import Program

    for player in range(2):
        smaller = restrict(form, player, near.strategies[player], share)
        if _rows(smaller.form) > _ROWS_PER_ITERATION * iterations:
            break
        program = Program(smaller.form)
        if not program.run(control, pivots=max(iterations, 2 * _FIRST_TURN)):
            break
        profile = list(best.strategies)
        profile[player] = smaller.lifted(program.profile()[player])
        found = measured(form, tuple(profile), tolerance, "cfr+lp")
        best = better_halves(form, best, found, tolerance)
        if best.converged:
            break
    return best
