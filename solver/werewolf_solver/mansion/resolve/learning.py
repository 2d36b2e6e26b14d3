"""CFR from a root, in rounds of bounded work."""

from typing import Final

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import Learner
from werewolf_solver.mansion.graph.states import END

FAINT: Final = 1e-3
"""Moves this much less likely than the likeliest are noise."""
CLONES: Final = 500
_WORK_PER_ROUND: Final = 1_500_000
"""Entries times iterations."""
_WORK_TO_BUILD: Final = 150
_FEWEST_ITERATIONS, _MOST_ITERATIONS = 24, 250


class RootLearner(Learner):
    """A learner that remembers the first stage after a root, where beliefs are not symmetric."""

    def __init__(self, atlas: Atlas, payoffs: Floats) -> None:
        super().__init__(atlas, payoffs)
        self._clone(np.array([[self.nodes.child[0], 0, 0]]))
        nodes, first = self.nodes, int(self.nodes.child[0])
        children = nodes.child[nodes.branches[first] : nodes.branches[first + 1]].tolist()
        rows = [(to, first, at) for at, to in enumerate(children) if nodes.state[to] != END]
        if 0 < len(rows) <= CLONES:
            self._clone(np.array(rows))
        self.unweighted = atlas.graph.move_default[: self.nodes.moves[1]].astype(float)
        self.open_with(self.unweighted)
        self.work = _WORK_TO_BUILD * self.entries
        """Entries times iterations so far, with something for building the graph."""

    def forget(self) -> None:
        """Start the average afresh."""
        self._totals, self._averaged = self._zeros(), 0

    def first_reply(self) -> Floats:
        """A view of the other sides' present chances in the first stage after the root."""
        first = int(self.nodes.child[0])
        return self._now.reply[self.nodes.moves[first] : self.nodes.moves[first + 1]]

    def train_round(self) -> None:
        """Some iterations."""
        iterations = min(max(_FEWEST_ITERATIONS, _WORK_PER_ROUND // self.entries), _MOST_ITERATIONS)
        self.work += iterations * self.train(iterations, Control())
