"""What a search may spend: memory, work and rounds. Only its time limit depends on the machine."""

import math
from collections.abc import Container, Iterator, Sequence
from weakref import WeakSet

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.opening import Claims, Pair
from werewolf_solver.mansion.sides.subgame import Subgame

GRAPH_BYTES = 600 * 2**20
_ALL_BYTES = 2200 * 2**20
_ALL_WORK, _WORK_PER_GAP, _EARNEST_WORK_PER_GAP = 3e10, 1.5e9, 8e9
"""Work is counted in entries visited by an iteration. A core does about 1e8 in a second."""
_WORK_PER_CALL, _WORK_PER_BUILT_ENTRY = 20_000, 50
_PATIENCE = 10
_FULL_STEP_EVERY = 5
_FIRST_WIDTH, _LARGEST_WIDTH = 100, 3200
_FIRST_ITERATIONS, _MOST_ITERATIONS = 100, 2400
_LEAST_SHARE_OF_GAP = 0.002


class Effort:
    """The means that the trials of one search share."""

    def __init__(self, claims: Claims, tolerance: float, control: Control, seed: int) -> None:
        self.claims, self.tolerance, self.control = claims, tolerance, control
        self.random = np.random.default_rng(seed)
        self.iterations, self.work = 0, 0
        self.earnest = False
        self.doing = ""
        self.best_gain = math.inf
        self._alive: WeakSet[Subgame] = WeakSet()

    @property
    def spent(self) -> bool:
        """Whether to stop: at the time limit or, where there is none, at the limit on work."""
        return self.control.stopped or (self.control.time_limit is None and self.work > _ALL_WORK)

    def build(
        self,
        pairs: Sequence[Pair],
        detail: int,
        limit: int = GRAPH_BYTES,
        by_fox: Container[Pair] = (),
    ) -> Subgame:
        """A new subgame. Raises GraphTooLargeError: for time, only once there is an answer."""
        control = self.control if math.isfinite(self.best_gain) else None
        game = Subgame(self.claims, pairs, by_fox, detail, min(limit, self._room()), control)
        self._alive.add(game)
        self.work += _WORK_PER_BUILT_ENTRY * game.learning_entries
        return game

    def shares(self, iterations: int, games: Sequence[Subgame]) -> Iterator[float]:
        """Each iteration's share of the average, for as long as there are means."""
        work = sum(game.learning_entries + _WORK_PER_CALL for game in games)
        for iteration in range(1, iterations + 1):
            if self.spent:
                return
            self.iterations += 1
            self.work += work
            in_full = (iterations - iteration) % _FULL_STEP_EVERY == 0
            yield float(iteration) ** 2 if in_full else 0.0

    def tell(self, gap: float) -> None:
        """Report progress."""
        self.control.report(
            f"Largest gain at most {self.best_gain:.2g}; {self.doing} (gap {gap:.2g})"
        )

    @property
    def has_room(self) -> bool:
        """Whether there is memory for another round of histories."""
        return self._room() > GRAPH_BYTES / 4

    def _room(self) -> int:
        return _ALL_BYTES - sum(game.graph.size for game in self._alive)


class Rounds:
    """The closing of one gap. Each round adds histories and then learns, harder if it must."""

    def __init__(self, effort: Effort) -> None:
        self._effort, self._work = effort, 0
        self._least, self._idle = math.inf, 0
        self._gap, self._added = math.inf, 0
        self._iterations, self._width = _FIRST_ITERATIONS, _FIRST_WIDTH

    def go_on(self, gap: float) -> bool:
        """False once the gap has stalled, or is closed: to half the tolerance, if that is easy."""
        effort = self._effort
        effort.tell(gap)
        self._gap, self._added, self._idle = gap, 0, self._idle + 1
        if gap < 0.8 * self._least:
            self._least, self._idle = gap, 0
        closed = gap <= effort.tolerance / (1 if self._idle else 2)
        most = _EARNEST_WORK_PER_GAP if effort.earnest else _WORK_PER_GAP
        stalled = self._idle >= _PATIENCE or self._work > most
        return not (closed or stalled or effort.spent)

    def remember(self, game: Subgame, side: int, weights: Floats, gains: Floats) -> None:
        """Add the histories behind a side's gains by choice, if they matter beside the gap."""
        effort, least = self._effort, self._gap * _LEAST_SHARE_OF_GAP
        if gains.max() >= max(self._gap / 50, effort.tolerance / 10) and effort.has_room:
            self._added += game.remember(side, weights, gains, least, self._width, effort.control)

    def shares(self, games: Sequence[Subgame]) -> Iterator[float]:
        """The round's iterations. One that added few histories and won little needs more."""
        if self._added >= 2 * self._width:
            self._width = min(_LARGEST_WIDTH, 2 * self._width)
        elif self._idle:
            self._iterations = min(_MOST_ITERATIONS, 3 * self._iterations // 2)
        before = self._effort.work
        yield from self._effort.shares(self._iterations, games)
        self._work += self._effort.work - before
