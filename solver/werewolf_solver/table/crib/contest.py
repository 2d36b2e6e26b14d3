"""What a search needs of one side's cribs: a smooth value, and its gradient."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from werewolf_solver.engine.form import Floats
from werewolf_solver.table.crib.arena import Arena
from werewolf_solver.table.crib.informed import InformedArena
from werewolf_solver.table.crib.lots import Lots
from werewolf_solver.table.crib.rows import Crib

_SHARPEST = 6
"""Among the graphs. A sharper mean would let the search ruin all but the worst."""


class Contest(Protocol):
    """One side's cribs, on some graphs among which its opponent chooses."""

    @property
    def lots(self) -> Lots:
        """All the draws that a crib makes there."""

    @property
    def arenas(self) -> Sequence[Arena | InformedArena]:
        """The graphs."""

    def chances(self, crib: Crib) -> Floats:
        """What the arenas take for a crib."""

    def by_option(self, crib: Crib, slopes: Floats) -> Floats:
        """The slopes of the lots' options, from those of the `chances`."""


def soft_minimum(values: Floats, sharpness: int) -> tuple[float, Floats]:
    """A norm of power -2^sharpness, which is a little below the least value; and its gradient."""
    power, values = 2 ** min(sharpness, _SHARPEST), values + 1e-9
    parts = (values.min() / values) ** power
    least = float(values.min() * parts.sum() ** (-1 / power))
    return least, parts / parts.sum() * least / values


def smooth_value(contest: Contest, crib: Crib, sharpness: int) -> float:
    """What a crib wins if its opponent errs a little, and so weighs all weak points at once."""
    chances = contest.chances(crib)
    values = np.array([arena.secured(chances, sharpness) for arena in contest.arenas])
    return soft_minimum(values, sharpness)[0]


def gradient(contest: Contest, crib: Crib, sharpness: int) -> tuple[float, Floats]:
    """The `smooth_value`, and what each option of the lots is worth to it."""
    chances = contest.chances(crib)
    values = np.array([arena.secured(chances, sharpness) for arena in contest.arenas])
    value, weights = soft_minimum(values, sharpness)
    pairs = zip(weights, contest.arenas, strict=True)
    parts = [weight * arena.slopes(chances) for weight, arena in pairs if weight > 0.002]
    return value, contest.by_option(crib, np.sum(parts, 0))
