"""A plainer plan at a small price: fewer moves make a far shorter table."""

import numpy as np

from werewolf_solver.engine.jit import inner, kernel
from werewolf_solver.mansion.public.graph import Floats, Graph
from werewolf_solver.mansion.public.nodes import Nodes
from werewolf_solver.mansion.public.sums import secure_node, weigh_branches

_PRICES = 10.0 ** -np.arange(3.0, 12.5, 0.5)


def thinned(graph: Graph, nodes: Nodes, plan: Floats, least: float) -> tuple[Floats, float] | None:
    """A plainer plan that still secures `least`, and what it secures."""
    widest = max(np.diff(starts).max() for starts in (nodes.branches, nodes.slots))
    work = np.empty((2, widest))
    reach = _reach(graph, nodes, plan, work[0])
    found, low, high = None, 0, len(_PRICES)
    while low < high:
        middle = (low + high) // 2
        trial = plan.copy()
        secured = _drop_moves(graph, nodes, trial, reach, _PRICES[middle], work)
        if secured >= least:
            found, high = (trial, secured), middle
        else:
            low = middle + 1
    return found


@kernel
def _reach(graph: Graph, nodes: Nodes, plan: Floats, weights: Floats) -> Floats:
    """How much each world can matter: its chance if the adversary took every slot at once."""
    reach = np.zeros(nodes.worlds[-1])
    reach[0] = 1.0
    flows = np.empty(len(weights))
    for node, state in enumerate(nodes.state):
        first = graph.infoset_slots[graph.state_infosets[state]]
        for infoset in range(graph.state_infosets[state], graph.state_infosets[state + 1]):
            weight = reach[nodes.worlds[node] + graph.infoset_world[infoset]]
            for slot in range(graph.infoset_slots[infoset], graph.infoset_slots[infoset + 1]):
                flows[slot - first] = min(1.0, weight) * graph.slot_share[slot]
        weigh_branches(graph, state, plan[nodes.actions[node] :], weights)
        for local in range(nodes.branches[node + 1] - nodes.branches[node]):
            branch = graph.state_branches[state] + local
            chance = weights[local] * graph.branch_copies[branch]
            worlds = nodes.worlds[nodes.child[nodes.branches[node] + local]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                reach[worlds + graph.entry_world[at]] += chance * flows[graph.entry_slot[at]]
    return reach


@kernel
def _drop_moves(
    graph: Graph, nodes: Nodes, plan: Floats, reach: Floats, price: float, work: Floats
) -> float:
    """From the end of the game back, keep the likeliest moves that a node cannot do without."""
    values, before = np.ones(len(reach)), np.empty(len(reach))
    full = plan.copy()
    for node in range(len(nodes.state) - 2, -1, -1):
        worlds = range(nodes.worlds[node], nodes.worlds[node + 1])
        actions = range(nodes.actions[node], nodes.actions[node + 1])
        reached = 0.0
        for world in worlds:
            reached += reach[world]
        if reached == 0.0:
            continue
        secure_node(graph, nodes, node, plan, values, work)
        for world in worlds:
            before[world] = values[world]
        for action in actions:
            plan[action] = 0.0
        while _add_likeliest(
            full[actions.start : actions.stop], plan[actions.start : actions.stop]
        ):
            secure_node(graph, nodes, node, plan, values, work)
            loss = 0.0
            for world in worlds:
                loss += reach[world] * max(0.0, before[world] - values[world])
            if loss <= price:
                break
    return float(values[0])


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
