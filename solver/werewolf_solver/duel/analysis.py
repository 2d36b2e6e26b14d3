"""Solve the Duel: a whole match, or one round alone."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from werewolf_models.config import DuelConfig
from werewolf_models.duel import CARDS, Score, open_scores
from werewolf_models.errors import InputError
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.duel.advice import mend_own_mistakes
from werewolf_solver.duel.closed_forms import round_equilibrium
from werewolf_solver.duel.figures import (
    Contest,
    Meeting,
    best_replies,
    exploitability,
    round_alone,
    row_numbers,
)
from werewolf_solver.duel.form import round_of, strategy_of
from werewolf_solver.duel.match import QUICK_HISTORIES, MatchSolver, time_for_fractions
from werewolf_solver.formats.duel_histories import Histories, stakes_at
from werewolf_solver.formats.duel_table import (
    EXACT_STRATEGY,
    NUMBERS,
    STRATEGY,
    DuelTable,
    table_lines,
)

TOLERANCE = 1e-9
_TOLERANCE_TO_PLAY = 1e-4
_TIE = 1e-12


def analyse(config: DuelConfig, options: Options, control: Control) -> Answer:
    """The Duel's result fields and tables."""
    histories = Histories(config)
    if config.objective == "round":
        return _round_alone(histories, options, control)
    return _match(histories, options, control)


def equilibrium(config: DuelConfig, control: Control) -> DuelTable:
    """A table to play from: the one that `analyse` exports, or a quicker one for a large game."""
    histories = Histories(config)
    if config.objective == "round":
        return _round_table(histories, float)
    tolerance = TOLERANCE if len(histories) <= QUICK_HISTORIES else _TOLERANCE_TO_PLAY
    return MatchSolver(histories, "cfr", control).solve(tolerance)[0]


def _match(histories: Histories, options: Options, control: Control) -> Answer:
    method, tolerance = options.method or "cfr", options.tolerance or TOLERANCE
    solver = MatchSolver(histories, method, control)
    table, best = solver.solve(tolerance)
    proof = None
    if options.exact and time_for_fractions(histories, control):
        from werewolf_solver.duel.exact import prove_match

        proof = prove_match(solver.form, table, control)
    if proof is not None:
        table = _in_floats(proof.table)
        best = best_replies(table)
    contest = Contest(table, table)
    values = contest.values
    scores, details = [], []
    for score in open_scores(histories.config):
        level = score[0] == score[1]
        scores.append(
            {
                **_wins(score),
                "value": 0.5 if level else values[score],
                "exact": _text(proof.value(score)) if proof else None,
            }
        )
        details.append(
            {
                **_wins(score),
                "lower": 1 - best[score[::-1]],
                "upper": best[score],
                "exact_lower": str(proof.lower(score)) if proof else None,
                "exact_upper": str(proof.upper[score]) if proof else None,
                **contest.rounds[score].stated(),
            }
        )
    gap = exploitability(best)
    fields: dict[str, Any] = {"scores": scores, "exploitability": gap}
    if method == "cfr":
        fields |= {"iterations": solver.iterations, "solve_seconds": solver.solve_seconds}
    fields["details"] = {"tolerance": tolerance, "scores": details}
    files = _files(table, values, proof.table if proof else None)
    return Answer(method, gap <= tolerance, fields, files)


def _round_table(histories: Histories, number: Any) -> DuelTable:
    stakes = stakes_at(histories.config, (0, 0), {}, number)
    tie = _TIE if number is float else 0
    (play,) = mend_own_mistakes(histories, [round_equilibrium(histories, number)], [stakes], tie)
    return DuelTable(histories, {(0, 0): play})


def _round_alone(histories: Histories, options: Options, control: Control) -> Answer:
    if options.method == "lp" and histories.config.villager_cards > 1:
        raise InputError(
            "a round alone is not constant-sum, so no LP solves it: leave out --method lp"
        )
    form, tolerance = round_of(histories).form, options.tolerance or TOLERANCE
    rational = options.exact and time_for_fractions(histories, control)
    table = _round_table(histories, Fraction if rational else float)
    exact = None
    proven: list[str | None] = [None, None]
    if rational:
        from werewolf_solver.engine.rational import exact_evaluate

        values, best = exact_evaluate(form, [strategy_of(table.play[0, 0]).tolist()] * 2)
        if values == best:
            exact, proven = table, [_text(value) for value in values]
        table = _in_floats(table)
    found = round_alone(table)
    chances = {**_wins((0, 0)), **Meeting(histories, table.play[0, 0], table.play[0, 0]).stated()}
    fields = {
        "values": list(found.values),
        "values_exact": proven,
        "nash_conv": found.nash_conv,
        "details": {"tolerance": tolerance, "scores": [chances]},
    }
    return Answer("closed_form", found.nash_conv <= tolerance, fields, _files(table, {}, exact))


def _wins(score: Score) -> dict[str, Any]:
    return {"own_wins": score[0], "other_wins": score[1]}


def _text(number: Fraction | None) -> str | None:
    return None if number is None else str(number)


def _in_floats(table: DuelTable) -> DuelTable:
    floats = {score: play.astype(np.float64) for score, play in table.play.items()}
    return DuelTable(table.histories, floats)


def _files(
    table: DuelTable, values: dict[Score, float], exact: DuelTable | None
) -> dict[str, Callable[[], Iterable[str]]]:
    def strategy() -> Iterable[str]:
        numbers = ((score, row_numbers(table, score, values)) for score in table.play)
        return table_lines(table.histories, NUMBERS, numbers)

    if exact is None:
        return {STRATEGY: strategy}
    return {
        STRATEGY: strategy,
        EXACT_STRATEGY: lambda: table_lines(exact.histories, CARDS, exact.play.items()),
    }
