"""A crib whose chances may be any numbers, so that all of them can be tuned at once.

Against a best response, mending one weak point gains nothing while another is as bad. So the
opponent starts out erring, and is made sharper step by step, as in deterministic annealing. Each
round adds the rows that the gradient favours, tunes all chances, and drops the weakest rows.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Final

import numpy as np
from scipy.optimize import minimize

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.table.crib.contest import Contest, gradient, smooth_value
from werewolf_solver.table.crib.edits import COST, FACE, cost, new_rows
from werewolf_solver.table.crib.rows import MOST_ROWS, Crib

SHARPEST: Final = 7
_ROUNDS: Final = {4: 5, 5: 8, 6: 5, SHARPEST: 1}
"""At most so many, by sharpness."""
_NEW_ROWS, _FIRST_CHANCE = 12, Fraction(1, 32)
_STRIDE: Final = 0.25
"""L-BFGS-B takes a first step of length 1, in units of this much chance."""


def relaxed(contest: Contest, crib: Crib, control: Control) -> Iterator[Crib]:
    """Cribs for a die, which mostly get better. The last has been rounded with care."""
    for sharpness, rounds in _ROUNDS.items():
        merit = smooth_value(contest, crib, sharpness) - cost(crib)
        for _ in range(rounds):
            if control.stopped:
                return
            grown = _tuned(contest, _grown(contest, crib, sharpness), sharpness, 12)
            crib = _tuned(contest, _pruned(contest, grown, sharpness), sharpness, 5)
            yield _for_a_die(crib)
            before, merit = merit, smooth_value(contest, crib, sharpness) - cost(crib)
            if merit < before + COST / 10:
                break
    while not control.stopped and (free := [r for r in crib if r.chance % FACE]):
        nearest = sorted(free, key=lambda row: abs(row.chance - _faces(row.chance)))
        fixed = nearest[: 1 + len(free) // 3]
        crib = tuple(r._replace(chance=_faces(r.chance)) if r in fixed else r for r in crib)
        crib = _tuned(contest, crib, SHARPEST, 5, [not row.chance % FACE for row in crib])
    yield _for_a_die(crib)


def _faces(chance: Fraction) -> Fraction:
    return round(chance / FACE) * FACE


def _for_a_die(crib: Crib) -> Crib:
    return tuple(row._replace(chance=_faces(row.chance)) for row in crib if _faces(row.chance))


def _grown(contest: Contest, crib: Crib, sharpness: int) -> Crib:
    proposals = new_rows(contest.lots, gradient(contest, crib, sharpness)[1], crib)
    for place, row in sorted(islice(proposals, _NEW_ROWS), reverse=True):
        crib = (*crib[:place], row._replace(chance=_FIRST_CHANCE), *crib[place:])
    return crib


def _tuned(
    contest: Contest, crib: Crib, sharpness: int, steps: int, fixed: Sequence[bool] = ()
) -> Crib:
    """The same rows with better chances, without those that end at 0."""
    free = [at for at in range(len(crib)) if not (fixed and fixed[at])]
    tried = [(-np.inf, crib)]

    def loss(strides: Floats) -> tuple[float, Floats]:
        rows = list(crib)
        for at, chance in zip(free, (strides * _STRIDE).clip(0, 1).tolist(), strict=True):
            rows[at] = rows[at]._replace(chance=Fraction(round(chance, 6)))
        value, slopes = gradient(contest, tuple(rows), sharpness)
        tried.append((value, tuple(rows)))
        return -100 * value, -100 * _STRIDE * contest.lots.by_row(tuple(rows), slopes)[free]

    if free:
        start, bounds = [crib[at].chance / _STRIDE for at in free], [(0, 1 / _STRIDE)] * len(free)
        limits = {"maxfun": steps, "maxls": 5}
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits)
    return tuple(row for row in max(tried, key=lambda pair: pair[0])[1] if row.chance)


def _pruned(contest: Contest, crib: Crib, sharpness: int) -> Crib:
    """Without the rows that are not worth their size, and the weakest of any that do not fit."""

    def merit(places: list[int]) -> float:
        rows = tuple(crib[at] for at in places)
        return smooth_value(contest, rows, sharpness) - cost(rows)

    kept = list(range(len(crib)))
    now = merit(kept)
    losses = {at: now - merit([other for other in kept if other != at]) for at in kept}
    # A row may stand in for one that has just gone, so its loss is measured again.
    while losses and (min(losses.values()) <= 0 or len(kept) > MOST_ROWS):
        at = min(losses, key=losses.__getitem__)
        rest = [other for other in kept if other != at]
        expected, losses[at] = losses[at], now - merit(rest)
        if losses[at] <= (max(expected, 0) + COST if len(kept) > MOST_ROWS else 0):
            kept, now = rest, now - losses.pop(at)
    return tuple(crib[at] for at in kept)
