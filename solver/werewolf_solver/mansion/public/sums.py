"""Sums over one node, and the adversary's best response to a plan: the lower bound."""

import numpy as np

from werewolf_solver.engine.jit import inner, kernel, lean
from werewolf_solver.mansion.public.graph import Floats, Graph
from werewolf_solver.mansion.public.nodes import Nodes

U = np.uint64


@lean
def weigh_branches(graph: Graph, state: int, plan: Floats, weights: Floats) -> None:
    """The chance that the plan at one node takes an action that links to each branch."""
    for branch in range(U(graph.state_branches[state + 1] - graph.state_branches[state])):
        weights[branch] = 0.0
    first = graph.state_actions[state]
    for action in range(first, graph.state_actions[state + 1]):
        chance = plan[U(action - first)]
        if chance > 0.0:
            for link in range(graph.action_links[action], graph.action_links[U(action + 1)]):
                weights[graph.link_branch[link]] += chance


@inner
def flow_to_slots(graph: Graph, state: int, belief: Floats, reply: Floats, flows: Floats) -> None:
    """The weight that each slot of one node passes to each of its entries."""
    first = graph.infoset_slots[graph.state_infosets[state]]
    for infoset in range(graph.state_infosets[state], graph.state_infosets[state + 1]):
        weight = belief[graph.infoset_world[infoset]]
        for slot in range(graph.infoset_slots[infoset], graph.infoset_slots[U(infoset + 1)]):
            local = U(slot - first)
            flows[local] = weight * reply[local] * graph.slot_share[slot]


@inner
def _value_slots(
    graph: Graph, nodes: Nodes, node: int, weights: Floats, values: Floats, slot_values: Floats
) -> None:
    """What each slot of one node gives the Village, before its share."""
    for slot in range(U(nodes.slots[node + 1] - nodes.slots[node])):
        slot_values[slot] = 0.0
    first, base = graph.state_branches[nodes.state[node]], nodes.branches[node]
    for local in range(U(nodes.branches[node + 1] - base)):
        if weights[local] > 0.0:
            branch = U(first + local)
            weight = weights[local] * graph.branch_copies[branch]
            worlds = nodes.worlds[nodes.child[U(base + local)]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
                slot_values[graph.entry_slot[at]] += (
                    weight * values[U(worlds + graph.entry_world[at])]
                )


@inner
def sum_links(graph: Graph, state: int, branch_values: Floats, action_values: Floats) -> None:
    """The value of each action of one node, from those of its branches."""
    first = graph.state_actions[state]
    for action in range(first, graph.state_actions[state + 1]):
        value = 0.0
        for link in range(graph.action_links[action], graph.action_links[U(action + 1)]):
            value += branch_values[graph.link_branch[link]]
        action_values[U(action - first)] = value


@inner
def mix_slots(graph: Graph, state: int, reply: Floats, slot_values: Floats, values: Floats) -> None:
    """The value of each world of one node, from those of its slots."""
    for world in range(U(graph.state_worlds[state + 1] - graph.state_worlds[state])):
        values[world] = 0.0
    first = graph.infoset_slots[graph.state_infosets[state]]
    for infoset in range(graph.state_infosets[state], graph.state_infosets[state + 1]):
        value = 0.0
        for slot in range(graph.infoset_slots[infoset], graph.infoset_slots[U(infoset + 1)]):
            value += reply[U(slot - first)] * slot_values[U(slot - first)] * graph.slot_share[slot]
        values[graph.infoset_world[infoset]] += value


@inner
def secure_node(
    graph: Graph, nodes: Nodes, node: int, plan: Floats, values: Floats, work: Floats
) -> None:
    """Fill in what the plan wins in each world of one node, from what it wins in later nodes."""
    weights, slot_values = work[0], work[1]
    state, worlds = nodes.state[node], nodes.worlds[node]
    weigh_branches(graph, state, plan[nodes.actions[node] :], weights)
    _value_slots(graph, nodes, node, weights, values, slot_values)
    for world in range(worlds, nodes.worlds[node + 1]):
        values[world] = 0.0
    first = graph.infoset_slots[graph.state_infosets[state]]
    for infoset in range(graph.state_infosets[state], graph.state_infosets[state + 1]):
        least = np.inf
        for slot in range(graph.infoset_slots[infoset], graph.infoset_slots[infoset + 1]):
            least = min(least, slot_values[U(slot - first)] * graph.slot_share[slot])
        values[worlds + graph.infoset_world[infoset]] += least


@kernel
def secured(graph: Graph, nodes: Nodes, plan: Floats, work: Floats) -> Floats:
    """What the plan wins in each world of each node against a best response: the lower bound.

    The adversary knows the world and the node, so backward induction finds that response.
    """
    values = np.ones(nodes.worlds[-1])
    for node in range(len(nodes.state) - 2, -1, -1):
        secure_node(graph, nodes, node, plan, values, work)
    return values
