"""A linear program with rational coefficients: solved in floats, then at that vertex exactly."""

from typing import Any

import highspy
import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.elimination import Factors, SingularError, Sparse, dot
from werewolf_solver.engine.lp import load_model
from werewolf_solver.engine.rational import ONE, ZERO, Rational

UNIT = 0
"""The variable that is always 1."""
_FEASIBILITY = 1e-10
_BASIC = highspy.HighsBasisStatus.kBasic


def add_to(total: Sparse, form: Sparse, factor: Rational) -> None:
    """Add a multiple of one linear form to another."""
    for variable, weight in form.items():
        total[variable] = total.get(variable, ZERO) + factor * weight


class Program:
    """No variable is negative. Every row is at most zero, and some are exactly zero."""

    def __init__(self) -> None:
        self.variables, self.entries = 1, 0
        self._rows: list[Sparse] = []
        self._equal: list[bool] = []
        self._highs: Any = highspy.Highs()

    def variable(self) -> int:
        """A new variable."""
        self.variables += 1
        return self.variables - 1

    def require(self, less: Sparse, more: Sparse, *, equal: bool = False) -> int:
        """Add the row `less <= more`, and give its number."""
        row = dict(less)
        add_to(row, more, -ONE)
        self._rows.append({variable: weight for variable, weight in row.items() if weight})
        self._equal.append(equal)
        self.entries += len(row)
        return len(self._rows) - 1

    def split(self, whole: Sparse, count: int) -> list[Sparse]:
        """So many parts that add up to `whole`."""
        if count == 1:
            return [whole]
        variables = [self.variable() for _ in range(count)]
        self.require(dict.fromkeys(variables, ONE), whole, equal=True)
        return [{variable: ONE} for variable in variables]

    def optimise(self, goal: Sparse, sign: int, control: Control) -> float | None:
        """The goal's least (`sign` 1) or greatest (-1) value, or None if HiGHS does not find it."""
        highs, rows, width = self._highs, self._rows, self.variables
        cost, floor, ceiling = np.zeros(width), np.zeros(width), np.full(width, np.inf)
        cost[list(goal)] = [sign * float(weight) for weight in goal.values()]
        floor[UNIT] = ceiling[UNIT] = 1.0
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        columns = np.array([variable for row in rows for variable in row], np.int32)
        weights = np.array([float(weight) for row in rows for weight in row.values()])
        for option, setting in {
            "output_flag": False,
            "solver": "simplex",
            "small_matrix_value": 1e-12,
            "primal_feasibility_tolerance": _FEASIBILITY,
            "dual_feasibility_tolerance": _FEASIBILITY,
            "time_limit": max(control.remaining, 0.0),
        }.items():
            highs.setOptionValue(option, setting)
        load_model(
            highs, width, len(rows), len(columns), 2, 1, 0.0,
            cost, floor, ceiling, np.where(self._equal, 0.0, -np.inf), np.zeros(len(rows)),
            starts, columns, weights, np.zeros(width, np.int32),
        )  # fmt: skip
        highs.cbSimplexInterrupt.subscribe(lambda event: control.stopped and event.interrupt())
        highs.run()
        highs.cbSimplexInterrupt.clear()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return sign * float(highs.getObjectiveValue())

    def prices(self) -> list[float]:
        """How much each row holds the optimum back."""
        return [abs(price) for price in self._highs.getSolution().row_dual]

    def vertex(self, control: Control) -> list[Rational] | None:
        """The optimum's variables as rationals, or None unless they meet every row exactly."""
        basis = self._highs.getBasis()
        basic = [at for at, status in enumerate(basis.col_status) if status == _BASIC]
        statuses = zip(self._rows, basis.row_status, strict=True)
        tight = [row for row, status in statuses if status != _BASIC]
        if UNIT in basic:
            return None
        basic.append(UNIT)
        tight.append({UNIT: ONE})
        columns: dict[int, Sparse] = {variable: {} for variable in basic}
        for number, row in enumerate(tight):
            for variable, weight in row.items():
                if variable in columns:
                    columns[variable][number] = weight
        try:
            solved = Factors(list(columns.values()), control).solve({len(tight) - 1: ONE})
        except SingularError:
            return None
        values = [ZERO] * self.variables
        for variable, value in zip(basic, solved, strict=True):
            values[variable] = value
        sums = zip((dot(row, values) for row in self._rows), self._equal, strict=True)
        if min(values) < 0 or any(total > 0 or (equal and total) for total, equal in sums):
            return None
        return values
