"""Recompute every number of a Duel's result from its tables and the plain rules."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Score, open_scores
from werewolf_models.errors import InputError
from werewolf_solver.formats.duel_histories import Histories, stakes_at
from werewolf_solver.formats.duel_table import (
    EXACT_STRATEGY,
    STRATEGY,
    DuelTable,
    Numbers,
    illegal_rows,
    read_exact,
    read_saved,
    row_names,
    table_of,
)
from werewolf_solver.formats.numbers import parse_number
from werewolf_solver.verify import duel_match as match
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.duel_round import Lookahead

ROUNDING = 1e-13


def check(folder: Path, config: DuelConfig, result: Mapping[str, Any]) -> list[Check]:
    """Every claim of the result, and whether it holds."""
    histories = Histories(config)
    saved = read_saved(folder, histories)
    table = table_of(histories, saved)
    checks = [_is_strategy(STRATEGY, table)]
    exact = read_exact(folder, histories) if EXACT_STRATEGY in result["files"] else None
    if exact is not None:
        checks += [_is_strategy(EXACT_STRATEGY, exact, 0), _same_play(table, exact)]
    if not all(one.passed for one in checks):
        return checks
    values = match.match_values(table, table)
    if config.objective == "round":
        checks += _round_checks(table, exact, result)
    else:
        checks += [*_match_checks(table, values, result), *_proof_checks(config, exact, result)]
    gap = result["nash_conv" if config.objective == "round" else "exploitability"]
    tolerance = result["details"]["tolerance"]
    met = f"the tolerance of {tolerance:g} is {'met' if result['converged'] else 'missed'}"
    checks.append(Check(met, result["converged"] == (gap <= tolerance)))
    return [*checks, _round_chances(table, result), _other_columns(table, values, saved)]


def _close(claimed: Any, computed: float) -> bool:
    return type(claimed) in (int, float) and bool(abs(claimed - computed) <= ROUNDING)


def _fraction(claimed: object) -> Fraction:
    if not isinstance(claimed, str):
        raise InputError("an exact value is missing, or is not a fraction in a string")
    return parse_number(claimed)


def _by_score(config: DuelConfig, entries: Sequence[Mapping[str, Any]]) -> dict[Score, Any]:
    found = {(entry["own_wins"], entry["other_wins"]): entry for entry in entries}
    if len(found) != len(entries) or sorted(found) != open_scores(config):
        raise InputError("the result does not list each unfinished score once")
    return found


def _everywhere(claim: str, wrong: Iterator[str]) -> Check:
    """A claim about many places, which names the first where it fails."""
    place = next(wrong, None)
    return Check(claim if place is None else f"{claim}: not so at {place}", place is None)


def _is_strategy(name: str, table: DuelTable, slack: float = ROUNDING) -> Check:
    claim = f"{name} has a legal mix for every score, role and history"
    return _everywhere(claim, illegal_rows(table, slack))


def _same_play(table: DuelTable, exact: DuelTable) -> Check:
    def wrong() -> Iterator[str]:
        for score, play in table.play.items():
            same = abs(exact.play[score].astype(float) - play) <= ROUNDING
            yield from row_names(table.histories, score, ~same.all(axis=2))

    return _everywhere(f"{STRATEGY} is {EXACT_STRATEGY}, rounded", wrong())


def _other_columns(
    table: DuelTable, values: Mapping[Score, float], saved: Mapping[Score, Numbers]
) -> Check:
    def wrong() -> Iterator[str]:
        for score, numbers in saved.items():
            right = match.row_numbers(table, score, values)
            same = np.isclose(numbers, right, rtol=0, atol=ROUNDING, equal_nan=True)
            yield from row_names(table.histories, score, ~same)

    return _everywhere("each row's reach and card values follow from the mixes", wrong())


def _round_chances(table: DuelTable, result: Mapping[str, Any]) -> Check:
    claimed = _by_score(table.histories.config, result["details"]["scores"])
    wrong = (
        f"{score[0]}-{score[1]}, {name}"
        for score, entry in claimed.items()
        for name, chance in match.round_chances(table, table, score).items()
        if not _close(entry[name], chance)
    )
    return _everywhere("each deal's chances follow from the table", wrong)


def _match_checks(
    table: DuelTable, values: Mapping[Score, float], result: Mapping[str, Any]
) -> Iterator[Check]:
    config = table.histories.config
    best, _ = match.best_reply(table)
    details = _by_score(config, result["details"]["scores"])
    wrong_values = (
        f"{own}-{other}, where it gives {values[own, other]:.15g}"
        for (own, other), entry in _by_score(config, result["scores"]).items()
        if not _close(entry["value"], values[own, other])
    )
    yield _everywhere("each score's value is what the table wins against itself", wrong_values)
    wrong_bounds = (
        f"{own}-{other}"
        for (own, other), entry in details.items()
        if not _close(entry["upper"], best[own, other])
        or not _close(entry["lower"], 1 - best[other, own])
    )
    yield _everywhere("each score's bounds are what a perfect opponent allows", wrong_bounds)
    gap, claimed = match.widest_gap(best), result["exploitability"]
    yield Check(
        f"a perfect opponent gains at most {claimed:.3g} over a match (recomputed: {gap:.3g})",
        claimed >= 0 and _close(claimed, gap),
    )


def _proof_checks(
    config: DuelConfig, exact: DuelTable | None, result: Mapping[str, Any]
) -> Iterator[Check]:
    """Re-prove the rational bounds.

    If no reply to the table does better than the upper bounds over one round, with those bounds as
    the stakes, then none does over a match, which ends with probability 1. A level score is worth
    one half by symmetry, and each lower bound is one minus the other player's upper bound.
    """
    scores = _by_score(config, result["scores"])
    details = _by_score(config, result["details"]["scores"])
    if exact is None:
        claims = [entry["exact"] for entry in scores.values()]
        claims += [one[key] for one in details.values() for key in ("exact_lower", "exact_upper")]
        if any(claim is not None for claim in claims):
            yield Check(f"an exact value comes with {EXACT_STRATEGY}", False)
        return
    upper = {score: _fraction(entry["exact_upper"]) for score, entry in details.items()}
    for score in match.latest_first(config):
        own, other = score
        lower, claimed = _fraction(details[score]["exact_lower"]), scores[score]["exact"]
        holds = lower == 1 - upper[other, own]
        if own == other:
            holds &= lower == upper[score]
        else:
            stakes = stakes_at(config, score, upper, Fraction)
            reply = Lookahead(exact.histories, exact.play[other, own], stakes).run()
            holds &= reply.total <= upper[score]
        if claimed is None:
            holds &= lower < upper[score]
            claim = f"lies between rational bounds {float(upper[score] - lower):.1e} apart"
        else:
            holds &= lower == _fraction(claimed) == upper[score]
            claim = f"is exactly {claimed}" + (", by symmetry" if own == other else "")
        yield Check(f"the value at {own}-{other} {claim}", holds)


def _round_checks(
    table: DuelTable, exact: DuelTable | None, result: Mapping[str, Any]
) -> Iterator[Check]:
    value, best = match.round_alone(table)
    claimed = result["values"]
    yield Check(
        f"each player wins {value:.12g} of rounds",
        len(claimed) == 2 and all(_close(one, value) for one in claimed),
    )
    yield Check(
        f"the players together could gain {result['nash_conv']:.3g} by deviating",
        result["nash_conv"] >= 0 and _close(result["nash_conv"], 2 * (best - value)),
    )
    if exact is not None:
        value, best = match.round_alone(exact)
        proven = [_fraction(one) for one in result["values_exact"]] == [value, best]
        yield Check(f"the equilibrium is exact, and gives each {value}", proven and value == best)
    elif result["values_exact"] != [None, None]:
        yield Check(f"an exact value comes with {EXACT_STRATEGY}", False)
