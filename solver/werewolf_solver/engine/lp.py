"""The sequence-form linear program (Koller, Megiddo and von Stengel, 1996), on HiGHS.

The columns are the first player's plan, then a free value for the second player's root and for
each of their information sets. The LP maximises the root's value. The first rows make the plan
a plan. Then each sequence of the second player has a row: its information set is worth no more
than what the sequence pays directly plus the information sets that follow it. The duals of those
rows are the second player's plan.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from werewolf_models.errors import TooLargeError
from werewolf_solver._run import Control
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.clock import starting_up, working_seconds
from werewolf_solver.engine.form import Profile, SequenceForm, Treeplex
from werewolf_solver.engine.solution import NOISE, Solution, measured

_FEASIBILITY = 1e-9
_REPAIR_SECONDS = 30.0
_SMALL_ENTRIES = 20_000  # Such an LP needs no polling for Ctrl-C, and allows exact pivots.


def flow_matrix(player: Treeplex) -> Any:
    """The matrix E for which plans are the non-negative solutions of E x = (1, 0, 0, ...)."""
    rows = np.concatenate(([0], player.owner + 1, np.arange(1, player.infosets + 1)))
    columns = np.concatenate((np.arange(player.sequences), player.parent))
    signs = np.concatenate((np.ones(player.sequences), -np.ones(player.infosets)))
    return sparse.coo_array((signs, (rows, columns)), (player.infosets + 1, player.sequences))


def load_model(highs: Any, *model: Any) -> None:
    """Hand HiGHS a model, as `passModel` takes it. After a refusal it would solve another one.

    A warning only says that tiny entries were dropped, which the check of each answer allows for.
    """
    if highs.passModel(*model) == highspy.HighsStatus.kError:
        raise TooLargeError("HiGHS refused the LP, whose size or numbers are past its limits")


class Program:
    """A game's LP, loaded into HiGHS."""

    def __init__(self, form: SequenceForm) -> None:
        self.form = form
        first, second = form.players
        weights = form.leaf_weights[0]
        self.unit = float(np.abs(weights).max(initial=0.0)) or 1.0
        own, other = flow_matrix(first), flow_matrix(second)
        paying = np.flatnonzero(weights)
        leaves = form.tree.leaf_sequences[:, paying].astype(np.int64)
        flows, plan = first.infosets + 1, first.sequences
        rows = np.concatenate((own.row, flows + leaves[1], flows + other.col))
        columns = np.concatenate((own.col, leaves[0], plan + other.row))
        entries = np.concatenate((own.data, -weights[paying] / self.unit, other.data))
        height, width = flows + second.sequences, plan + second.infosets + 1
        matrix = sparse.csc_array((entries, (rows, columns)), (height, width))
        cost, floor = np.zeros(width), np.zeros(width)
        cost[plan], floor[plan:] = -1.0, -np.inf
        row_floor, row_ceiling = np.zeros(height), np.zeros(height)
        row_floor[0], row_ceiling[0], row_floor[flows:] = 1.0, 1.0, -np.inf
        self.entries = matrix.nnz
        self.highs = highspy.Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("solver", "simplex")
        self.highs.setOptionValue("small_matrix_value", 1e-12)
        self.highs.setOptionValue("primal_feasibility_tolerance", _FEASIBILITY)
        self.highs.setOptionValue("dual_feasibility_tolerance", _FEASIBILITY)
        load_model(
            self.highs, width, height, matrix.nnz, 1, 1, 0.0,
            cost, floor, np.full(width, np.inf), row_floor, row_ceiling,
            matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data,
            np.zeros(width, dtype=np.int32),
        )  # fmt: skip

    def run(self, control: Control, pivots: int = 2**31 - 1) -> bool:
        """Run the dual simplex method. Tells whether HiGHS reached an optimum."""
        if control.stopped:
            return False

        def poll(event: Any) -> None:
            if control.stopped:
                event.interrupt()

        highs = self.highs
        highs.setOptionValue("simplex_iteration_limit", pivots)
        highs.setOptionValue("time_limit", highs.getRunTime() + control.remaining)
        if self.entries > _SMALL_ENTRIES:
            control.report(f"solving an LP with {self.entries:,} entries")
            highs.cbSimplexInterrupt.subscribe(poll)
        highs.run()
        highs.cbSimplexInterrupt.clear()
        return bool(highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def basis(self) -> list[int]:
        """The optimum's basic columns. A row's slack is numbered after the last column."""
        basis = self.highs.getBasis()
        statuses = enumerate([*basis.col_status, *basis.row_status])
        return [column for column, status in statuses if status == highspy.HighsBasisStatus.kBasic]

    def profile(self) -> Profile:
        """The strategies of the optimum."""
        first, second = self.form.players
        found = self.highs.getSolution()
        return (
            first.normalised(np.array(found.col_value)[: first.sequences]),
            second.normalised(-np.array(found.row_dual)[first.infosets + 1 :]),
        )


def _repaired(program: Program, control: Control) -> Profile:
    """Finish by exact pivots, where payoffs differ in size by more than HiGHS can resolve."""
    with starting_up():
        from werewolf_solver.engine.rational import ExactForm
        from werewolf_solver.engine.simplex import optimal_plans

    form = program.form
    plans = optimal_plans(ExactForm(form), program.basis(), Budget(control, _REPAIR_SECONDS))
    floats = (np.array([float(share) for share in plan]) for plan in plans)
    return tuple(map(Treeplex.normalised, form.players, floats))


def solve_lp(form: SequenceForm, tolerance: float, control: Control) -> Solution:
    """Solve the whole LP. If HiGHS stops short, the bounds are those of uniform play."""
    began = working_seconds()
    program = Program(form)
    solved = program.run(control)
    if not solved and not control.stopped:  # Numerical trouble, which another route may avoid.
        program.highs.clearSolver()
        program.highs.setOptionValue("presolve", "off")
        solved = program.run(control)
    profile = program.profile() if solved else form.uniform()
    found = measured(form, profile, tolerance, "lp")
    if (
        solved
        and found.nash_conv > max(tolerance, NOISE * form.unit)
        and program.entries <= _SMALL_ENTRIES
    ):
        with suppress(TimeoutError):
            found = measured(form, _repaired(program, control), tolerance, "lp")
    return replace(found, solve_seconds=working_seconds() - began)
