"""What a search may spend: memory, time and rounds. Only the time depends on the machine."""

import math
from collections.abc import Iterator, Sequence
from weakref import WeakSet

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.opening import Claims, Pair
from werewolf_solver.mansion.sides.subgame import Subgame

GRAPH_BYTES = 600 * 2**20
_ALL_BYTES = 2000 * 2**20
_PATIENCE = 12
_FULL_STEP_EVERY = 7
_FIRST_WIDTH, _LARGEST_WIDTH = 60, 600
_FIRST_ITERATIONS, _MOST_ITERATIONS = 150, 2400


class Progress:
    """Decides from the gap after each round whether to go on, and how hard to try."""

    def __init__(self, tolerance: float) -> None:
        self._target = tolerance / 2
        self._least, self._idle = math.inf, 0
        self._iterations = _FIRST_ITERATIONS
        self.width = _FIRST_WIDTH

    def goes_on(self, gap: float) -> bool:
        """False once the gap has stalled, or is closed: to half the tolerance, if that is easy."""
        self._idle += 1
        if gap < 0.8 * self._least:
            self._least, self._idle = gap, 0
        elif gap <= 2 * self._target and self._idle > 1:
            return False
        return gap > self._target and self._idle < _PATIENCE

    def iterations(self, added: int) -> int:
        """How long to learn. A round that added few histories and won little needs longer."""
        if added >= 2 * self.width:
            self.width = min(_LARGEST_WIDTH, 3 * self.width // 2)
        elif self._idle and added < self.width:
            self._iterations = min(_MOST_ITERATIONS, 3 * self._iterations // 2)
        return self._iterations


class Effort:
    """The means that the trials of one search share."""

    def __init__(self, claims: Claims, tolerance: float, control: Control, seed: int) -> None:
        self.claims, self.tolerance, self.control = claims, tolerance, control
        self.random = np.random.default_rng(seed)
        self.iterations = 0
        self.doing = ""
        self.best_gain = math.inf
        self._alive: WeakSet[Subgame] = WeakSet()

    def build(self, pairs: Sequence[Pair], detail: int) -> Subgame:
        """A new subgame. Raises GraphTooLargeError: for time, only once there is an answer."""
        control = self.control if math.isfinite(self.best_gain) else None
        game = Subgame(self.claims, pairs, detail, min(GRAPH_BYTES, self._room()), control)
        self._alive.add(game)
        return game

    def shares(self, iterations: int) -> Iterator[float]:
        """Each iteration's share of the average, for as long as there is time."""
        for iteration in range(1, iterations + 1):
            if self.control.stopped:
                return
            self.iterations += 1
            in_full = (iterations - iteration) % _FULL_STEP_EVERY == 0
            yield float(iteration) ** 2 if in_full else 0.0

    def remember(
        self,
        game: Subgame,
        side: int,
        weights: Floats,
        gaps: Floats,
        gap: float,
        progress: Progress,
    ) -> int:
        """Add the histories behind a side's `gaps`, if they matter beside the largest `gap`."""
        if gaps.max() < max(gap / 50, self.tolerance / 10) or self._room() < GRAPH_BYTES / 4:
            return 0
        return game.remember(side, weights, gaps, gap * 0.002, progress.width, self.control)

    def tell(self, gap: float) -> None:
        """Report progress."""
        self.control.report(
            f"Largest gain at most {self.best_gain:.2g}; {self.doing} (gap {gap:.2g})"
        )

    def _room(self) -> int:
        return _ALL_BYTES - sum(game.graph.size for game in self._alive)
