"""The rest of a game in which each side plays for itself. Nothing here is a bound."""

from typing import Final

from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import wins
from werewolf_solver.mansion.graph.root import Root
from werewolf_solver.mansion.resolve.learning import RootLearner
from werewolf_solver.mansion.resolve.solution import FirstNode, Solution

_MOST_WORK: Final = 20_000_000
_MOST_ROUNDS: Final = 4
_FAINT: Final = 1e-2


def play_out(root: Root, atlas: Atlas) -> Solution:
    """The average strategies of CFR, from the prior of a root."""
    learner = RootLearner(atlas, wins(root.table.game))
    for _ in range(_MOST_ROUNDS):
        learner.train_round()
        if learner.work > _MOST_WORK:
            break
    return FirstNode(root, learner.judge).solution(learner.average(_FAINT))
