"""Sparse Gaussian elimination in rational arithmetic.

A basis of a sequence-form LP is mostly triangular, so pivots go where they cause least fill-in
(after Markowitz). What is left once that stops paying is solved densely by FLINT.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq_mat

from werewolf_solver._run import Control
from werewolf_solver.engine.rational import ZERO, Rational

Sparse: TypeAlias = dict[int, Rational]

_DENSE_FROM = 12  # Entries in the sparsest line at which the rest may count as dense.
_LARGEST_DENSE = 1500


class SingularError(ArithmeticError):
    """The columns are not independent."""


class _Pivot(NamedTuple):
    row: int
    column: int
    value: Rational
    rest: Sparse  # The pivot row's other entries.
    multiples: Sparse  # How many times the pivot row was taken from each later row.


class Factors:
    """A square matrix, ready for solving. Raises TimeoutError once `control` says to stop."""

    def __init__(self, columns: Sequence[Sparse], control: Control) -> None:
        self._size = len(columns)
        self._rows: dict[int, Sparse] = {row: {} for row in range(self._size)}
        self._columns = {index: set(column) for index, column in enumerate(columns)}
        for index, column in enumerate(columns):
            for row, value in column.items():
                self._rows[row][index] = value
        self._pivots: list[_Pivot] = []
        self._eliminate(control)
        self._core = fmpq_mat(
            [[row.get(column, ZERO) for column in self._columns] for row in self._rows.values()]
        )

    def _eliminate(self, control: Control) -> None:
        rows, columns = self._rows, self._columns
        queue = [(len(line), False, index) for index, line in columns.items()]
        queue += [(len(line), True, index) for index, line in rows.items()]
        heapq.heapify(queue)
        while rows:
            length, is_row, index = heapq.heappop(queue)
            line = rows.get(index) if is_row else columns.get(index)
            if line is None or len(line) != length:
                continue  # A newer entry of the queue stands for this line.
            if not line:
                raise SingularError
            if length >= max(_DENSE_FROM, len(rows) / 30) and len(rows) <= _LARGEST_DENSE:
                return
            if control.stopped:
                raise TimeoutError
            if is_row:
                pivot = self._pivot(index, min(line, key=lambda at: len(columns[at])))
            else:
                pivot = self._pivot(min(line, key=lambda at: len(rows[at])), index)
            for row in pivot.multiples:
                heapq.heappush(queue, (len(rows[row]), True, row))
            for column in pivot.rest:
                heapq.heappush(queue, (len(columns[column]), False, column))

    def _pivot(self, row: int, column: int) -> _Pivot:
        rest = self._rows.pop(row)
        pivot = _Pivot(row, column, rest.pop(column), rest, {})
        for other in rest:
            self._columns[other].remove(row)
        for below in self._columns.pop(column) - {row}:
            target = self._rows[below]
            multiple = pivot.multiples[below] = target.pop(column) / pivot.value
            for other, value in rest.items():
                left = target.get(other, ZERO) - multiple * value
                if left:
                    target[other] = left
                    self._columns[other].add(below)
                else:
                    del target[other]
                    self._columns[other].remove(below)
        self._pivots.append(pivot)
        return pivot

    def _solve_core(self, side: list[Rational], *, transposed: bool) -> list[Rational]:
        if not side:
            return []
        core = self._core.transpose() if transposed else self._core
        try:
            return list(core.solve(fmpq_mat(len(side), 1, side)).entries())
        except ZeroDivisionError:
            raise SingularError from None

    def solve(self, right: Sparse) -> list[Rational]:
        """The weights with which the columns add up to `right`."""
        side = [right.get(row, ZERO) for row in range(self._size)]
        for pivot in self._pivots:
            if value := side[pivot.row]:
                for row, multiple in pivot.multiples.items():
                    side[row] -= multiple * value
        found = [ZERO] * self._size
        core = self._solve_core([side[row] for row in self._rows], transposed=False)
        for column, value in zip(self._columns, core, strict=True):
            found[column] = value
        for pivot in reversed(self._pivots):
            found[pivot.column] = (side[pivot.row] - dot(pivot.rest, found)) / pivot.value
        return found

    def solve_transposed(self, right: Sparse) -> list[Rational]:
        """The weights with which the rows add up to `right`."""
        side = [right.get(column, ZERO) for column in range(self._size)]
        found = [ZERO] * self._size
        for pivot in self._pivots:
            if side[pivot.column]:
                weight = found[pivot.row] = side[pivot.column] / pivot.value
                for column, value in pivot.rest.items():
                    side[column] -= weight * value
        core = self._solve_core([side[column] for column in self._columns], transposed=True)
        for row, value in zip(self._rows, core, strict=True):
            found[row] = value
        for pivot in reversed(self._pivots):
            found[pivot.row] -= dot(pivot.multiples, found)
        return found


def dot(sparse: Sparse, dense: Sequence[Rational]) -> Rational:
    """The inner product of a sparse vector and a dense one."""
    total = ZERO
    for index, value in sparse.items():
        if dense[index]:
            total += value * dense[index]
    return total
