"""What a result states, and how closely a recomputed number must match it."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Final

from werewolf_models.errors import InputError, quoted
from werewolf_solver.formats.following.book import Number
from werewolf_solver.formats.numbers import parse_number
from werewolf_solver.verify.checks import Check

SLACK: Final = Fraction(1, 10**9)
"""Room for rounding in sums of floats."""

WORK_LIMIT: Final = 12_000_000
"""The steps that the search for one bound or gain may take: a few minutes and gigabytes."""
ROWS_PER_LIMIT: Final = 750_000
"""Backward induction on a longer plan may take more, in proportion to its rows."""


def chance(stated: object) -> float:
    """A stated probability."""
    if isinstance(stated, bool) or not isinstance(stated, int | float):
        raise InputError(f"the result has {quoted(stated)} in place of a number")
    if not -SLACK <= stated <= 1 + SLACK:
        raise InputError(f"the result has {quoted(stated)} in place of a probability")
    return stated


def fraction(stated: object) -> Fraction:
    """A stated exact value."""
    if not isinstance(stated, str):
        raise InputError(f"the result has {quoted(stated)} in place of a fraction in a string")
    return parse_number(stated)


def close(stated: Number, computed: Number) -> bool:
    """Whether two numbers differ by rounding alone."""
    return -SLACK <= stated - computed <= SLACK


def shown(number: Number) -> str:
    """A number for a person: a short fraction as it is, and anything else to ten places."""
    if isinstance(number, Fraction) and number.denominator < 10**12:
        return str(number)
    return f"{round(float(number), 10) + 0.0:.10g}"


def matching(claim: str, stated: Number, computed: Number) -> Check:
    """A claim that ends with its number, and names the recomputed one if that differs."""
    passed = close(stated, computed)
    found = "" if passed else f" (recomputed: {shown(computed)})"
    return Check(f"{claim} {shown(stated)}{found}", passed)


def past_the_limit(claim: str, limit: int, refutation: str | None) -> Check:
    """A claim whose proof is out of reach. It fails if it was refuted, and never passes."""
    if refutation is not None:
        return refuted(claim, refutation)
    cause = f"the search passed its limit of {limit:,} steps, and replays did not refute it"
    return Check(f"{claim}: {cause}", None)


def refuted(claim: str, refutation: str) -> Check:
    """A claim that replays show to be false."""
    return Check(f"{claim} (refuted: {refutation})", False)


def convergence(result: Mapping[str, Any], gap: float) -> Check:
    """Whether `converged` is what the stated gap and tolerance make it."""
    tolerance, converged = result["details"]["tolerance"], result["converged"]
    claim = f"the tolerance of {tolerance:g} is {'met' if converged else 'missed'}"
    return Check(claim, converged == (gap <= tolerance))


def resting_on(grounds: Iterable[Check], check: Check) -> list[Check]:
    """A claim that follows from others is no better checked than they, and void if one failed."""
    outcomes = {ground.passed for ground in grounds}
    if not check.passed or outcomes <= {True}:
        return [check]
    if False in outcomes:
        return []
    return [Check(f"{check.claim}: this rests on a claim that was not checked", None)]
