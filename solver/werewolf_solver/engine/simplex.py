"""The simplex method in rational arithmetic, for the sequence-form LP of `lp.py`.

HiGHS's last basis is nearly always exactly optimal, and then this is one factorisation. Where
floats could not tell two payoffs apart, exact pivots go on from it. Dual steps, under costs
shifted to allow them, reach a feasible basis; primal steps then reach the optimum.
"""

from collections.abc import Sequence

from werewolf_solver._run import Control
from werewolf_solver.engine.elimination import Factors, SingularError, Sparse, dot
from werewolf_solver.engine.form import Treeplex
from werewolf_solver.engine.rational import ONE, ZERO, ExactForm, Rational

_PATIENCE = 30  # Steps without progress before Bland's rule, which cannot cycle, takes over.


def flow_rows(player: Treeplex) -> list[Sparse]:
    """The equations of a plan: the first sums to 1, and each information set's sums to 0."""
    first = player.first.tolist()
    rows = [{0: ONE}]
    for infoset, parent in enumerate(player.parent.tolist()):
        rows.append(dict.fromkeys(range(first[infoset], first[infoset + 1]), ONE) | {parent: -ONE})
    return rows


class _Simplex:
    """Minimise cost . z where the columns, weighted by z, add up to the first unit vector."""

    def __init__(self, exact: ExactForm, control: Control) -> None:
        first, second = exact.form.players
        self.control = control
        self.flows = flows = first.infosets + 1
        self.columns: list[Sparse] = [{} for _ in range(first.sequences)]
        for row, entries in enumerate(flow_rows(first)):
            for sequence, sign in entries.items():
                self.columns[sequence][row] = sign
        for (own, other), weight in exact.matrix(payee=0).items():
            self.columns[own][flows + other] = -weight
        for entries in flow_rows(second):
            self.columns.append({flows + sequence: sign for sequence, sign in entries.items()})
        self.free = range(first.sequences, len(self.columns))
        self.slacks = range(self.free.stop, self.free.stop + flows + second.sequences)
        self.fixed = self.slacks[:flows]  # The slack of an equation has to be zero.
        self.columns += [{row: ONE} for row in range(len(self.slacks))]
        self.stalled = 0

    def optimum(self, basis: list[int]) -> tuple[list[Rational], list[Rational]]:
        """Pivot from the basis to the optimum. Returns both players' plans."""
        true_cost = {self.free.start: -ONE}
        cost = dict(true_cost)
        while not self.control.stopped:
            factors = Factors([self.columns[column] for column in basis], self.control)
            values = factors.solve({0: ONE})
            wrong = [at for at, value in enumerate(values) if self._violates(basis[at], value)]
            if not wrong:
                cost = dict(true_cost)
            duals = factors.solve_transposed({at: cost.get(c, ZERO) for at, c in enumerate(basis)})
            idle = set(range(len(self.columns))).difference(basis, self.fixed)
            reduced = {c: cost.get(c, ZERO) - dot(self.columns[c], duals) for c in sorted(idle)}
            gainful = [c for c, price in reduced.items() if price < 0 or (price and c in self.free)]
            if wrong:
                for column in gainful:
                    cost[column] = cost.get(column, ZERO) - reduced[column]
                    reduced[column] = ZERO
                self._dual_step(factors, basis, values, wrong, reduced)
            elif gainful:
                self._primal_step(factors, basis, values, gainful, reduced)
            else:
                by_column = dict(zip(basis, values, strict=True))
                plan = [by_column.get(column, ZERO) for column in range(self.free.start)]
                return plan, [-dual for dual in duals[self.flows :]]
        raise TimeoutError

    def _violates(self, column: int, value: Rational) -> bool:
        return bool(value) and (column in self.fixed or (value < 0 and column not in self.free))

    def _dual_step(
        self,
        factors: Factors,
        basis: list[int],
        values: list[Rational],
        wrong: list[int],
        reduced: Sparse,
    ) -> None:
        bland = self.stalled > _PATIENCE
        leaving = min(wrong, key=lambda at: basis[at] if bland else -abs(values[at]))
        row = factors.solve_transposed({leaving: ONE if values[leaving] > 0 else -ONE})
        rates = ((column, dot(self.columns[column], row)) for column in reduced)
        ratio, basis[leaving] = min(
            (reduced[column] / rate, column)
            for column, rate in rates
            if rate > 0 or (rate and column in self.free)
        )
        self.stalled = 0 if ratio else self.stalled + 1

    def _primal_step(
        self,
        factors: Factors,
        basis: list[int],
        values: list[Rational],
        gainful: list[int],
        reduced: Sparse,
    ) -> None:
        bland = self.stalled > _PATIENCE
        entering = gainful[0] if bland else max(gainful, key=lambda column: abs(reduced[column]))
        sign = ONE if reduced[entering] < 0 else -ONE
        rates = factors.solve({row: sign * value for row, value in self.columns[entering].items()})
        ratio, _, leaving = min(
            (values[at] / rate, basis[at], at)
            for at, rate in enumerate(rates)
            if self._violates(basis[at], -rate)
        )
        basis[leaving] = entering
        self.stalled = 0 if ratio else self.stalled + 1


def optimal_plans(
    exact: ExactForm, basis: Sequence[int] | None, control: Control
) -> tuple[list[Rational], list[Rational]]:
    """Both players' optimal plans. Raises TimeoutError once `control` says to stop.

    `basis` numbers the LP's columns and then its rows' slacks. Any guess will do, or None.
    """
    simplex = _Simplex(exact, control)
    if basis is not None and len(basis) == len(simplex.slacks):
        try:
            return simplex.optimum(list(basis))
        except SingularError:
            pass
    return simplex.optimum(list(simplex.slacks))
