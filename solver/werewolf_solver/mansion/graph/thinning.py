"""A plainer plan at a small price: fewer moves make a far shorter table."""

from collections.abc import Callable

import numpy as np

from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.learner import ADVERSARY, Judge
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies
from werewolf_solver.mansion.graph.records import signed
from werewolf_solver.mansion.graph.values import Room, at_the_end, is_reached, told_liar

_PRICES = 10.0 ** -np.arange(3.0, 12.5, 0.5)


def thinned(
    judge: Judge, plan: Floats, least: float, measure: Callable[[Floats], float] | None
) -> tuple[Floats, float] | None:
    """A plainer plan that still secures `least`, and what it secures.

    Without a `measure` of that, the adversary is taken to know the world.
    """
    graph, nodes, room = judge.atlas.graph, judge.nodes, judge.room
    reach, found, low, high = judge.reach(plan), None, 0, len(_PRICES)
    while low < high:
        middle = (low + high) // 2
        trial = Strategies(plan.copy(), np.zeros(0))
        values = at_the_end(nodes, judge.payoffs[ADVERSARY])
        _drop_moves(graph, nodes, plan, trial, reach, _PRICES[middle], values, room)
        secured = -float(values[0]) if measure is None else measure(trial.plan)
        if secured >= least:
            found, high = (trial.plan, secured), middle
        else:
            low = middle + 1
    return found


@lean
def _drop_moves(
    graph: Graph,
    nodes: Nodes,
    full: Floats,
    trial: Strategies,
    reach: Floats,
    price: float,
    values: Floats,
    room: Room,
) -> None:
    """From the end of the game back, keep the likeliest moves that a node cannot do without."""
    for node in range(len(nodes.state) - 2, -1, -1):
        if not is_reached(nodes, node, reach):
            continue
        first, end = signed(nodes.worlds[node]), signed(nodes.worlds[node + 1])
        actions = slice(nodes.actions[node], nodes.actions[node + 1])
        told_liar(graph, nodes, node, trial, ADVERSARY, values, room)
        for world in range(first, end):
            room.worlds[world - first] = values[world]
        trial.plan[actions] = 0.0
        while _add_likeliest(full[actions], trial.plan[actions]):
            told_liar(graph, nodes, node, trial, ADVERSARY, values, room)
            loss = 0.0
            for world in range(first, end):
                loss += reach[world] * max(0.0, values[world] - room.worlds[world - first])
            if loss <= price:
                break


@inner
def _add_likeliest(full: Floats, kept: Floats) -> bool:
    """Take one more of a node's moves, if any is left, and scale those taken to add to one."""
    best = -1
    for action in range(len(full)):
        if full[action] > 0.0 and kept[action] == 0.0 and (best < 0 or full[action] > full[best]):
            best = action
    if best < 0:
        return False
    kept[best], total = 1.0, 0.0
    for action in range(len(full)):
        total += full[action] if kept[action] else 0.0
    for action in range(len(full)):
        kept[action] = full[action] / total if kept[action] else 0.0
    return True
