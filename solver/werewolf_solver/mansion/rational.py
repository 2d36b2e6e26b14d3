"""Proven bounds in fractions for strategies that were found in floats.

The tables are rounded to fractions, and a `Certifier` takes both best responses afresh.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial

from werewolf_models.config import MansionConfig
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.bounds import (
    Certifier,
    ProfileBounds,
    TableWriter,
    adversary_table,
    village_table,
)

GRID = 720720 * 1024
"""Every small denominator divides it, so the thirds and sevenths of simple mixes survive."""


def in_fractions(
    config: MansionConfig, profiles: list[ProfileBounds], control: Control, certifier: Certifier
) -> list[ProfileBounds]:
    """The same strategies with proven bounds; unchanged if the run stops or a search is too long.

    Bounds that are fractions already are kept. Of the upper bounds, only the least is proven.
    """
    proven = list(profiles)
    for number, one in enumerate(profiles):
        if not isinstance(one.lower, Fraction):
            if control.stopped:
                return profiles
            control.report(f"Proving a bound in fractions against {', '.join(one.profile)}")
            plan = _rounded_table(village_table([one]))
            if (lower := certifier.lower_bound(config, plan, one.profile, one.lower)) is None:
                return profiles
            proven[number] = replace(one, lower=lower, plan=partial(_copy, plan), opening=None)
    worst = min(proven, key=lambda one: (one.upper, one.reply is None))
    if isinstance(worst.upper, Fraction):
        return proven
    if control.stopped:
        return profiles
    control.report("Proving the upper bound in fractions")
    reply = _rounded_table(adversary_table([worst]))
    if not reply.start:
        return with_upper(proven, worst, Fraction(1), None)
    upper = certifier.upper_bound(config, reply)
    return profiles if upper is None else with_upper(proven, worst, upper, partial(_copy, reply))


def with_upper(
    profiles: list[ProfileBounds], worst: ProfileBounds, upper: Fraction, reply: TableWriter | None
) -> list[ProfileBounds]:
    """The profiles once one has a proven upper bound, which no unproven one may undercut."""
    return [
        replace(one, upper=upper, reply=reply)
        if one is worst
        else replace(one, upper=max(upper, one.upper), reply=None)
        for one in profiles
    ]


def _rounded_table(source: StepTable) -> StepTable:
    table = StepTable()
    _copy(source, table)
    return table


def _copy(source: StepTable, target: StepTable) -> None:
    """Add one table to another, with every chance a fraction."""
    numbers: dict[int | None, int | None] = {None: None}

    def copied(case: Case) -> Case:
        chances = rounded([row.chance for row in case.choices])
        rows = (
            row._replace(chance=chances[row.chance], next=numbers[row.next]) for row in case.choices
        )
        return Case(case.when, tuple(row for row in rows if row.chance))

    for number, step in source.steps.items():
        numbers[number] = target.add(map(copied, step), source.notes.get(number, ""))
    target.start += map(copied, source.start)


def rounded(chances: list[float | Fraction], grid: int = GRID) -> dict[float | Fraction, Fraction]:
    """Fractions that add to one. Equal chances stay equal, so a symmetric mix stays symmetric."""
    counts = Counter(chances)
    if not any(isinstance(chance, float) for chance in counts):
        return {chance: Fraction(chance) for chance in counts}
    shares = {chance: round(chance * count * grid) for chance, count in counts.items()}
    shares[max(shares, key=shares.__getitem__)] += grid - sum(shares.values())
    return {chance: Fraction(share, counts[chance] * grid) for chance, share in shares.items()}
