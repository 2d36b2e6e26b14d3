"""What a search may spend: memory, work and rounds. Only its time limit depends on the machine."""

import math
from weakref import WeakValueDictionary

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Indices
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.opening import Opening

MOST_ENTRIES, _ALL_ENTRIES = 25_000_000, 56_000_000
"""Of one graph, and of all. Each takes about 50 bytes, and as much again while its graph trains."""
_WORK_PER_BUILT_ENTRY, WORK_PER_MEASURED_ENTRY, WORK_PER_ROUND = 50, 2, 500_000
_ALL_WORK, _WORK_PER_GAP, _EARNEST_WORK_PER_GAP = 2.5e10, 2e9, 8e9
"""Work is counted in entries visited by an iteration. A core does about 5e7 in a second."""
_PATIENCE = 10
"""Rounds that may gain little. One that finds no new history counts three times."""
_FEWEST_CLONES, _MOST_CLONES = 1600, 6400
_FEWEST_ITERATIONS, _MOST_ITERATIONS = 40, 2400


class Effort:
    """The means that the trials of one search share. In `earnest`, it puts off nothing as dear."""

    def __init__(self, tolerance: float, control: Control, seed: int) -> None:
        self.tolerance, self.control = tolerance, control
        self.random = np.random.default_rng(seed)
        self.iterations = self.work = 0
        self.earnest = False
        self.doing = ""
        self.best_gain = math.inf
        self._in_use: WeakValueDictionary[int, Indices] = WeakValueDictionary()

    def build(
        self, opening: Opening, breadth: int, most: int, control: Control | None
    ) -> Atlas | None:
        """A graph, or None if it has over `most` entries or does not fit beside those in use."""
        most = min(most, (_ALL_ENTRIES - sum(map(len, self._in_use.values()))) // 2)
        atlas = build(opening, breadth, most, control or self.control)
        self.work += _WORK_PER_BUILT_ENTRY * (len(atlas.graph.entry_joint) if atlas else most)
        if atlas is not None:
            self._in_use[id(atlas)] = atlas.graph.entry_joint
        return atlas

    @property
    def spent(self) -> bool:
        """Whether to stop: at the time limit or, where there is none, at the limit on work."""
        return self.control.stopped or (self.control.time_limit is None and self.work > _ALL_WORK)


class Rounds:
    """The closing of one gap. Each round adds so many `clones`, and trains so many `iterations`."""

    def __init__(self, effort: Effort) -> None:
        self._effort, self._begun = effort, effort.work
        self._least, self._idle = math.inf, 0
        self.iterations, self.clones = _FEWEST_ITERATIONS, _FEWEST_CLONES

    def go_on(self, gap: float) -> bool:
        """False once the gap has stalled, or is closed: to half the tolerance, if that is easy."""
        effort = self._effort
        best = min(1.0, effort.best_gain)
        effort.control.report(f"Largest gain at most {best:.2g}; {effort.doing} (gap {gap:.2g})")
        self._idle += 1
        if gap < 0.8 * self._least:
            self._least, self._idle = gap, 0
        closed = gap <= effort.tolerance / (1 if self._idle else 2)
        most = _EARNEST_WORK_PER_GAP if effort.earnest else _WORK_PER_GAP
        stalled = self._idle >= _PATIENCE or effort.work - self._begun > most
        return not (closed or stalled or effort.spent)

    def added(self, clones: int) -> None:
        """Size the rounds to come. One that found few histories and won little needs more work."""
        if clones >= self.clones:
            self.clones = min(_MOST_CLONES, 2 * self.clones)
        elif self._idle:
            self.iterations = min(_MOST_ITERATIONS, 3 * self.iterations // 2)
            self._idle += 0 if clones else 2
