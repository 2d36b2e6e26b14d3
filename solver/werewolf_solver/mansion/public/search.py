"""The Village's best response to the adversary's strategy, with full memory: the upper bound.

A branch-and-bound search over beliefs. What the Village would win if told the world bounds each
branch from above, and only the branches of the action that looks best are searched. Results are
remembered by node and belief up to scale.
"""

from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, kernel, lean
from werewolf_solver.mansion.bits.records import Ints, Records, find, has_room, intern
from werewolf_solver.mansion.public.graph import Floats, Graph
from werewolf_solver.mansion.public.nodes import Nodes
from werewolf_solver.mansion.public.sums import U, flow_to_slots, mix_slots, sum_links

_BELIEF_STEPS = 2.0**42
"""Beliefs that agree to this many parts count as one. The error is that of rounding, near 1e-12."""
_CLOSED = 1e-13


class Search(NamedTuple):
    """The estimates, the memory and the stack of a search against one strategy of the adversary."""

    reply: Floats
    told: Floats
    """For each world of each node: what the Village would win if it were told the world."""
    secured: Floats
    """Likewise, what some plan is known to win."""
    memory: Records
    remembered: Floats
    allowance: Ints
    """How many more beliefs may be searched. After that the bounds from `told` stand."""
    node: Ints
    branch: Ints
    keys: Ints
    beliefs: Floats
    flows: Floats
    upper: Floats
    lower: Floats
    actions: Floats


@kernel
def told_values(graph: Graph, nodes: Nodes, reply: Floats, work: Floats) -> Floats:
    """What a Village that knows the world, up to swaps of twins, wins against this strategy."""
    told = np.ones(nodes.worlds[-1])
    slot_values, values = work[0], work[1]
    for node in range(len(nodes.state) - 1, -1, -1):
        state, start, end = nodes.state[node], nodes.worlds[node], nodes.worlds[node + 1]
        for action in range(graph.state_actions[state], graph.state_actions[state + 1]):
            slot_values[: nodes.slots[node + 1] - nodes.slots[node]] = 0.0
            for link in range(graph.action_links[action], graph.action_links[action + 1]):
                branch = graph.state_branches[state] + graph.link_branch[link]
                worlds = nodes.worlds[nodes.child[nodes.branches[node] + graph.link_branch[link]]]
                copies = graph.branch_copies[branch]
                for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                    slot_values[graph.entry_slot[at]] += (
                        copies * told[U(worlds + graph.entry_world[at])]
                    )
            mix_slots(graph, state, reply[nodes.slots[node] :], slot_values, values)
            first = action == graph.state_actions[state]
            for world in range(U(end - start)):
                if first or values[world] > told[U(start + world)]:
                    told[U(start + world)] = values[world]
    return told


@inner
def _open_node(graph: Graph, nodes: Nodes, search: Search, depth: int) -> None:
    """Bound each branch of the node at one depth of the stack, from its belief."""
    node, flows = search.node[depth], search.flows[depth]
    state, base = nodes.state[node], nodes.branches[node]
    flow_to_slots(graph, state, search.beliefs[depth], search.reply[nodes.slots[node] :], flows)
    for local in range(U(nodes.branches[node + 1] - base)):
        branch = U(graph.state_branches[state] + local)
        worlds = nodes.worlds[nodes.child[U(base + local)]]
        upper = lower = 0.0
        for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
            flow, world = flows[graph.entry_slot[at]], U(worlds + graph.entry_world[at])
            upper += flow * search.told[world]
            lower += flow * search.secured[world]
        search.upper[depth, local] = upper * graph.branch_copies[branch]
        search.lower[depth, local] = lower * graph.branch_copies[branch]


@inner
def _descend(graph: Graph, nodes: Nodes, search: Search, depth: int, local: int) -> None:
    """Put a branch's node and belief on the stack, one deeper."""
    node, belief = search.node[depth], search.beliefs[depth + 1]
    branch = graph.state_branches[nodes.state[node]] + local
    child = nodes.child[nodes.branches[node] + local]
    search.branch[depth], search.node[depth + 1] = local, child
    belief[: nodes.worlds[child + 1] - nodes.worlds[child]] = 0.0
    for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
        flow = search.flows[depth, graph.entry_slot[at]]
        belief[graph.entry_world[at]] += flow * graph.branch_copies[branch]


@inner
def _write_key(nodes: Nodes, search: Search, depth: int) -> tuple[int, float]:
    """Write the memory's key for one depth of the stack. Returns its length, and the scale."""
    node, belief, key = search.node[depth], search.beliefs[depth], search.keys[depth]
    size, scale = np.int64(nodes.worlds[node + 1] - nodes.worlds[node]), 0.0
    for world in range(size):
        scale += belief[world]
    for world in range(size):
        key[world] = np.int64(belief[world] / scale * _BELIEF_STEPS + 0.5)
    key[size] = node
    return int(size + 1), scale


@inner
def _next_branch(graph: Graph, nodes: Nodes, search: Search, depth: int) -> tuple[int, float]:
    """The best-looking action's least settled branch (or -1 if none is open), and its value."""
    state = nodes.state[search.node[depth]]
    upper, lower, first = search.upper[depth], search.lower[depth], graph.state_actions[state]
    sum_links(graph, state, upper, search.actions)
    best = 0
    for action in range(1, np.int64(graph.state_actions[state + 1] - first)):
        if search.actions[action] > search.actions[best]:
            best = action
    chosen, widest = -1, _CLOSED * search.actions[best]
    for link in range(graph.action_links[first + best], graph.action_links[first + best + 1]):
        local = np.int64(graph.link_branch[link])
        if upper[local] - lower[local] > widest:
            chosen, widest = int(local), upper[local] - lower[local]
    return chosen, search.actions[best]


@lean
def best_response(graph: Graph, nodes: Nodes, search: Search, top: int) -> float:
    """The most that the Village wins from the node and belief at one depth of the stack."""
    depth, entering = top, True
    while True:
        known = -1
        if entering:
            length, scale = _write_key(nodes, search, depth)
            known = find(search.memory, search.keys[depth, :length])
            if known < 0:
                search.allowance[0] -= 1
                _open_node(graph, nodes, search, depth)
        if known >= 0:
            value = search.remembered[known] * scale
        else:
            local, value = _next_branch(graph, nodes, search, depth)
            if local >= 0 and search.allowance[0] > 0:
                _descend(graph, nodes, search, depth, local)
                depth, entering = depth + 1, True
                continue
            length, scale = _write_key(nodes, search, depth)
            if local < 0 and has_room(search.memory, length):
                search.remembered[intern(search.memory, search.keys[depth, :length])] = (
                    value / scale
                )
        if depth == top:
            return float(value)
        depth, entering = depth - 1, False
        search.upper[depth, search.branch[depth]] = value
        search.lower[depth, search.branch[depth]] = value


@kernel
def appraise(
    graph: Graph, nodes: Nodes, search: Search, plan: Floats, node: int, belief: Floats
) -> tuple[Floats, Floats, Floats]:
    """Where, below one node and belief, a best response wins more than the plan secures.

    Gives for each branch that gap, the least that the best response gives up to go there, and the
    belief. Actions that the plan never takes and that cannot beat it are not searched.
    """
    state = nodes.state[node]
    branches, first = nodes.branches[node + 1] - nodes.branches[node], graph.state_actions[state]
    search.node[0] = node
    secured = 0.0
    for world in range(nodes.worlds[node + 1] - nodes.worlds[node]):
        search.beliefs[0, world] = belief[world]
        secured += belief[world] * search.secured[nodes.worlds[node] + world]
    _open_node(graph, nodes, search, 0)
    upper, lower = search.upper[0], search.lower[0]
    gaps, costs = np.zeros(branches), np.full(branches, np.inf)
    beliefs = np.zeros((branches, search.beliefs.shape[1]))
    values = np.empty(graph.state_actions[state + 1] - first)
    for action in range(len(values)):
        links = graph.link_branch[
            graph.action_links[first + action] : graph.action_links[first + action + 1]
        ]
        for local in links:
            sum_links(graph, state, upper, values)
            worthwhile = plan[nodes.actions[node] + action] > 0.0 or values[action] > secured
            if worthwhile and upper[local] - lower[local] > _CLOSED * upper[local]:
                _descend(graph, nodes, search, 0, int(np.int64(local)))
                for world in range(beliefs.shape[1]):
                    beliefs[local, world] = search.beliefs[1, world]
                upper[local] = best_response(graph, nodes, search, 1)
                gaps[local], lower[local] = upper[local] - lower[local], upper[local]
    sum_links(graph, state, upper, values)
    best = 0.0
    for value in values:
        best = max(best, value)
    for action in range(len(values)):
        for link in range(
            graph.action_links[first + action], graph.action_links[first + action + 1]
        ):
            local = graph.link_branch[link]
            costs[local] = min(costs[local], best - values[action])
    return gaps, costs, beliefs
