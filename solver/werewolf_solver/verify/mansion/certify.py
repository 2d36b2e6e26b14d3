"""What two tables in fractions prove, for a run with `--exact` that has no proof of its own.

Each bound is None if its search passes the work limit.
"""

from fractions import Fraction

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.verify.mansion.opening import Profile
from werewolf_solver.verify.mansion.stated import WORK_LIMIT
from werewolf_solver.verify.mansion.tables import Tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work


def lower_bound(
    config: MansionConfig, plan: StepTable, profile: Profile, expected: float
) -> Fraction | None:
    """What a plan secures under these claims. A quick bound will do if it is about as expected."""
    tables = Tables(config, [plan, StepTable()], exact=True)
    try:
        if (floor := tables.floor(profile, Work(WORK_LIMIT))) >= expected - 1e-6:
            return Fraction(floor)
        return Fraction(tables.secured(profile, Work(WORK_LIMIT)))
    except OutOfWorkError:
        return None


def upper_bound(config: MansionConfig, reply: StepTable) -> Fraction | None:
    """The most that the Village wins against an adversary's table."""
    tables = Tables(config, [StepTable(), reply], exact=True)
    try:
        return Fraction(tables.best_response(VILLAGE, Work(WORK_LIMIT)))
    except OutOfWorkError:
        return None
