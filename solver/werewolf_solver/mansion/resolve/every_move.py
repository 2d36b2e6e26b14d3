"""The value of each first move of the Village, also of those that a good plan never makes.

CFR hardly trains what follows such a move. So here the Village makes all its first moves at once,
against the attack that its own mix calls for, and both sides play their best from then on.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM
from werewolf_solver.mansion.graph.root import Root
from werewolf_solver.mansion.graph.states import START
from werewolf_solver.mansion.resolve.learning import CLONES, FAINT, RootLearner
from werewolf_solver.mansion.resolve.solution import FirstNode, Option

_MOST_WORK: Final = 6_000_000
_MOST_ROUNDS: Final = 6
_TOLERANCE: Final = 1e-4


def every_value(root: Root, atlas: Atlas, belief: Mapping[Position, float]) -> list[Option]:
    """The moves' values for one who has this belief, if the Village goes on by the root's prior."""
    secret = next(iter(belief)).phase == Phase.ORDER
    learner = RootLearner(_all_at_once(atlas, secret), ZERO_SUM)
    if secret:
        mixing = RootLearner(atlas, ZERO_SUM)
        mixing.train_round()
        first = mixing.nodes.moves[mixing.nodes.child[0] :]
        learner.first_reply()[:] = mixing.average(FAINT).reply[first[0] : first[1]]
    for left in reversed(range(_MOST_ROUNDS)):
        learner.train_round()
        judge, play = learner.judge, learner.average(FAINT)
        if learner.work > _MOST_WORK or not left:
            break
        floor = judge.expected(VILLAGE, play)
        best = judge.respond(VILLAGE, play, floor)
        gains = [(best, best.value - float(floor[0]))]
        if not root.table.game.informed and not secret:
            harm = judge.respond(ADVERSARY, play, -floor)
            gains.append((harm, harm.value + float(floor[0])))
        if max(gain for _, gain in gains) < _TOLERANCE and left < _MOST_ROUNDS - 1:
            break
        learner.remember(gains, CLONES)
        learner.forget()
    return FirstNode(root, judge, belief).village_options(play)


def _all_at_once(atlas: Atlas, fixed_reply: bool) -> Atlas:
    """The graph in which the first action has the links of all, and the others have none."""
    graph = atlas.graph
    state = graph.branch_child[graph.state_branches[START]]
    links, sides = graph.action_links.copy(), graph.infoset_side.copy()
    first, end = graph.state_actions[state : state + 2]
    links[first + 1 : end] = links[end]
    if fixed_reply:
        sides[graph.state_infosets[state] : graph.state_infosets[state + 1]] = VILLAGE
    return replace(atlas, graph=graph._replace(action_links=links, infoset_side=sides))
