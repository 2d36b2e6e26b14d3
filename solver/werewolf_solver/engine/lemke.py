"""Lemke's algorithm on the sequence form of a two-player game, in rational arithmetic.

The complementarity problem is that of Koller, Megiddo and von Stengel (1996): find z >= 0 with
w = b + M z >= 0 and z . w = 0. Here z holds both plans, then each information set's value as the
difference of two variables. With no positive payoff and lexicographic ties, it always ends there.
"""

from werewolf_solver._run import Control
from werewolf_solver.engine.elimination import Sparse
from werewolf_solver.engine.form import SequenceForm
from werewolf_solver.engine.rational import ONE, ZERO, ExactForm, Rational, exact_strategy, rational
from werewolf_solver.engine.simplex import flow_rows

MAX_SEQUENCES = 1500
_RIGHT = -1  # The key of a row's right-hand side. Then come w, z, and the artificial variable.


def _tableau(form: SequenceForm) -> list[Sparse]:
    """The rows of w - M z - artificial = b."""
    offsets = (0, form.players[0].sequences)
    problem: list[Sparse] = [{} for own in form.players for _ in range(own.sequences)]
    for player, own in enumerate(form.players):
        top = max(rational(row[player]) for row in form.payoffs)
        chances = ExactForm(form.with_payoffs([(1, 1)] * len(form.payoffs))).matrix(player)
        paid = ExactForm(form).matrix(player)
        for pair, chance in chances.items():
            row, column = (offsets[side] + pair[side] for side in (player, 1 - player))
            if entry := paid.get(pair, ZERO) - top * chance:
                problem[row][column] = entry
        for infoset, signs in enumerate(flow_rows(own)):
            for half in (ONE, -ONE):
                flow = {offsets[player] + sequence: half * sign for sequence, sign in signs.items()}
                for sequence, sign in flow.items():
                    problem[sequence][len(problem)] = -sign
                problem.append(flow if infoset else flow | {_RIGHT: half})
    size = len(problem)
    return [
        {key if key == _RIGHT else size + key: value for key, value in entries.items()}
        | {row: ONE, 2 * size: -ONE}
        for row, entries in enumerate(problem)
    ]


def _least_ratio(rows: list[Sparse], rates: dict[int, Rational]) -> int:
    """The row that is lexicographically least once divided by its rate."""
    tied = list(rates)
    for key in range(_RIGHT, len(rows)):
        ratios = [rows[row].get(key, ZERO) / rates[row] for row in tied]
        least = min(ratios)
        tied = [row for row, ratio in zip(tied, ratios, strict=True) if ratio == least]
        if len(tied) == 1:
            break
    return tied[0]


def _pivot(rows: list[Sparse], at: int, column: int) -> None:
    scale = rows[at][column]
    pivot = rows[at] = {key: value / scale for key, value in rows[at].items()}
    for row in rows:
        if row is not pivot and (multiple := row.get(column)):
            for key, value in pivot.items():
                if left := row.get(key, ZERO) - multiple * value:
                    row[key] = left
                else:
                    del row[key]


def lemke(form: SequenceForm, control: Control) -> list[list[Rational]] | None:
    """An exact equilibrium; None unless the game has two players and is solved in time."""
    if len(form.players) != 2 or sum(own.sequences for own in form.players) > MAX_SEQUENCES:
        return None
    rows = _tableau(form)
    size = len(rows)
    basis, entering = list(range(size)), 2 * size
    rates = dict.fromkeys(range(size), ONE)
    while rates and not control.stopped:
        at = _least_ratio(rows, rates)
        _pivot(rows, at, entering)
        leaving, basis[at] = basis[at], entering
        if leaving == 2 * size:
            value = {key: row.get(_RIGHT, ZERO) for key, row in zip(basis, rows, strict=True)}
            found = iter([value.get(key, ZERO) for key in range(size, 2 * size)])
            plans = [[next(found) for _ in range(own.sequences)] for own in form.players]
            return list(map(exact_strategy, form.players, plans))
        entering = (leaving + size) % (2 * size)
        rates = {at: row[entering] for at, row in enumerate(rows) if row.get(entering, ZERO) > 0}
    return None
