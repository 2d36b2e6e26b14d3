"""When a profile in floats settles a game from a file."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from werewolf_solver.engine.form import Floats
from werewolf_solver.formats.gambit.game import FileGame
from werewolf_solver.formats.gambit.scale import unit_of

SMALL_GAME = 100_000  # Leaves.
_TINY_GAME = 100  # Sequences.
_FINE, _COARSE = 1e-9, 1e-6
_FLOAT_PRECISION = 1e-12
_LOSS = 1000  # In tolerances: the most that a move in play may lose.


@dataclass(frozen=True)
class Standard:
    """What is asked of a profile. Each array has an entry for each player.

    `tolerances` must be met, and are never finer than floats can tell. A tiny game is worth more
    effort, so its `aims` may be finer. `most_loss` is in tolerances, and is None where a small
    NashConv is all that is asked.
    """

    units: Floats
    tolerances: Floats
    aims: Floats
    most_loss: float | None

    @classmethod
    def of(cls, game: FileGame, tolerance: float | None) -> Self:
        """A tolerance that was asked for, or else one on each player's own scale."""
        units = np.array([unit_of(own) for own in game.float_payoffs.T])
        if tolerance is not None:
            asked = np.full(len(units), tolerance)
            return cls(units, asked, asked, None)
        general = game.constant is None
        scales = units if general else np.full(2, units.min())
        easy = not general and len(game.leaf_outcome) <= SMALL_GAME
        sizes = np.clip(scales, 1e-290, 1.0)
        tolerances = np.maximum((_FINE if easy else _COARSE) * sizes, _FLOAT_PRECISION * scales)
        tiny = sum(map(game.sequences, range(len(units)))) <= _TINY_GAME
        aims = np.minimum(_FINE * sizes, tolerances) if tiny else tolerances
        return cls(units, tolerances, aims, _LOSS if general else None)

    @property
    def tolerance(self) -> float:
        """The NashConv of a profile that meets the standard is at most this."""
        return float(self.tolerances.max())
