"""Proven bounds in fractions for strategies that were found in floats.

The tables are rounded to fractions, and both best responses are taken afresh under the plain rules.
"""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.bounds import ProfileBounds, adversary_table, village_table
from werewolf_solver.verify.mansion.stated import WORK_LIMIT
from werewolf_solver.verify.mansion.tables import Tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

_GRID = 720720 * 1024
"""Every small denominator divides it, so the thirds and sevenths of simple mixes survive."""


def in_fractions(
    config: MansionConfig, profiles: list[ProfileBounds], control: Control
) -> list[ProfileBounds]:
    """The same strategies with proven bounds; unchanged if the run stops or the search is too long."""
    if all(isinstance(bound, Fraction) for one in profiles for bound in (one.lower, one.upper)):
        return profiles
    worst = min(profiles, key=lambda one: (one.upper, one.reply is None))
    proven = []
    try:
        for one in profiles:
            if control.stopped:
                return profiles
            control.report(f"Proving the bounds in fractions against {', '.join(one.profile)}")
            plan, reply = StepTable(), StepTable()
            _copy(village_table([one]), plan)
            if one is worst:
                _copy(adversary_table([one]), reply)
            tables = Tables(config, [plan, reply], exact=True)
            lower = tables.floor(one.profile)
            if lower < one.lower - 1e-6:
                lower = tables.secured(one.profile, Work(WORK_LIMIT))
            one = replace(one, lower=Fraction(lower), plan=partial(_copy, plan), opening=None)
            if reply.start:
                upper = Fraction(tables.best_response(VILLAGE, Work(WORK_LIMIT)))
                one = replace(one, upper=upper, reply=partial(_copy, reply))
            proven.append(one if reply.start else replace(one, upper=Fraction(1), reply=None))
    except OutOfWorkError:
        return profiles
    return proven


def _copy(source: StepTable, target: StepTable) -> None:
    """Add one table to another, with every chance a fraction."""
    numbers: dict[int | None, int | None] = {None: None}

    def copied(case: Case) -> Case:
        chances = _rounded([row.chance for row in case.choices])
        rows = (
            row._replace(chance=chances[row.chance], next=numbers[row.next]) for row in case.choices
        )
        return Case(case.when, tuple(row for row in rows if row.chance))

    for number, step in source.steps.items():
        numbers[number] = target.add(map(copied, step), source.notes.get(number, ""))
    target.start += map(copied, source.start)


def _rounded(chances: list[float | Fraction]) -> dict[float | Fraction, Fraction]:
    """Fractions that add to one. Equal chances stay equal, so a symmetric mix stays symmetric."""
    counts = Counter(chances)
    if not any(isinstance(chance, float) for chance in counts):
        return {chance: Fraction(chance) for chance in counts}
    shares = {chance: round(chance * count * _GRID) for chance, count in counts.items()}
    shares[max(shares, key=shares.__getitem__)] += _GRID - sum(shares.values())
    return {chance: Fraction(share, counts[chance] * _GRID) for chance, share in shares.items()}
