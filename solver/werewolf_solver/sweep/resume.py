"""Whether a saved point answers what is asked now."""

import math
from pathlib import Path

import msgspec

from werewolf_models.config import make_config
from werewolf_models.errors import InputError
from werewolf_solver.formats.result import read_result, result_config
from werewolf_solver.sweep.grid import Point
from werewolf_solver.sweep.summary import figures
from werewolf_solver.sweep.task import Outcome, Request, status_of
from werewolf_solver.verify.remembered import is_undamaged


class _Record(msgspec.Struct):
    """The field `sweep` of a result."""

    method: str | None
    tolerance: float
    exact: bool
    starts: int
    seed: int
    time_limit: float | None
    tables: bool

    @property
    def seconds(self) -> float:
        return math.inf if self.time_limit is None else self.time_limit


def saved_outcome(folder: Path, point: Point, request: Request) -> Outcome | None:
    """The point's earlier outcome, if it is whole and at least as good as solving again."""
    asked = msgspec.convert(request.record(point), _Record)
    try:
        result = read_result(folder)
        saved = msgspec.convert(result["sweep"], _Record)
        figures(result)
        usable = (
            result_config(result) == make_config(point.keys)
            and _as_good(saved, asked, result["converged"])
            and (not asked.tables or saved.tables)
            and is_undamaged(folder)
        )
    except (InputError, msgspec.ValidationError, LookupError, TypeError):
        return None
    return Outcome(point, status_of(result), result=result, reused=True) if usable else None


def _as_good(saved: _Record, asked: _Record, converged: bool) -> bool:
    if (saved.starts, saved.seed) != (asked.starts, asked.seed):
        return False
    if asked.method not in (None, saved.method) or (asked.exact and not saved.exact):
        return False
    if converged:
        return saved.tolerance <= asked.tolerance
    # A point that stopped short is worth another try with more time, or with another goal.
    same_goal = all(
        getattr(saved, name) == getattr(asked, name) for name in ("method", "tolerance", "exact")
    )
    return same_goal and saved.seconds >= asked.seconds
