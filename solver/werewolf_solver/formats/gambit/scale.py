"""The size of a game's payoffs, and the noise that floating point has left in them."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.formats.gambit.game import FileGame, Payoffs

_OUTSIZE = 1000
_NOISE = 1e-14  # Of a number that was worked out in floats, and printed to 15 digits or more.
_MOST_NOISE = 1e-9  # Of the unit. Anything larger is part of the game, however large the payoffs.
_MOST_NOISE_AT_ALL = 1e-3


def unit_of(payoffs: NDArray[np.float64]) -> float:
    """The size of one player's ordinary payoffs: the largest, unless some are outsize.

    The gaps between neighbouring payoffs tell. A small gap, times their number, is about the range
    of the ordinary ones, and a few penalties or jackpots do not move it.
    """
    distinct = np.unique(payoffs)
    largest, gaps = float(np.abs(distinct).max()), np.diff(distinct)
    gaps = gaps[gaps > _NOISE * np.maximum(np.abs(distinct[1:]), min(1.0, largest) / 100)]
    if not len(gaps):
        return largest or 1.0
    spread = float(np.quantile(gaps, 0.25, method="lower")) * len(gaps)
    return spread if largest > _OUTSIZE * spread else largest


def without_noise(game: FileGame) -> FileGame:
    """The constant-sum game that this one is but for floating-point noise; else the game itself.

    The first player's payoffs stay as written, and the second gets the rest.
    """
    if len(game.players) != 2 or game.constant is not None:
        return game
    unit = min(map(unit_of, game.float_payoffs.T))
    sizes = np.abs(game.float_payoffs + np.array(game.offsets, np.float64)).max(axis=1)
    noise = np.minimum(_NOISE * (sizes + unit), min(_MOST_NOISE * unit, _MOST_NOISE_AT_ALL))
    exact, finest = game.numbers.exact, int(noise.argmin())
    total = sum(map(exact, game.outcomes[finest].tolist()), Fraction())
    if abs((simple := total.limit_denominator(10**6)) - total) <= noise[finest] / 2:
        total = simple
    numbers, outcomes = Payoffs(), np.empty_like(game.outcomes)
    for row, allowed in enumerate(noise):
        first, second = map(exact, game.outcomes[row].tolist())
        if abs(first + second - total) > allowed:
            return game
        outcomes[row] = numbers.add(first), numbers.add(total - first)
    note = (
        "The payoffs add to a constant but for floating-point noise, "
        "so the second player's were adjusted to make that exact."
    )
    return replace(game, numbers=numbers, outcomes=outcomes, notes=[*game.notes, note])
